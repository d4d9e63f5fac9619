//! Kernel signatures, and the arguments that fit them.

use std::ffi::c_void;
use std::ptr;

use bytemuck::{NoUninit, Pod};

use crate::memory::{Buffer, DevicePtr, DeviceSlice, Managed, Pitched, View, ViewMut};
use crate::stream::{Access, Uses};

/// A kernel's C parameters: a tuple of up to 24 numbers, pointers and `repr(C)` structs, or [`Untyped`].
/// The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a kernel's signature",
    note = "write the C parameters as a tuple of up to 24 `Copy` types; one parameter is `(*mut f32,)`"
)]
pub trait Signature: sealed::Signature {}

/// The signature of a kernel that only [`launch_list`](crate::Kernel::launch_list) and
/// [`launch_raw`](crate::Kernel::launch_raw) launch.
#[derive(Debug)]
#[non_exhaustive]
pub struct Untyped;

impl Signature for Untyped {}

impl sealed::Signature for Untyped {
    const SIZES: Option<&[usize]> = None;
}

/// A tuple with an [`Arg`] for each parameter of the signature `S`. The trait is sealed.
#[diagnostic::on_unimplemented(
    message = "`{Self}` are not arguments for a kernel that takes `{S}`",
    note = "pass a tuple with one argument for each parameter; one argument is `(x,)`",
    note = "a kernel that takes `Untyped`, as a generated one with more than 24 parameters does, needs `launch_list`"
)]
pub trait Args<S>: sealed::Args<S> {}

pub(super) mod sealed {
    use super::{Uses, c_void};

    pub trait Signature {
        const SIZES: Option<&[usize]>;
    }

    pub trait Args<S> {
        fn with_params<R>(&self, launch: impl FnOnce(&mut [*mut c_void]) -> R) -> R;
        fn declare(&self, uses: &mut Uses<'_, '_>);
    }
}

/// A value that can be passed for a kernel parameter of the C type `P`.
///
/// | Parameter | Arguments |
/// |---|---|
/// | A number, or a struct without padding that is [`NoUninit`] or [`Pod`] | That type |
/// | `*mut T` | `&mut` of a [`Buffer`], [`Managed`], [`Mapping`](crate::ipc::Mapping), [`Pitched`] or [`DeviceSlice`]; a [`ViewMut`]; a [`DevicePtr`] |
/// | `*const T` | The same, `&` of them, and a [`View`] |
/// | `*mut c_void`, `*const c_void` | The same buffers, of any element type, inside [`AsVoid`] |
/// | `u64` for a texture or surface object | `&` of a [`Texture`](crate::Texture); `&mut` of a [`Surface`](crate::Surface) |
/// | `CUtensorMap` | `&` of a [`TensorMap`](crate::TensorMap) to load through, and `&mut` to store |
/// | Any pointer | An `Option` of its argument; `None` is null |
///
/// To derive `Pod`, depend on `bytemuck` with its feature `derive`.
///
/// Implement `Arg` to pass a type of your own that holds buffers:
///
/// ```
/// use cuda_wrap::{Arg, Buffer, Uses};
///
/// struct Tensor(Buffer<f32>);
///
/// // SAFETY: it passes the buffer's pointer, and declares that buffer.
/// unsafe impl Arg<*const f32> for &Tensor {
///     fn to_param(&self) -> *const f32 {
///         self.0.as_ptr().as_mut_ptr()
///     }
///
///     fn declare(&self, uses: &mut Uses<'_, '_>) {
///         uses.read(&self.0);
///     }
/// }
/// ```
///
/// # Safety
///
/// `declare` names the same memory at each call: every buffer that the parameter points into and that the
/// argument's type promises to keep in order, with the access that the kernel may make.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an argument for a kernel parameter of type `{P}`",
    note = "pass `&buffer` for `*const T`, `&mut buffer` for `*mut T`, and numbers of exactly the parameter's type",
    note = "pass `AsVoid(&buffer)` for `*const c_void`, and `AsVoid(&mut buffer)` for `*mut c_void`",
    note = "a tuple does not coerce: for a buffer behind a reference or an `Arc`, pass `&*x` or `&mut *x`"
)]
pub unsafe trait Arg<P> {
    /// The parameter's value.
    fn to_param(&self) -> P;

    /// Names the memory that the kernel uses through this argument, so that streams are ordered and graphs
    /// keep it alive.
    fn declare(&self, uses: &mut Uses<'_, '_>) {
        let _ = uses;
    }
}

impl Uses<'_, '_> {
    /// The work reads `slice`.
    #[inline]
    pub fn read<T: Pod>(&mut self, slice: &DeviceSlice<T>) {
        self.add(&slice.span.memory, Access::Read);
    }

    /// The work reads and writes `slice`.
    #[inline]
    pub fn write<T: Pod>(&mut self, slice: &DeviceSlice<T>) {
        self.add(&slice.span.memory, Access::Write);
    }
}

// SAFETY: a plain value promises no ordering.
unsafe impl<T: NoUninit> Arg<T> for T {
    #[inline]
    fn to_param(&self) -> T {
        *self
    }
}

