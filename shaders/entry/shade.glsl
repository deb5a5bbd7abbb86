// A hit's colour. pbrpy/backends/gl/render_program.py declares the settings and the textures.
#include "entry/finish.glsl"
#include "integrators/shade.h"

flat in vec2 pbr_corner; // of the target, in pixels from the image's centre
uniform ivec2 pbr_pairs; // the range of the environment's samples that this pass takes
uniform samplerBuffer pbr_prefiltered, pbr_panorama, pbr_samples, pbr_opaque_pass;

vec4 shade_hit(Camera camera, Hit hit) {
    Parameters p = with_textures(read_parameters(PARAMETERS_AT, 0), hit);
    if (SETTINGS.aov >= AOV_DEPTH) {
        return output_data(SETTINGS, camera, p, hit);
    }
    if (LIGHTS_AT > SAMPLERS_AT || SETTINGS.material.vertex_colors != VERTEX_COLORS_NONE) {
        p = at_surface_point(OPTIONS, SETTINGS.material, p, hit.color);
    }
    Lighting lighting = read_lighting(0, LIGHTING_ROW);
#if IS_SAMPLING_PASS
    return shade_samples(OPTIONS, SETTINGS, p, lighting, pbr_panorama, pbr_samples,
                         pbr_opaque_pass, pbr_pairs.x, pbr_pairs.y, hit.surface);
#else
    Bsdf b = bsdf_prepare(OPTIONS, widened(OPTIONS, SETTINGS, p, lighting, hit.surface));
    return shade(OPTIONS, SETTINGS, p, b, lighting, LIGHTS_AT, pbr_prefiltered, pbr_opaque_pass,
                 hit.surface);
#endif
}
