// For with_textures: one vector of a run's texels.
#pragma once

#include "cpu/kernels/streams.h"

STRUCT(Texels) {
    const void *const *values;
    int vector;
};
#define has_texture(texels, field) ((texels).values[field] != NULL)
#define texel_of(texels, field) (((const real4 *)(texels).values[field])[(texels).vector])
