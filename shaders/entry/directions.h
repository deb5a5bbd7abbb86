// The functions of pbrpy.directions. Angles are theta from +Z, and phi from +X toward +Y.
#pragma once

#include "math/common.h"

// NaN for a vector that holds NaN or an infinity, and otherwise 0.
FUNCTION real3 nan_if_not_finite(real3 d) { return grey(dot(d, grey(0.0))); }

// By division, so that an axis stays exact and opposite vectors stay opposite.
FUNCTION real3 exact_unit(real3 d) {
    d = plus(within_range(d), nan_if_not_finite(d));
    return over(d, grey(sqrt(max(dot(d, d), 1.0 / HUGE_SCALE))));
}

// Adding 0 turns -0 into 0, so that the sign of a zero cannot choose the angle.
FUNCTION real angle_of(real y, real x) { return arctan2(y + 0.0, x + 0.0); }

// The length of a vector whose squares may vanish.
FUNCTION real short_length(real3 d) { return dot(d, exact_unit(d)); }

// Unlike acos(z), this keeps its digits near the poles.
FUNCTION real theta_of(real3 d) { return angle_of(short_length(real3(d.x, d.y, 0.0)), d.z); }

// The unit vectors along which theta and phi grow, and the direction itself.
STRUCT(Sphere) {
    real3 down;
    real3 around;
    real3 outward;
};

// Each argument is the cosine and the sine of its angle.
FUNCTION Sphere sphere_at(real3 theta, real3 phi) {
    Sphere at;
    at.down = real3(theta.x * phi.x, theta.x * phi.y, -theta.y);
    at.around = real3(-phi.y, phi.x, 0.0);
    at.outward = real3(theta.y * phi.x, theta.y * phi.y, theta.x);
    return at;
}

// The cosine and the sine of angle_of(y, x).
FUNCTION real3 cosine_and_sine_of(real y, real x) {
    return select3(both(x == 0.0, y == 0.0), real3(1.0, 0.0, 0.0), exact_unit(real3(x, y, 0.0)));
}

FUNCTION real3 convert_normalize(real3 d) { return exact_unit(d); }

FUNCTION real3 convert_reflect(real3 v, real3 n) {
    v = exact_unit(v);
    n = exact_unit(n);
    return minus(scaled(n, 2.0 * dot(v, n)), scaled(v, dot(n, n)));
}

FUNCTION real3 convert_half_vector(real3 v, real3 l) {
    return exact_unit(plus(exact_unit(v), exact_unit(l)));
}

FUNCTION real3 convert_from_spherical(real theta, real phi) {
    return sphere_at(cosine_and_sine(theta), cosine_and_sine(phi)).outward;
}

FUNCTION real3 convert_to_spherical(real3 d) {
    d = exact_unit(d);
    return real3(theta_of(d), angle_of(d.y, d.x), 0.0);
}

// Rusinkiewicz 1998, "A New Change of Variables for Efficient BRDF Representation".
FUNCTION real4 convert_to_half_difference(real3 v, real3 l) {
    v = exact_unit(v);
    l = exact_unit(l);
    real3 along = plus(l, v);
    real3 across = minus(l, v);
    real radius = short_length(real3(along.x, along.y, 0.0));
    Sphere h = sphere_at(cosine_and_sine_of(radius, along.z), cosine_and_sine_of(along.y, along.x));
    return real4(angle_of(radius, along.z), angle_of(along.y, along.x),
                 angle_of(length(across), length(along)),
                 angle_of(dot(across, h.around), dot(across, h.down)));
}

STRUCT(DirectionPair) {
    real3 x;
    real3 y;
};

FUNCTION DirectionPair convert_from_half_difference(real theta_h, real phi_h, real theta_d,
                                                    real phi_d) {
    Sphere h = sphere_at(cosine_and_sine(theta_h), cosine_and_sine(phi_h));
    real3 d = convert_from_spherical(theta_d, phi_d);
    real3 across = plus(scaled(h.down, d.x), scaled(h.around, d.y));
    real3 along = scaled(h.outward, d.z);
    DirectionPair pair;
    pair.x = minus(along, across);
    pair.y = plus(along, across);
    return pair;
}
