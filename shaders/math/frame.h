// The frame at a surface point, in which the normal is +Z.
#pragma once

#include "math/common.h"

// Right-handed and orthonormal.
STRUCT(Frame) {
    real3 t;
    real3 b;
    real3 n;
};

// Duff et al. 2017, "Building an Orthonormal Basis, Revisited". For n = +Z the tangent is +X.
FUNCTION Frame frame_around(real3 n) {
    real side = select(n.z < 0.0, -1.0, 1.0);
    real a = -1.0 / (side + n.z);
    real xy = n.x * n.y * a;
    Frame frame;
    frame.t = real3(1.0 + side * n.x * n.x * a, side * xy, -side * n.x);
    frame.b = real3(xy, side + n.y * n.y * a, -n.y);
    frame.n = n;
    return frame;
}

// With a unit tangent projected onto the surface. One that is zero or along n counts as none.
FUNCTION Frame frame_along(real3 n, real3 tangent) {
    Frame frame = frame_around(n);
    real3 across = cross(n, tangent);
    real length2 = dot(across, across);
    mask missing = length2 < 1e-10;
    frame.b = select3(missing, frame.b, scaled(across, refined_inversesqrt(max(length2, 1e-10))));
    frame.t = cross(frame.b, n);
    return frame;
}

// Only an anisotropic model pays for the tangent.
FUNCTION Frame shading_frame(Options o, real3 n, real3 tangent) {
    if (o.uses_tangent != 0) {
        return frame_along(n, tangent);
    } else {
        return frame_around(n);
    }
}

FUNCTION real3 to_local(Frame frame, real3 d) {
    return real3(dot(frame.t, d), dot(frame.b, d), dot(frame.n, d));
}

FUNCTION real3 to_world(Frame frame, real3 d) {
    return plus(plus(scaled(frame.t, d.x), scaled(frame.b, d.y)), scaled(frame.n, d.z));
}

// Floored, so that it can be a divisor.
FUNCTION real abs_cos_theta(real3 d) { return max(abs(d.z), MIN_COSINE); }
FUNCTION real3 upper_hemisphere(real3 d) { return real3(d.x, d.y, abs_cos_theta(d)); }
FUNCTION real3 flip_z(real3 d) { return real3(d.x, d.y, -d.z); }

// These turn about +Z, between the local frame and one whose X is `axis`.
FUNCTION real3 to_axis(real3 axis, real3 d) {
    return real3(axis.x * d.x + axis.y * d.y, axis.x * d.y - axis.y * d.x, d.z);
}

FUNCTION real3 from_axis(real3 axis, real3 d) {
    return real3(axis.x * d.x - axis.y * d.y, axis.x * d.y + axis.y * d.x, d.z);
}

// x^2 - y^2 and 2 x y: the same for a slope and its opposite, so that a mean keeps their line.
FUNCTION real3 doubled_angle(real3 slope) {
    return real3(square(slope.x) - square(slope.y), 2.0 * slope.x * slope.y, 0.0);
}
