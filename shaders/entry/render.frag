// One pixel of a render. pbrpy/backends/gl/render_program.py declares its settings and textures.
#include "integrators/display.h"
#include "integrators/shade.h"
#include "scene/backdrop.h"
#include "scene/mesh.h"
#include "scene/trace.h"

uniform vec2 pbr_tile_corner; // in pixels from the image's centre
uniform ivec2 pbr_pairs;      // the range of the environment's samples that this pass takes
uniform samplerBuffer pbr_prefiltered, pbr_panorama, pbr_samples, pbr_background, pbr_opaque_pass;
uniform samplerBuffer pbr_vertices, pbr_triangles, pbr_scales, pbr_materials;
#if IS_STACK
flat in float pbr_image_top;
#else
const float pbr_image_top = 0.0;
#endif
layout(location = 0) out vec4 pbr_pixel;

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
    return shade(OPTIONS, SETTINGS, p, bsdf_prepare(OPTIONS, p), lighting, LIGHTS_AT,
                 pbr_prefiltered, pbr_opaque_pass, hit.surface);
#endif
}

#if IS_MESH

// A mesh's fragments come as a list, and the CPU puts their colours together into pixels.
void main() {
    Camera camera = read_camera(0, CAMERA_ROW);
    vec4 fragment = read_pbr_fragments();
#if HAS_MATERIAL_TABLE
    pbr_material = int(fetch(pbr_materials, int(fetch(pbr_triangles, int(fragment.z)).w)).y);
#endif
    pbr_pixel = shade_hit(
        camera, trace_mesh(SETTINGS, camera, pbr_vertices, pbr_triangles, pbr_scales, fragment));
#if HAS_EARLIER_PASS
    pbr_pixel.rgb += read_pbr_earlier().rgb;
#endif
}

#else

#define Rays Ray
#define Hits Hit
#define Pixels vec4

Hit trace_layer(Ray ray, int layer) {
    return trace(SETTINGS, read_camera(0, CAMERA_ROW), ray, layer);
}

vec4 shade_layer(Ray ray, Hit hit, int layer, vec4 pixel) {
    if (hit.surface.coverage > 0.0) {
        pixel = composite_over(pixel, shade_hit(read_camera(0, CAMERA_ROW), hit));
    }
    return pixel;
}

#include "integrators/layers.h"

void main() {
    vec2 at = gl_FragCoord.xy + pbr_tile_corner - vec2(0.0, pbr_image_top);
    Ray ray = camera_ray(read_camera(0, CAMERA_ROW), at.x, at.y);
    vec4 pixel = composite_layers(SETTINGS, ray, vec4(0.0));
#if HAS_EARLIER_PASS
    pixel.rgb += read_pbr_earlier().rgb;
#endif
#if !IS_SAMPLING_PASS
    Backdrop backdrop = read_backdrop(0, BACKDROP_ROW);
    pixel = with_backdrop(SETTINGS, backdrop, pbr_background, ray, pixel);
    if (SETTINGS.display != 0) {
        pixel = display(SETTINGS, backdrop.color, pixel);
    }
#endif
    pbr_pixel = pixel;
}

#endif
