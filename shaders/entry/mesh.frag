// What one binding's materials add to a pixel, in one layer of a mesh.
#define ANTIALIAS SETTINGS.antialias
#include "entry/samples.glsl"
#include "entry/shade.glsl"
#include "scene/mesh.h"

uniform samplerBuffer pbr_vertices, pbr_triangles, pbr_scales, pbr_materials;
uniform isampler2D pbr_fragments;
uniform int pbr_binding;

#if IS_LAYERED
// How much of each sample the layers in front hide, and what this one adds to that.
uniform sampler2D pbr_hidden0, pbr_hidden1, pbr_hidden2;
layout(location = 1) out vec3 pbr_hides[3];
#endif

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    mat3 open = mat3(vec3(1.0), vec3(1.0), vec3(1.0)), hides = mat3(0.0);
#if IS_LAYERED
    open -= mat3(texelFetch(pbr_hidden0, pixel, 0).xyz, texelFetch(pbr_hidden1, pixel, 0).xyz,
                 texelFetch(pbr_hidden2, pixel, 0).xyz);
#endif
    Camera camera = read_camera(0, CAMERA_ROW);
    vec2 at = gl_FragCoord.xy + pbr_tile_corner;
    ivec3 sets = texelFetch(pbr_fragments, pixel, 0).xyz;
    vec4 sum = vec4(0.0);
    do {
        int samples = sets.x & ALL_SAMPLES;
        sets = sets >> 9 | (ivec3(sets.yz, 0) & ALL_SAMPLES) << 18;
        ivec2 first = sample_place(max(first_sample(samples), 0));
        ivec3 row = sample_row(first.y);
        int triangle = max(first.x == 0 ? row.x : first.x == 1 ? row.y : row.z, 0);
        vec2 material = fetch(pbr_materials, int(fetch(pbr_triangles, triangle).w)).xy;
        bool is_ours = samples != 0 && (HAS_BINDINGS == 0 || int(material.x) == pbr_binding);
#if HAS_MATERIAL_TABLE
        pbr_material = is_ours ? int(material.y) : 0;
#endif
        if (is_ours) {
            Hit hit = trace_mesh(SETTINGS, camera, pbr_vertices, pbr_triangles, pbr_scales,
                                 vec4(at + vec2(first - 1) / 3.0, float(triangle), 1.0));
            vec4 color = shade_hit(camera, hit);
            float weight = 0.0;
            for (int k = 0; k < 3; k++) {
                vec3 shown = open[k] * vec3(ivec3(samples >> 3 * k) >> ivec3(0, 1, 2) & 1);
                weight += shown.x + shown.y + shown.z;
                hides[k] += shown * color.w;
            }
            sum += color * (weight == 9.0 ? 1.0 : weight / 9.0);
        }
    } while (ANTIALIAS != 0 && sets.x != 0);

    pbr_pixel = IS_FINAL != 0 ? finish_mesh(at, sum) : sum;
#if IS_SAMPLING_PASS
    pbr_pixel.w = 0.0;
#elif IS_LAYERED
    pbr_hides = vec3[3](hides[0], hides[1], hides[2]);
#endif
}
