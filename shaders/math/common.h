// Constants and small helpers that every formula uses.
#pragma once

#define PI 3.14159265358979323846
#define INV_PI 0.31830988618379067154

// The sharpest lobe: float32 still resolves it, and its peak of 3e7 leaves room for products.
#define MIN_ALPHA 1e-4
#define MIN_ROUGHNESS 0.01

// With cosines at least this large, the largest D / (4 nl nv) is finite in float32.
#define MIN_COSINE 1e-9

// Stands in for a zero divisor whose dividend is zero too.
#define TINY 1e-30

// Ends the body of a long loop, with the condition of its last round. llvmpipe can leave a loop
// only at the bottom, and would otherwise run the whole body once more with every lane off.
#define LEAVE_IF(is_last)                                                                          \
    if (is_last)                                                                                   \
    break

FUNCTION real square(real x) { return x * x; }
FUNCTION real clamp01(real x) { return clamp(x, 0.0, 1.0); }
FUNCTION real max_component(real3 c) { return max(c.x, max(c.y, c.z)); }
FUNCTION real min_component(real3 c) { return min(c.x, min(c.y, c.z)); }
FUNCTION real channel_sum(real3 c) { return c.x + c.y + c.z; }
FUNCTION real3 complement(real3 c) { return minus(grey(1.0), c); }
FUNCTION real sine_squared(real cosine) { return max((1.0 - cosine) * (1.0 + cosine), 0.0); }

// From [0, 1] to [-1, 1], where a polynomial's terms cancel less.
FUNCTION real centred(real x) { return 2.0 * x - 1.0; }

// exp(x) - 1 for x >= 0, to 1e-7 of itself however small it is.
FUNCTION real exp_minus_one(real x) {
    return select(x < 0.1, x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x / 120.0)))),
                  exp(x) - 1.0);
}

FUNCTION real3 xyz_of(real4 row) { return real3(row.x, row.y, row.z); }

FUNCTION real4 add_texel(real4 sum, real4 texel, real weight) {
    return real4(sum.x + texel.x * weight, sum.y + texel.y * weight, sum.z + texel.z * weight,
                 sum.w + texel.w * weight);
}

FUNCTION real floor_alpha(real alpha) { return max(alpha, MIN_ALPHA); }
FUNCTION real alpha_of(real roughness) { return floor_alpha(roughness * roughness); }

// Beer's law, from the transmittance to the optical depth and back.
FUNCTION real3 optical_depth(real3 left) {
    return real3(-log(max(left.x, 1e-12)), -log(max(left.y, 1e-12)), -log(max(left.z, 1e-12)));
}

FUNCTION real3 transmittance_of(real3 depth) {
    return real3(exp(-depth.x), exp(-depth.y), exp(-depth.z));
}
