// A ray against boxes and triangles. Each backend walks csrc/cpu/bvh.h's tree with these.
#pragma once

#include "math/frame.h"

// No surface lies so far along a ray.
#define FAR_AWAY 1e9

// A ray, in the forms that the two tests take.
STRUCT(Probe) {
    real3 inverse; // of the direction
    real3 offset;  // the distances at which it crosses the three planes through the origin
    Frame frame;   // around the direction
    real3 shift;   // the world's origin, seen from the ray's in that frame
};

FUNCTION real safe_inverse(real x) { return 1.0 / select(abs(x) < 1e-12, 1e-12, x); }

FUNCTION Probe probe_of(real3 origin, real3 direction) {
    Probe p;
    p.inverse =
        real3(safe_inverse(direction.x), safe_inverse(direction.y), safe_inverse(direction.z));
    p.offset = negate(times(origin, p.inverse));
    p.frame = frame_around(direction);
    p.shift = negate(to_local(p.frame, origin));
    return p;
}

// Where the ray enters a box, given the corner that it faces and the opposite one, or FAR_AWAY.
FUNCTION real box_distance(Probe p, real3 facing_corner, real3 opposite, real near, real far) {
    real entry = max(max_component(plus(times(facing_corner, p.inverse), p.offset)), near);
    real leaving = min(min_component(plus(times(opposite, p.inverse), p.offset)), far);
    return select(entry <= leaving, entry, FAR_AWAY);
}

FUNCTION real shifted_dot(real3 axis, real3 point, real shift) {
    return shift + axis.x * point.x + axis.y * point.y + axis.z * point.z;
}

FUNCTION real3 seen_by(Probe p, real3 point) {
    return real3(shifted_dot(p.frame.t, point, p.shift.x), shifted_dot(p.frame.b, point, p.shift.y),
                 shifted_dot(p.frame.n, point, p.shift.z));
}

// Each corner's weight is `ahead` minus `behind`, before the three are divided by their sum.
STRUCT(Crossing) {
    real3 ahead;
    real3 behind;
    real3 depths;
};

FUNCTION Crossing crossing_of(Probe p, real3 a, real3 b, real3 c) {
    a = seen_by(p, a);
    b = seen_by(p, b);
    c = seen_by(p, c);
    Crossing crossing;
    crossing.ahead = real3(b.x * c.y, c.x * a.y, a.x * b.y);
    crossing.behind = real3(b.y * c.x, c.y * a.x, a.y * b.x);
    crossing.depths = real3(a.z, b.z, c.z);
    return crossing;
}

FUNCTION mask any_greater(real3 a, real3 b) {
    return either(a.x > b.x, either(a.y > b.y, a.z > b.z));
}

// FAR_AWAY for a miss. Two triangles compare the very same products for their common edge, so no
// ray slips between them. Woop et al. 2013, "Watertight Ray/Triangle Intersection".
FUNCTION real triangle_distance(Probe p, real3 a, real3 b, real3 c, real near, real far) {
    Crossing x = crossing_of(p, a, b, c);
    real3 weights = minus(x.ahead, x.behind);
    real t = dot(weights, x.depths) / channel_sum(weights);
    mask is_within = differ(any_greater(x.ahead, x.behind), any_greater(x.behind, x.ahead));
    return select(both(is_within, both(t > near, t < far)), t, FAR_AWAY);
}
