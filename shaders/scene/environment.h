// Light from every direction. pbrpy/environments/ prepares the tables.
#pragma once

#include "math/geometry.h"
#include "scene/mipmap.h"

// `rotation` is the cosine and sine of the environment's rotation about +Y.
FUNCTION real3 to_environment(real3 rotation, real3 d) {
    return real3(rotation.x * d.x - rotation.y * d.z, d.y, rotation.y * d.x + rotation.x * d.z);
}

FUNCTION real3 from_environment(real3 rotation, real3 d) {
    return to_environment(real3(rotation.x, -rotation.y, 0.0), d);
}

// Equirectangular, with +Y at the top and -Z in the middle.
FUNCTION real3 read_panorama(Table table, real3 d) {
    real u = 0.5 + 0.5 * INV_PI * arctan2(d.x, -d.z);
    real v = INV_PI * arctan2(sqrt(d.x * d.x + d.z * d.z), d.y);
    return xyz_of(read_level(table, 0, clamp01(u), clamp01(v)));
}

// x and y run from -1 to 1, right and down.
FUNCTION real3 panorama_direction(real x, real y) {
    real3 longitude = unit_circle(0.5 * x);
    real3 latitude = unit_circle(-0.25 * y);
    return real3(longitude.y * latitude.x, latitude.y, -longitude.x * latitude.x);
}

FUNCTION real with_sign_of(real size, real x) { return select(x < 0.0, -size, size); }

// The sphere on a square, with +Y in the middle. Its own inverse below the equator.
// Cigolle et al. 2014, "A Survey of Efficient Representations for Independent Unit Vectors".
FUNCTION real3 folded(real x, real y, real z) {
    return real3(select(y < 0.0, with_sign_of(1.0 - abs(z), x), x), y,
                 select(y < 0.0, with_sign_of(1.0 - abs(x), z), z));
}

FUNCTION real3 octahedral_uv(real3 d) {
    d = scaled(d, 1.0 / max(abs(d.x) + abs(d.y) + abs(d.z), TINY));
    real3 p = folded(d.x, d.y, d.z);
    return real3(clamp01(0.5 + 0.5 * p.x), clamp01(0.5 + 0.5 * p.z), 0.0);
}

// A point of the octahedron, not of the sphere. x and z run from -1 to 1.
FUNCTION real3 octahedral_point(real x, real z) { return folded(x, 1.0 - abs(x) - abs(z), z); }

FUNCTION real3 read_one_level(Table table, int level, real3 d) {
    real3 uv = octahedral_uv(d);
    return xyz_of(read_level(table, level, uv.x, uv.y));
}

// From `first` on, a prefiltered table has ROUGHNESS_LEVELS of GGX lobes, the cosine lobe, the
// ring, and the ring times each component of the light's direction. The whole environment's come
// first, and then those of what is left without its lamps.
#define PREFILTERED_LEVELS (ROUGHNESS_LEVELS + 5)

FUNCTION TrilinearTaps blurred_taps(Table table, int first, real3 d, real roughness) {
    real level = to_real(first) + clamp01(roughness) * to_real(ROUGHNESS_LEVELS - 1);
    real3 uv = octahedral_uv(d);
    return trilinear_taps(table, level, uv.x, uv.y, 0);
}

FUNCTION real3 read_diffuse(Table table, int first, real3 n) {
    return read_one_level(table, first + ROUGHNESS_LEVELS, n);
}

// The light in a ring around `axis`, weighted by 1 + lean . l, for a `lean` no longer than 1.
FUNCTION real3 read_ring(Table table, int first, real3 axis, real3 lean) {
    real3 uv = octahedral_uv(axis);
    int ring = first + ROUGHNESS_LEVELS + 1;
    Blend sum = add_level(EMPTY_BLEND, table, ring, uv.x, uv.y, real(1.0));
    sum = add_level(sum, table, ring + 1, uv.x, uv.y, lean.x);
    sum = add_level(sum, table, ring + 2, uv.x, uv.y, lean.y);
    sum = add_level(sum, table, ring + 3, uv.x, uv.y, lean.z);
    real total = 1.0 + 0.3125 * dot(lean, normalize(axis)); // by the ring's mean height
    return max3(scaled(xyz_of(blended(sum)), 1.0 / total), grey(0.0));
}
