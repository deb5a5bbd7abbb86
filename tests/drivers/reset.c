/* Preloaded before the shim, this answers as amdgpu does after a GPU reset: every context that
   existed at the time has its submissions cancelled, and says that it was reset. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <linux/ioctl.h>
#include <stdint.h>

/* From amdgpu_drm.h. */
enum { DRM_TYPE = 'd', CTX = 0x42, CS = 0x44, ALLOC_CTX = 1, QUERY_STATE2 = 4, FLAGS_RESET = 1 };

int submissions;     /* how many there have been */
int hanging_one = -1; /* the one that causes the reset */
static uint32_t newest, newest_lost;

int ioctl(int file, unsigned long request, uint32_t *words) {
    const int command = _IOC_TYPE(request) == DRM_TYPE ? _IOC_NR(request) : 0;
    if (command == CTX && words[0] == ALLOC_CTX) {
        words[0] = ++newest;
        return 0;
    }
    if (command == CTX && words[0] == QUERY_STATE2) {
        words[0] = words[2] <= newest_lost ? FLAGS_RESET : 0;
        words[1] = 0;
        return 0;
    }
    if (command == CS && submissions++ == hanging_one)
        newest_lost = newest;
    if (command == CS && words[0] <= newest_lost) {
        errno = ECANCELED;
        return -1;
    }
    int (*next)(int, unsigned long, void *) = dlsym(RTLD_NEXT, "ioctl");
    return next(file, request, words);
}
