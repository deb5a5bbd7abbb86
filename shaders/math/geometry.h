// A pair of directions at a surface, and the cosines that every term reads.
#pragma once

#include "math/frame.h"

// The directions are unit vectors on either side of the surface. The cosines are absolute values,
// of at least MIN_COSINE. A lobe that refracts makes its own half vector from v and l.
STRUCT(Geometry) {
    Frame frame;
    real3 world_v; // these two are in the space that holds the frame
    real3 world_l;
    real3 v;
    real3 l;
    real3 h; // of reflection and of a thin wall, in the upper hemisphere
    real n_dot_v;
    real n_dot_l;
    real n_dot_h;
    real v_dot_h;
    real sin2_h;
    mask reflected;   // the light is on the eye's side
    mask transmitted; // the light is on the other side
};

// Positive if the eye can see the surface, whose back is black unless it is two-sided.
FUNCTION real facing(Options o, real cos_v) {
    if (o.two_sided != 0) {
        return abs(cos_v);
    } else {
        return cos_v;
    }
}

// A direction's cosine, counted from the eye's side of the surface.
FUNCTION real from_view_side(Options o, real cos_v, real cosine) {
    if (o.two_sided != 0) {
        return select(cos_v < 0.0, -cosine, cosine);
    } else {
        return cosine;
    }
}

FUNCTION Geometry geometry_of(Options o, Frame frame, real3 v, real3 l) {
    real cos_v = dot(frame.n, v);
    real cos_l = dot(frame.n, l);
    Geometry g;
    g.frame = frame;
    g.world_v = v;
    g.world_l = l;
    g.v = real3(dot(frame.t, v), dot(frame.b, v), cos_v);
    g.l = real3(dot(frame.t, l), dot(frame.b, l), cos_l);
    g.reflected = min(facing(o, cos_v), from_view_side(o, cos_v, cos_l)) > 0.0;
    g.transmitted = min(facing(o, cos_v), -from_view_side(o, cos_v, cos_l)) > 0.0;
    g.n_dot_v = max(facing(o, cos_v), MIN_COSINE);
    g.n_dot_l = max(abs(cos_l), MIN_COSINE);

    // v + l, split along and across n. The cross product keeps the digits of a small angle,
    // which 1 - (n.h)^2 would lose, and the length is never zero, even at l = -v.
    real3 sum = plus(v, l);
    real along = g.n_dot_v + g.n_dot_l;
    real3 across = cross(frame.n, sum);
    real across2 = dot(across, across);
    real length2 = along * along + across2;
    real inverse_length = refined_inversesqrt(length2);
    g.n_dot_h = along * inverse_length;
    g.sin2_h = across2 * square(inverse_length);
    g.v_dot_h = min(0.5 * length2 * inverse_length, 1.0);
    g.h = scaled(real3(dot(frame.t, sum), dot(frame.b, sum), along), inverse_length);
    return g;
}

// The reflection of a view in the upper hemisphere, with every digit of the microfacet's tilt.
FUNCTION Geometry geometry_at(real3 v, real3 h) {
    Geometry g;
    g.v = v;
    g.h = h;
    g.l = reflect(negate(v), h);
    g.frame = frame_around(real3(0.0, 0.0, 1.0));
    g.world_v = v;
    g.world_l = g.l;
    g.reflected = g.l.z > 0.0;
    g.transmitted = MASK_FALSE;
    g.n_dot_v = v.z;
    g.n_dot_l = max(g.l.z, MIN_COSINE);
    g.n_dot_h = max(h.z, MIN_COSINE);
    g.v_dot_h = clamp(dot(v, h), MIN_COSINE, 1.0);
    g.sin2_h = h.x * h.x + h.y * h.y;
    return g;
}

// Whether the light can reach the eye at all.
FUNCTION mask is_lit(Options o, Geometry g) {
    if (o.transmission != 0) {
        return either(g.reflected, g.transmitted);
    } else {
        return g.reflected;
    }
}

FUNCTION real v_dot_l(Geometry g) { return 2.0 * square(g.v_dot_h) - 1.0; }
