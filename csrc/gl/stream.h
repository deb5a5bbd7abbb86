/* Per-draw input, one item per pixel, staged in buffer textures that are reused. */
#ifndef PBR_GL_STREAM_H
#define PBR_GL_STREAM_H

#include <epoxy/gl.h>
#include <stdbool.h>
#include <stddef.h>

enum { GLR_MAX_STREAMS = 12 };

typedef struct {
    GLint location;
    const float *items;
    size_t count;
    int channels;
} GlrStream;

typedef struct {
    GLuint buffer, texture;
    size_t capacity;
} GlrStaging;

static inline GLenum glr_float_format(int channels) {
    static const GLenum formats[] = {GL_R32F, GL_RG32F, GL_RGB32F, GL_RGBA32F};
    return formats[(channels - 1) & 3];
}

/* Copies the items, and binds them to the active unit. */
void glr_stage(GlrStaging *staging, const GlrStream *stream);

/* Ends a draw: frees storage that is large, or that a failure may have left unallocated. */
void glr_staging_finish(GlrStaging *staging, bool succeeded);

#endif
