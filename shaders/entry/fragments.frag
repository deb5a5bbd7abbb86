// Splits a pixel's samples into fragments, as csrc/cpu/fragments.c does: one for each surface.
#include "entry/samples.glsl"

uniform samplerBuffer pbr_vertices, pbr_triangles, pbr_materials;
uniform vec4 pbr_pixel_size; // in the scene, as a linear function of the position

// Each of x, y and z has the sets of three fragments. w has a bit for each binding, modulo 32.
out ivec4 pbr_fragments;

struct Face {
    float group;
    vec3 normal; // of any length
    vec3 middle;
};

vec3 position_of(float vertex) {
    return texelFetch(pbr_vertices, VERTEX_ROWS * int(vertex) + VERTEX_POSITION_U).xyz;
}

Face face_of(int triangle) {
    vec4 row = texelFetch(pbr_triangles, max(triangle, 0));
    vec3 a = position_of(row.x), b = position_of(row.y), c = position_of(row.z);
    // The factor keeps the squared length of a tiny face's normal far from underflow.
    return Face(row.w, cross(1e4 * (b - a), c - a), (a + b + c) / 3.0);
}

bool continues(Face a, Face b) {
    float pixel = dot(pbr_pixel_size, vec4(a.middle, 1.0));
    float size2 = dot(a.normal, a.normal);
    float alike = dot(a.normal, b.normal);
    float apart = dot(a.normal, b.middle - a.middle);
    return a.group == b.group && alike > 0.0
           && alike * alike > SMOOTH_COSINE2 * size2 * dot(b.normal, b.normal)
           && apart * apart < pixel * pixel * size2;
}

int seen[9];

int samples_of(int triangle) {
    int samples = 0;
    for (int k = 0; k < 9; k++) {
        samples |= seen[k] == triangle ? 1 << k : 0;
    }
    return samples;
}

int first_triangle(int samples) {
    int triangle = -1;
    for (int k = 8; k >= 0; k--) {
        triangle = (samples & 1 << k) != 0 ? seen[k] : triangle;
    }
    return triangle;
}

int binding_bit(Face face) {
    return HAS_BINDINGS != 0 ? 1 << (int(texelFetch(pbr_materials, int(face.group)).x) & 31) : 1;
}

void main() {
    ivec3 top = sample_row(0), middle = sample_row(1), bottom = sample_row(2);
    seen = int[9](middle.y, top.y, middle.x, middle.z, bottom.y, top.x, top.z, bottom.x, bottom.z);
    ivec3 sets = ivec3(0);
    ivec3 place = ivec3(1, 0, 0); // the lowest bit of the next set
    int bindings = 0;
    // One loop, which looks at one face a round: either a fragment's first, or one that may join it.
    int left = ALL_SAMPLES & ~samples_of(-1), joined = 0, untried = left;
    Face first = Face(0.0, vec3(0.0), vec3(0.0));
    do {
        int triangle = first_triangle(untried);
        int its = samples_of(triangle) & untried;
        Face face = face_of(triangle);
        if (joined == 0) {
            first = face;
        }
        joined |= joined == 0 || continues(first, face) ? its : 0;
        untried &= ~its;
        if (untried == 0) {
            sets |= joined * place;
            bindings |= joined != 0 ? binding_bit(first) : 0;
            left &= ~joined;
            untried = left;
            joined = 0;
            place = (place << 9 | ivec3(0, place.xy >> 18)) & (1 << 27) - 1;
        }
    } while (ANTIALIAS != 0 && untried != 0);
    pbr_fragments = ivec4(sets, bindings);
}
