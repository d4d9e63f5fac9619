// Preloaded into the program, this adds `-lineinfo` to every link of nvJitLink, so that the cubin keeps its PTX.
// No variable does that. All else stays the work of the real library, which the program loads itself.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { INTERNAL_ERROR = 6 };

typedef int create_function(void *handle, uint32_t count, const char **options);

static create_function *find(const char *symbol) {
    void *found = dlsym(RTLD_NEXT, symbol);
    // That search leaves out a library that was opened with RTLD_LOCAL.
    const char *const files[] = {"libnvJitLink.so.13", "libnvJitLink.so.12"};
    for (size_t index = 0; !found && index < sizeof files / sizeof *files; index++) {
        void *library = dlopen(files[index], RTLD_LAZY | RTLD_NOLOAD);
        if (library) {
            found = dlsym(library, symbol);
            dlclose(library);
        }
    }
    return (create_function *)found;
}

static int create(const char *symbol, void *handle, uint32_t count, const char **options) {
    create_function *real = find(symbol);
    if (!real) return INTERNAL_ERROR;
    // Bad arguments go on as they are, for the real library to refuse.
    int unchanged = !options;
    for (uint32_t index = 0; !unchanged && index < count; index++) {
        unchanged = !options[index] || !strcmp(options[index], "-lineinfo") || !strcmp(options[index], "-g");
    }
    if (unchanged) return real(handle, count, options);

    const char **more = calloc((size_t)count + 1, sizeof *more);
    if (!more) return INTERNAL_ERROR;
    memcpy(more, options, count * sizeof *more);
    more[count] = "-lineinfo";
    int status = real(handle, count + 1, more);
    free(more);
    return status;
}

#define CREATE(symbol) \
    int symbol(void *handle, uint32_t count, const char **options) { return create(#symbol, handle, count, options); }

// Python's bindings look for the plain name. In C, the header turns it into one with the toolkit's version.
#define VERSION(major, minor) CREATE(__nvJitLinkCreate_##major##_##minor)
#define SERIES(major) \
    VERSION(major, 0) VERSION(major, 1) VERSION(major, 2) VERSION(major, 3) VERSION(major, 4) \
    VERSION(major, 5) VERSION(major, 6) VERSION(major, 7) VERSION(major, 8) VERSION(major, 9)

CREATE(nvJitLinkCreate)
SERIES(12)
SERIES(13)
