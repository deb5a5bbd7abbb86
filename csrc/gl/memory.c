#include "gl/memory.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "cores.h"

/* glibc's HEAP_MAX_SIZE, and llvmpipe's LP_MAX_THREADS. */
enum { ARENA_MIB = 64, MOST_RASTER_THREADS = 32 };

static bool can_map(size_t mib, int protection) {
    void *trial =
        mmap(NULL, mib << 20, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return trial != MAP_FAILED && munmap(trial, mib << 20) == 0;
}

bool glr_check_memory(GlrFailure *failure, int mib, const char *activity) {
    return can_map(mib, PROT_READ | PROT_WRITE)
           || glr_fail(failure, GLR_TOO_LARGE, "GL ran out of memory: %s needs %d MiB to spare",
                       activity, mib);
}

static size_t setting(const char *name, size_t otherwise) {
    const char *text = getenv(name); // NOLINT(concurrency-mt-unsafe): as the driver does.
    char *end = NULL;
    const size_t value = text ? strtoul(text, &end, 0) : 0;
    return end == text ? otherwise : value;
}

static size_t least(size_t a, size_t b) { return a < b ? a : b; }

/* llvmpipe has two pools of this size, and a thread for its cache. */
static size_t driver_threads(void) {
    return 2 * least(setting("LP_NUM_THREADS", usable_cores()), MOST_RASTER_THREADS) + 1;
}

static size_t stack_mib(void) {
    pthread_attr_t attributes;
    size_t bytes = 0;
    pthread_attr_init(&attributes);
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
    return (bytes >> 20) + 1;
}

bool glr_check_room_for_threads(GlrFailure *failure) {
    const size_t threads = driver_threads();
    /* The first arena exists already. A limit of 0 means none, and wraps around to say so. */
    const size_t arenas = least(threads, setting("MALLOC_ARENA_MAX", 0) - 1);
    const size_t mib = GLR_MIB_TO_START + threads * stack_mib() + arenas * ARENA_MIB;
    /* An arena is only reserved, so limits on committed memory do not count it. */
    return can_map(mib, PROT_NONE)
           || glr_fail(failure, GLR_FAILED,
                       "GL ran out of memory: starting %zu threads needs %zu MiB of address space "
                       "to spare; set MALLOC_ARENA_MAX=1 or a lower LP_NUM_THREADS",
                       threads, mib);
}
