// For with_textures, which on GL is declared for the textured fields alone.
#include "scene/textures.h"

vec4 read_texture(Table table, TextureSettings settings, int index, Hit hit) {
    Sampler s = read_sampler(SAMPLERS_AT, index * SAMPLER_ROWS);
    return texture_value(table, settings, s, PARAMETERS_AT, texture_taps(table, settings, s, hit));
}

#define Texels Hit
#define has_texture(hit, field) true
#define texel_of(hit, field) read_texture(pbr_texture##field, TEXTURE##field, SAMPLER##field, hit)
