// For with_textures, which on GL is declared for the textured fields alone.
#include "scene/textures.h"

#define SAMPLER_OF(field) read_sampler(SAMPLERS_AT, SAMPLER##field * SAMPLER_ROWS)
#define TEXTURE_OF(field) pbr_texture##field, TEXTURE##field, SAMPLER_OF(field)

#define Texels Hit
#define has_texture(hit, field) true
// Textures that share their taps make the same call for them, which the compiler runs only once.
#define texel_of(hit, field) texture_value(TEXTURE_OF(field), PARAMETERS_AT, TAPS##field(hit))
