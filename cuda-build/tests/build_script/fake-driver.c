// A driver that has two GPUs, of compute capability 8.9 and 9.0.
enum { MAJOR = 75 };
int cuInit(unsigned flags) { return 0; }
int cuDriverGetVersion(int* version) { *version = 13000; return 0; }
int cuDeviceGetCount(int* count) { *count = 2; return 0; }
int cuDeviceGet(int* device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetAttribute(int* value, int attribute, int device) {
    *value = attribute == MAJOR ? 8 + device : 9 - 9 * device;
    return 0;
}
