namespace std {
using ::clock; using ::clock_t; using ::size_t;
}
