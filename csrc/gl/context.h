/* A context and the objects that it keeps. The caller lets one thread in at a time. */
#ifndef PBR_GL_CONTEXT_H
#define PBR_GL_CONTEXT_H

#include <epoxy/gl.h>

#include "gl/egl.h"
#include "gl/stream.h"

enum { GLR_NAME_SIZE = 256, GLR_FENCES = 64 };

typedef struct {
    GlrBinding binding;
    GlrBinding previous; /* the calling thread's own, between glr_enter and glr_leave */
    char renderer[GLR_NAME_SIZE], vendor[GLR_NAME_SIZE], version[GLR_NAME_SIZE];
    GLint max_size, max_texels, max_samplers;
    PFNGLGETGRAPHICSRESETSTATUSPROC get_reset_status; /* NULL if the driver reports no resets */
    bool entered;
    bool was_reset; /* a driver may say so only once */
    bool renders_rgb32f;
    GlrStaging staging[2][GLR_MAX_STREAMS]; /* one set is filled while a draw reads the other */
    GLsync fences[GLR_FENCES];
    uint64_t fence_count;
    int programs; /* how many are alive */
} GlrContext;

bool glr_open(GlrContext *context, GlrRoute *route, GlrFailure *failure);

/* Destroys the context with everything in it, unless it is lost already. */
void glr_close(GlrContext *context);

/* Every GL call goes between these two, which leave the thread as they found it. Leaving fails if
   the device was reset, and nothing that was read since entering may then be used. */
bool glr_enter(GlrContext *context, GlrFailure *failure);
bool glr_leave(GlrContext *context, GlrFailure *failure);

#endif
