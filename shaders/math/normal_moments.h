// Normals in a form that can be averaged: the means give the mean normal and the variance of the
// slopes. Olano and Baker 2010, "LEAN Mapping".
#pragma once

#include "math/frame.h"

// A few texels at the horizon would otherwise make a whole region rough.
#define MIN_NORMAL_Z 0.1
// Squares stay finite.
#define MAX_NORMAL_LENGTH 1e9

STRUCT(Moments) {
    real3 normal;
    real3 slopes; // along x, along y, and the sum of their squares
};

// A zero vector becomes +Z.
FUNCTION real3 unit_or_up(real3 d) {
    real length2 = dot(d, d);
    return select3(length2 < 1e-12, real3(0.0, 0.0, 1.0), scaled(d, inversesqrt(length2)));
}

FUNCTION Moments moments_of(real3 d) {
    Moments m;
    m.normal = unit_or_up(min3(max3(d, grey(-MAX_NORMAL_LENGTH)), grey(MAX_NORMAL_LENGTH)));
    real3 slope = scaled(real3(m.normal.x, m.normal.y, 0.0), 1.0 / max(m.normal.z, MIN_NORMAL_Z));
    m.slopes = real3(slope.x, slope.y, dot(slope, slope));
    return m;
}

// The mean normal, and the variance. One that is no more than rounding is 0.
FUNCTION real4 mean_normal(Moments m) {
    real3 n = unit_or_up(m.normal);
    real variance = m.slopes.z - square(m.slopes.x) - square(m.slopes.y);
    return real4(n.x, n.y, n.z, select(variance > 3e-7 * m.slopes.z, variance, 0.0));
}

// From the means of `slopes` and of their doubled angle: the variances along x and along y, and the
// covariance.
FUNCTION real4 slope_covariances(real3 slopes, real3 doubled) {
    real variance = slopes.z - square(slopes.x) - square(slopes.y);
    real3 excess = minus(doubled, doubled_angle(slopes));
    return real4(0.5 * (variance + excess.x), 0.5 * (variance - excess.x), 0.5 * excess.y, 0.0);
}
