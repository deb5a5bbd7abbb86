/* Textures that the device filters, for users' shaders. They need an entered context. */
#ifndef PBR_GL_TEXTURE_H
#define PBR_GL_TEXTURE_H

#include "gl/storage.h"

enum { GLR_MAX_LEVELS = 32 };

/* RGBA float32 texels, without gaps. A cube map has a depth of 6. */
typedef struct {
    const float *texels;
    int width, height, depth;
} GlrLevel;

typedef struct {
    GLenum target, wrap_s, wrap_t;
    int linear;
    int generates_mipmaps; /* from the first level */
    int level_count;
    GlrLevel levels[GLR_MAX_LEVELS];
} GlrTexture;

bool glr_create_texture(const GlrTexture *texture, GlrStorage *made, GlrFailure *failure);

#endif
