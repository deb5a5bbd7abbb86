// For with_textures, which on GL is declared for the textured fields alone.
#include "scene/textures.h"

#define SAMPLER_OF(field) read_sampler(SAMPLERS_AT, SAMPLER##field * SAMPLER_ROWS)
#define TEXTURE_OF(field) pbr_texture##field, TEXTURE##field, SAMPLER_OF(field)

#if HAS_ATLAS
uniform int pbr_atlas_steps[TEXTURE_COUNT]; // the rows that each material's texture takes
int pbr_atlas_place;

TrilinearTaps in_atlas(TrilinearTaps taps, int sampler) {
    int start = pbr_atlas_place * pbr_atlas_steps[sampler];
    taps.finer.index += start;
    taps.finer.below += start;
    taps.coarser.index += start;
    taps.coarser.below += start;
    return taps;
}
#else
TrilinearTaps in_atlas(TrilinearTaps taps, int sampler) { return taps; }
#endif

#define Texels Hit
#define has_texture(hit, field) true
// Textures that share their taps make the same call for them, which the compiler runs only once.
#define texel_of(hit, field) texture_value(TEXTURE_OF(field), PARAMETERS_AT, TAPS_OF(hit, field))
#define TAPS_OF(hit, field) in_atlas(TAPS##field(hit), SAMPLER##field)
