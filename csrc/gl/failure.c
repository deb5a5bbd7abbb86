#include "gl/failure.h"

#include <epoxy/gl.h>
#include <stdarg.h>
#include <stdio.h>

/* A driver may hold one flag per kind of error, and a lost context may report for ever. */
enum { MAX_ERROR_FLAGS = 8 };

bool glr_fail(GlrFailure *failure, GlrFailureKind kind, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(failure->message, sizeof failure->message, format, arguments);
    va_end(arguments);
    failure->kind = kind;
    return false;
}

bool glr_fail_by_reset(GlrFailure *failure) {
    return glr_fail(failure, GLR_RESET,
                    "the GPU was reset, and the result of this call is lost. A driver does that "
                    "when a draw of any program hangs or takes too long. The next call starts "
                    "with a new context");
}

bool glr_check(GlrFailure *failure, const char *activity) {
    const GLenum error = glGetError();
    if (error == GL_NO_ERROR)
        return true;
    for (int i = 0; i < MAX_ERROR_FLAGS && glGetError() != GL_NO_ERROR; i++) {
    }
    if (error == GL_CONTEXT_LOST)
        return glr_fail_by_reset(failure);
    if (error == GL_OUT_OF_MEMORY)
        return glr_fail(failure, GLR_TOO_LARGE, "GL ran out of memory while %s", activity);
    return glr_fail(failure, GLR_FAILED, "GL error 0x%04X while %s", error, activity);
}
