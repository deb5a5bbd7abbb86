/* Drawing into images, and waiting for it. All need an entered context. */
#ifndef PBR_GL_DRAW_H
#define PBR_GL_DRAW_H

#include "gl/program.h"

enum { GLR_MAX_OUTPUTS = 8 };

typedef struct {
    GLint location;
    const GlrType *type;
    GLsizei length;
    const void *values;
} GlrValue;

typedef struct {
    GLint location;
    GLenum target;
    GLuint texture;
} GlrSampler;

/* Consecutive triangles. */
typedef struct {
    int first, count;
    int double_sided; /* else only those that are clockwise in window coordinates are drawn */
} GlrRun;

typedef struct {
    int x, y, width, height;
} GlrRectangle;

typedef struct {
    GLuint program;
    GLint width_location; /* of an int uniform that gets the viewport's width, or -1 */
    GlrRectangle viewport, scissor;
    int target_count, value_count, stream_count, sampler_count, run_count;
    GLuint targets[GLR_MAX_OUTPUTS];
    GLenum cleared[GLR_MAX_OUTPUTS]; /* the type of each target that is first cleared, or 0 */
    GLuint depth; /* with one, a pixel keeps the first of its nearest fragments */
    int clears_depth;
    int adds;   /* to what the targets hold */
    int counts; /* waits, to say whether any fragment was kept */
    int points; /* the runs are of points, whose size the vertex shader sets */
    int stream_set;
    GlrStream streams[GLR_MAX_STREAMS];
    GlrValue *values;
    GlrSampler *samplers;
    GlrRun *runs;
} GlrDraw;

/* Returns when the draw is submitted. */
bool glr_draw(GlrContext *context, const GlrDraw *draw, GLuint *any_kept, GlrFailure *failure);

/* Marks the commands so far. */
bool glr_fence(GlrContext *context, uint64_t *fence, GlrFailure *failure);

/* Whether they have finished, after waiting up to so many nanoseconds. */
bool glr_wait(GlrContext *context, uint64_t fence, uint64_t timeout, int *finished,
              GlrFailure *failure);

#endif
