// The C side of shaders/models/external.h: each lit lane becomes a query on the tape.
#pragma once

#include "cpu/tape.h"
#include "math/geometry.h"

KERNEL __attribute__((noinline)) real3 query_lanes(Tape *tape, const real *numbers, mask lit) {
    real3 f = grey(0.0);
    for (int lane = 0; lane < LANES; lane++) {
        if (!lit[lane]) {
            continue;
        }
        scalar *query = tape->answers ? NULL : tape_record(tape);
        const scalar *answer = tape->answers ? tape_replay(tape) : NULL;
        for (int k = 0; query != NULL && k < QUERY_NUMBERS; k++) {
            query[k] = numbers[k][lane];
        }
        if (answer != NULL) {
            f.x[lane] = answer[0];
            f.y[lane] = answer[1];
            f.z[lane] = answer[2];
        }
    }
    return f;
}

// Whether n.d keeps its sign in whatever order the callable sums it.
FUNCTION mask is_off_surface(real3 n, real3 d) {
    real size = abs(n.x * d.x) + abs(n.y * d.y) + abs(n.z * d.z);
    return abs(dot(n, d)) > size * BY_PRECISION(4 * FLT_EPSILON, 4 * DBL_EPSILON);
}

FUNCTION real3 callback_eval(Options o, real index, Geometry g) {
    real3 n = g.frame.n;
    real3 v = g.world_v;
    real3 l = g.world_l;
    real3 t = g.frame.t;
    real numbers[QUERY_NUMBERS] = {n.x, n.y, n.z, v.x, v.y, v.z,  l.x,
                                   l.y, l.z, t.x, t.y, t.z, index};
    mask lit =
        both(both(is_lit(o, g), ~is_nan(t.x)), both(is_off_surface(n, v), is_off_surface(n, l)));
    return o.tape ? query_lanes(o.tape, numbers, lit) : grey(0.0);
}