/// Passes a buffer of any element type for a `void*`: `AsVoid(&buffer)` for `*const c_void`, and
/// `AsVoid(&mut buffer)` for `*mut c_void`. The buffer is ordered and kept as it is without the wrapper.
///
/// A buffer that is borrowed to read is still no `*mut`:
///
/// ```compile_fail,E0277
/// # use cuda_wrap::*;
/// # unsafe fn f(clear: Kernel<(*mut std::ffi::c_void,)>, stream: Stream, buffer: Buffer<u32>) {
/// clear.launch(&stream, LaunchConfig::new(1, 1), (AsVoid(&buffer),));
/// # }
/// ```
// A bare buffer cannot have this conversion. It would overlap with the one to `*const T`, as `c_void` may become
// `Pod`, and with two of them the compiler could not infer `T` from a buffer.
#[derive(Clone, Copy, Debug)]
pub struct AsVoid<A>(pub A);

/// Makes each type an argument for the pointer `$param`, and for the matching `void*` inside [`AsVoid`].
macro_rules! pointer_args {
    (@void read) => { *const std::ffi::c_void };
    (@void write) => { *mut std::ffi::c_void };
    ($param:ty, $access:ident, $memory:tt: $($arg:ty),*) => { $(pointer_args!(@one $param, $access, $memory, $arg);)* };
    (@one $param:ty, $access:ident, [$($memory:ident)?], $arg:ty) => {
        // SAFETY: it passes the memory's own address, and declares that memory.
        unsafe impl<T: Pod> $crate::kernel::Arg<$param> for $arg {
            #[inline]
            fn to_param(&self) -> $param {
                $crate::memory::DevicePtr::from_raw(self.as_raw()).as_mut_ptr()
            }

            #[inline]
            fn declare(&self, uses: &mut $crate::stream::Uses<'_, '_>) {
                uses.$access(self$(.$memory())?);
            }
        }

        // SAFETY: it passes and declares what the wrapped argument does.
        unsafe impl<T: Pod> $crate::kernel::Arg<$crate::kernel::pointer_args!(@void $access)> for $crate::kernel::AsVoid<$arg> {
            #[inline]
            fn to_param(&self) -> $crate::kernel::pointer_args!(@void $access) {
                $crate::kernel::Arg::<$param>::to_param(&self.0).cast()
            }

            #[inline]
            fn declare(&self, uses: &mut $crate::stream::Uses<'_, '_>) {
                $crate::kernel::Arg::<$param>::declare(&self.0, uses);
            }
        }
    };
}
pub(crate) use pointer_args;

pointer_args!(*mut T, write, []: &mut Buffer<T>, &mut Managed<T>, &mut DeviceSlice<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>);
pointer_args!(*const T, read, []: &mut Buffer<T>, &mut Managed<T>, &mut DeviceSlice<T>, ViewMut<'_, T>, &mut ViewMut<'_, T>);
pointer_args!(*const T, read, []: &Buffer<T>, &Managed<T>, &DeviceSlice<T>, View<'_, T>, &View<'_, T>, &ViewMut<'_, T>);
pointer_args!(*const T, read, []: &crate::SharedBuffer<T>);
pointer_args!(*mut T, write, [as_bytes]: &mut Pitched<T>);
pointer_args!(*const T, read, [as_bytes]: &mut Pitched<T>, &Pitched<T>);

// SAFETY: a `DevicePtr` promises no ordering.
unsafe impl<T> Arg<*mut T> for DevicePtr<T> {
    #[inline]
    fn to_param(&self) -> *mut T {
        self.as_mut_ptr()
    }
}

// SAFETY: as above.
unsafe impl<T> Arg<*const T> for DevicePtr<T> {
    #[inline]
    fn to_param(&self) -> *const T {
        self.as_mut_ptr()
    }
}

macro_rules! optional_args {
    ($($param:ty = $null:expr),*) => { $(
        // SAFETY: it passes and declares what the argument does, or null and nothing.
        unsafe impl<T, A: Arg<$param>> Arg<$param> for Option<A> {
            #[inline]
            fn to_param(&self) -> $param {
                self.as_ref().map_or($null, A::to_param)
            }

            #[inline]
            fn declare(&self, uses: &mut Uses<'_, '_>) {
                if let Some(arg) = self {
                    arg.declare(uses);
                }
            }
        }
    )* };
}

optional_args!(*const T = ptr::null(), *mut T = ptr::null_mut());

macro_rules! tuple {
    ($($name:ident)*) => { paste::paste! {
        impl<$([<P $name>]: Copy),*> Signature for ($([<P $name>],)*) {}

        impl<$([<P $name>]: Copy),*> sealed::Signature for ($([<P $name>],)*) {
            const SIZES: Option<&[usize]> = Some(&[$(size_of::<[<P $name>]>()),*]);
        }

        impl<$([<P $name>], $name: Arg<[<P $name>]>),*> Args<($([<P $name>],)*)> for ($($name,)*) {}

        impl<$([<P $name>], $name: Arg<[<P $name>]>),*> sealed::Args<($([<P $name>],)*)> for ($($name,)*) {
            #[inline]
            fn with_params<Ret>(&self, launch: impl FnOnce(&mut [*mut c_void]) -> Ret) -> Ret {
                let ($([<$name:lower>],)*) = self;
                $(let mut [<$name:lower>] = [<$name:lower>].to_param();)*
                launch(&mut [$((&raw mut [<$name:lower>]).cast()),*])
            }

            #[inline]
            fn declare(&self, _uses: &mut Uses<'_, '_>) {
                let ($([<$name:lower>],)*) = self;
                $([<$name:lower>].declare(_uses);)*
            }
        }
    } };
}

/// Implements the traits for a tuple of these and for every shorter one.
macro_rules! tuples {
    () => { tuple!(); };
    ($first:tt $($rest:tt)*) => {
        tuple!($first $($rest)*);
        tuples!($($rest)*);
    };
}

tuples!(A B C D E F G H I J K L M N O P Q R S T U V W X);
