// The portable subset in C: `real` is one SIMD register, of floats or (PBR_DOUBLE) doubles.
// Per-lane choices go through select(); `if` takes an option or any(mask).
#pragma once

#include <float.h>
#include <stdbool.h>
#include <stdint.h>

#include "cpu/table.h"
#include "prelude/c_isa.h"

#define FUNCTION static inline
// A long function that many kernels call, and that is compiled once for them all.
#define OUT_OF_LINE static __attribute__((noinline, flatten, unused))

STRUCT(real3) { real x, y, z; };
STRUCT(real4) { real x, y, z, w; };

// Subtracting +0 changes no value, and spreads a scalar over the lanes.
#define real(x) ((x) - (real){0})
#define real3(x, y, z) ((real3){real(x), real(y), real(z)})
#define real4(x, y, z, w) ((real4){real(x), real(y), real(z), real(w)})
#define first_lane(x) ((int)(x)[0]) // of a whole number that every lane shares
#define to_real(count) real((scalar)(count))

// A power of two whose reciprocal and whose square root's square are far from overflow.
#if PBR_DOUBLE
#define HUGE_SCALE 0x1p720
#else
#define HUGE_SCALE 0x1p100
#endif

#define MASK_FALSE ((mask){0})
#define both(a, b) ((a) & (b))
#define either(a, b) ((a) | (b))
#define is_nan(x) lanes_is_nan(x)
#define either_has_nan(a, b) is_nan(dot(a, b))
#define or_nan(condition, x) ((real)((condition) | (mask)(x)))
#define select(condition, a, b) lanes_select(condition, real(a), real(b))
#define min(a, b) lanes_min(real(a), real(b))
#define max(a, b) lanes_max(real(a), real(b))
#define clamp(x, low, high) min(max(x, low), high)
#define mix(a, b, t) lanes_mix(real(a), real(b), real(t))
#define abs(x) lanes_abs(x)
#define sqrt(x) lanes_sqrt(x)
#define refined_inversesqrt inversesqrt
#define refined_quotient(a, b) ((a) / (b))
#define floor(x) lanes_floor(x)
#define without_texel_gradient(x) (x) // which matters to PyTorch and JAX

// NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
FUNCTION mask lanes_is_nan(real x) { return x != x; }
FUNCTION real lanes_abs(real x) { return (real)((mask)x & ~(mask)real(-0.0)); }
FUNCTION real lanes_mix(real a, real b, real t) { return a * (1.0 - t) + b * t; }

#define grey(x) lanes_grey(real(x))
#define scaled(a, factor) lanes_scaled(a, real(factor))
#define add_scaled(a, b, factor) plus(a, scaled(b, factor))
#define mix3(a, b, t) lanes_mix3(a, b, real(t))

FUNCTION real3 lanes_grey(real x) { return real3(x, x, x); }
FUNCTION real3 plus(real3 a, real3 b) { return real3(a.x + b.x, a.y + b.y, a.z + b.z); }
FUNCTION real3 minus(real3 a, real3 b) { return real3(a.x - b.x, a.y - b.y, a.z - b.z); }
FUNCTION real3 times(real3 a, real3 b) { return real3(a.x * b.x, a.y * b.y, a.z * b.z); }
FUNCTION real3 over(real3 a, real3 b) { return real3(a.x / b.x, a.y / b.y, a.z / b.z); }
FUNCTION real3 lanes_scaled(real3 a, real factor) { return times(a, grey(factor)); }
FUNCTION real dot(real3 a, real3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

FUNCTION real3 negate(real3 a) { return real3(-a.x, -a.y, -a.z); }
FUNCTION real3 reflect(real3 d, real3 n) { return minus(d, scaled(n, 2.0 * dot(d, n))); }

FUNCTION real3 cross(real3 a, real3 b) {
    return real3(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x);
}

FUNCTION real3 lanes_mix3(real3 a, real3 b, real t) {
    return real3(mix(a.x, b.x, t), mix(a.y, b.y, t), mix(a.z, b.z, t));
}

FUNCTION real3 select3(mask condition, real3 a, real3 b) {
    return real3(select(condition, a.x, b.x), select(condition, a.y, b.y),
                 select(condition, a.z, b.z));
}

FUNCTION real3 min3(real3 a, real3 b) { return real3(min(a.x, b.x), min(a.y, b.y), min(a.z, b.z)); }
FUNCTION real3 max3(real3 a, real3 b) { return real3(max(a.x, b.x), max(a.y, b.y), max(a.z, b.z)); }

FUNCTION real length(real3 d) { return sqrt(dot(d, d)); }
FUNCTION real3 normalize(real3 d) { return scaled(d, inversesqrt(dot(d, d))); }

// Scaled, if need be, so that the square of its length neither overflows nor vanishes.
FUNCTION real3 within_range(real3 d) {
    real length2 = dot(d, d);
    mask too_short = length2 < 1.0 / HUGE_SCALE;
    mask too_long = length2 > HUGE_SCALE;
    if (__builtin_expect(any(either(too_short, too_long)), 0)) {
        d = scaled(d, select(too_short, HUGE_SCALE, select(too_long, 1.0 / HUGE_SCALE, 1.0)));
    }
    return d;
}

// Normalises a vector of any finite length. Zero stays zero; NaN and infinity give NaN.
FUNCTION real3 unit(real3 d) {
    d = within_range(d);
    return scaled(d, inversesqrt(max(dot(d, d), 1.0 / HUGE_SCALE)));
}

// Rows of four floats that are the same for every lane: the camera and the lights.
typedef const float *Constants;

FUNCTION real3 constant(Constants constants, int row) {
    const float *values = constants + 4 * (intptr_t)row;
    return real3((scalar)values[0], (scalar)values[1], (scalar)values[2]);
}

#include "prelude/c_elementary.h"
#include "prelude/c_table.h"

#include "prelude/c_blend.h"
