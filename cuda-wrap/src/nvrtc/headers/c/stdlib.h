#define EXIT_FAILURE 1
#define EXIT_SUCCESS 0

namespace std {
using ::abs; using ::free; using ::labs; using ::llabs; using ::malloc; using ::size_t;
}
