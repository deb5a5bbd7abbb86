// Splits a pixel's samples of a mesh into fragments, one for each surface. A set of samples has a
// bit for each, in the order in which csrc/cpu/fragments.c visits them: centre, sides, corners.
#include "entry/sample_codes.glsl"
#include "scene/face.h"
#include "scene/mesh.h"

uniform samplerBuffer pbr_vertices, pbr_triangles;
uniform samplerBuffer pbr_visible; // three samples of a row to a texel, or else one
flat in vec4 pbr_pixel_widths;     // in the scene, as a linear function of the position

int pbr_codes[9];

// Returns the set of those that may be this binding's.
int read_samples(ivec2 pixel, int width, int binding) {
    ivec3 rows[3];
    for (int k = 0; k < 3; k++) {
        int line = SETTINGS.antialias != 0 ? 3 * pixel.y + k : pixel.y;
        vec3 codes = texelFetch(pbr_visible, line * width + pixel.x).xyz;
        rows[k] = floatBitsToInt(SETTINGS.antialias != 0 ? codes : codes.xxx);
    }
    pbr_codes = int[9](rows[1].y, rows[0].y, rows[1].x, rows[1].z, rows[2].y, rows[0].x, rows[0].z,
                       rows[2].x, rows[2].z);
    int samples = 0, ours = floatBitsToInt(sample_code(0, binding));
    for (int k = 0; k < 9; k++) {
        bool is_ours = HAS_BINDINGS != 0 ? pbr_codes[k] >> 24 == ours >> 24 : pbr_codes[k] != 0;
        samples |= is_ours ? 1 << k : 0;
    }
    return samples;
}

// The first one's place, in pixels from the centre. Each coordinate takes two bits of a constant.
vec2 first_place(int samples) {
    int index = (floatBitsToInt(float(samples & -samples)) >> 23) - 127;
    return vec2(((ivec2(0x22185, 0x28251) >> 2 * max(index, 0)) & 3) - 1) / 3.0;
}

int first_code(int samples) {
    int code = 0;
    for (int k = 8; k >= 0; k--) {
        code = (samples & 1 << k) != 0 ? pbr_codes[k] : code;
    }
    return code;
}

int samples_with(int code) {
    int samples = 0;
    for (int k = 0; k < 9; k++) {
        samples |= pbr_codes[k] == code ? 1 << k : 0;
    }
    return samples;
}

Face face_of(float triangle) {
    vec4 indices = fetch(pbr_triangles, to_integer(triangle));
    Corners p = corners_of(pbr_vertices, indices, VERTEX_POSITION_U);
    return face_through(indices.w, p.a.xyz, p.b.xyz, p.c.xyz);
}

// Those of `samples` that lie on one surface with the first, whose code and face these are.
int surface_samples(int samples, int code, Face first) {
    int joined = samples & samples_with(code);
    float pixel = dot(pbr_pixel_widths, vec4(first.middle, 1.0));
    int untried = samples & ~joined;
    while (SETTINGS.antialias != 0 && untried != 0) {
        code = first_code(untried);
        int its = untried & samples_with(code);
        joined |= continues(first, face_of(float(triangle_of(code))), pixel) ? its : 0;
        untried &= ~its;
        LEAVE_IF(untried == 0);
    }
    return joined;
}
