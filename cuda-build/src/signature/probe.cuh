// Follows a source, and makes nvcc spell out parameter types in the names of kernels.
//
// cw_describe<K>(kernel) instantiates one kernel for each parameter, and a last one for `void`:
//
//     cw_fact<cw_numbers<K, position, size, alignment, layer...>, Base>
//
// A layer is 0 for a pointer to const, 1 for another pointer, and 2 more than its length for an array. This must
// compile as C++11, and after any macros of the source, so its names are not plain words.

namespace cuda_wrap_probe {

typedef unsigned long long cw_number;

template <cw_number...> struct cw_numbers {};
template <class, class> __global__ void cw_fact() {}

template <class T_> struct cw_bare { typedef T_ cw_type; };
template <class T_> struct cw_bare<const T_> : cw_bare<T_> {};
template <class T_> struct cw_bare<volatile T_> : cw_bare<T_> {};
template <class T_> struct cw_bare<const volatile T_> : cw_bare<T_> {};
template <class T_> struct cw_bare<T_* __restrict__> { typedef T_* cw_type; };

template <class T_> struct cw_pointer_to { static const cw_number cw_layer = 1; };
template <class T_> struct cw_pointer_to<const T_> { static const cw_number cw_layer = 0; };

template <class T_, class = void> struct cw_layout { static const cw_number cw_size = 0, cw_align = 0; };
template <> struct cw_layout<void> { static const cw_number cw_size = 0, cw_align = 0; };
template <class T_> struct cw_layout<T_, decltype(void(sizeof(T_)))> {
    static const cw_number cw_size = sizeof(T_), cw_align = alignof(T_);
};

template <cw_number K_, cw_number P_, class T_, cw_number... L_> struct cw_base {
    static void* cw_get() {
        return (void*)cw_fact<cw_numbers<K_, P_, cw_layout<T_>::cw_size, cw_layout<T_>::cw_align, L_...>, T_>;
    }
};

template <cw_number K_, cw_number P_, class T_, cw_number... L_> struct cw_peel : cw_base<K_, P_, T_, L_...> {};
template <cw_number K_, cw_number P_, class T_, cw_number... L_>
struct cw_peel<K_, P_, T_*, L_...> : cw_peel<K_, P_, typename cw_bare<T_>::cw_type, L_..., cw_pointer_to<T_>::cw_layer> {};
template <cw_number K_, cw_number P_, class T_, cw_number... L_>
struct cw_peel<K_, P_, T_&, L_...> : cw_peel<K_, P_, T_*, L_...> {};
template <cw_number K_, cw_number P_, class T_, size_t N_, cw_number... L_>
struct cw_peel<K_, P_, T_[N_], L_...> : cw_peel<K_, P_, typename cw_bare<T_>::cw_type, L_..., N_ + 2> {};
template <cw_number K_, cw_number P_, class R_, class... A_, cw_number... L_>
struct cw_peel<K_, P_, R_ (*)(A_...), L_...> : cw_base<K_, P_, R_ (*)(A_...), L_...> {};

// Each step doubles the positions, as recursion by one would pass nvcc's limit for a long list.
template <class, bool> struct cw_doubled;
template <cw_number... P_> struct cw_doubled<cw_numbers<P_...>, false> {
    typedef cw_numbers<P_..., (sizeof...(P_) + P_)...> cw_type;
};
template <cw_number... P_> struct cw_doubled<cw_numbers<P_...>, true> {
    typedef cw_numbers<P_..., (sizeof...(P_) + P_)..., 2 * sizeof...(P_)> cw_type;
};
template <cw_number N_> struct cw_positions : cw_doubled<typename cw_positions<N_ / 2>::cw_type, N_ % 2 == 1> {};
template <> struct cw_positions<0> { typedef cw_numbers<> cw_type; };

void* cw_keep(...);

template <cw_number K_, class... T_, cw_number... P_> void* cw_each(void (*)(T_...), cw_numbers<P_...>) {
    return cw_keep(cw_peel<K_, P_, typename cw_bare<T_>::cw_type>::cw_get()..., cw_base<K_, sizeof...(T_), void>::cw_get());
}

template <cw_number K_, class... T_> void* cw_describe(void (*cw_kernel)(T_...)) {
    return cw_each<K_>(cw_kernel, typename cw_positions<sizeof...(T_)>::cw_type());
}

}
