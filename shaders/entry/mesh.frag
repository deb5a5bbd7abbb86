// What one binding's materials add to a pixel, in one layer of a mesh.
#include "entry/samples.glsl"
#include "entry/shade.glsl"

uniform samplerBuffer pbr_scales, pbr_materials;
flat in ivec2 pbr_width_and_binding; // the width is that of the samples, in pixels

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
    vec2 at = gl_FragCoord.xy + pbr_corner;
    int binding = pbr_width_and_binding.y;
    int left = read_samples(pixel, pbr_width_and_binding.x, binding);
    vec4 sum = vec4(0.0);
    do {
        int code = first_code(left);
        float triangle = float(triangle_of(code));
        Face face = face_of(triangle);
        int samples = surface_samples(left, code, face);
        left &= ~samples;
        vec3 material = fetch(pbr_materials, int(face.group)).xyz;
        bool is_ours = samples != 0 && (HAS_BINDINGS == 0 || int(material.x) == binding);
#if HAS_MATERIAL_TABLE
        pbr_material = is_ours ? int(material.y) : 0;
#endif
#if HAS_ATLAS
        pbr_atlas_place = is_ours ? int(material.z) : 0;
#endif
        if (is_ours) {
            Hit hit = trace_mesh(SETTINGS, camera, pbr_vertices, pbr_triangles, pbr_scales,
                                 vec4(at + first_place(samples), triangle, 1.0));
            vec4 color = shade_hit(camera, hit);
            float weight = 0.0;
            for (int k = 0; k < 3; k++) {
                vec3 shown = open[k] * vec3(ivec3(samples >> 3 * k) >> ivec3(0, 1, 2) & 1);
                weight += shown.x + shown.y + shown.z;
                hides[k] += shown * color.w;
            }
            sum += color * (weight == 9.0 ? 1.0 : weight / 9.0);
        }
    } while (SETTINGS.antialias != 0 && left != 0);

    pbr_pixel = IS_FINAL != 0 ? finish_mesh(at, sum) : sum;
#if IS_SAMPLING_PASS
    pbr_pixel.w = 0.0;
#elif IS_LAYERED
    pbr_hides = vec3[3](hides[0], hides[1], hides[2]);
#endif
}
