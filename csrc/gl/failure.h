/* How the GL runtime reports that something went wrong. */
#ifndef PBR_GL_FAILURE_H
#define PBR_GL_FAILURE_H

#include <stdbool.h>

typedef enum {
    GLR_FAILED,    /* the driver or a library refused */
    GLR_LOST,      /* another library destroyed the context, and a new one may work */
    GLR_RESET,     /* the device was reset, and the work in flight is lost with the context */
    GLR_TOO_LARGE, /* the device cannot hold it */
    GLR_REJECTED,  /* a shader did not compile or link; the message is the driver's log */
} GlrFailureKind;

typedef struct {
    GlrFailureKind kind;
    char message[16384];
} GlrFailure;

/* Fills `failure` and returns false, so that a caller can `return glr_fail(...)`. */
bool glr_fail(GlrFailure *failure, GlrFailureKind kind, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

bool glr_fail_by_reset(GlrFailure *failure);

/* True if the bound context has no error pending. Leaves none pending. */
bool glr_check(GlrFailure *failure, const char *activity);

#endif
