#undef offsetof
#define offsetof(type, member) ((::size_t)__INTADDR__(&((type*)0)->member))

namespace std {
using ::ptrdiff_t;
using ::size_t;
typedef decltype(nullptr) nullptr_t;
}
