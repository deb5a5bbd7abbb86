// For both extensions.
#pragma once

#include <sched.h>
#include <unistd.h>

// The number of cores that this process may run on.
static inline int usable_cores(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                               : (int)sysconf(_SC_NPROCESSORS_ONLN);
}
