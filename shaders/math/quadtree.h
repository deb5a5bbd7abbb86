// Draws from a square grid of weights, keeping near points near. Clarberg et al. 2005, "Wavelet
// Importance Sampling". pbrpy/_base/quadtree.py makes the table.
#pragma once

#include "math/common.h"

STRUCT(GridSample) {
    real column;
    real row;
    real3 within; // the cell, in [0, 1)
    real probability;
};

// The probability of the side of `split` on which `u` lies, and u's place in that side.
FUNCTION real side_probability(real u, real split) { return select(u < split, split, 1.0 - split); }

FUNCTION real place_in_side(real u, real split) {
    return min((u - select(u < split, 0.0, split)) / side_probability(u, split), 0.99999994);
}

// A row holds the share of a node's left half, then that of the upper quarter in each half.
FUNCTION GridSample sample_grid(Table table, int levels, real3 u) {
    GridSample s;
    s.column = real(0.0);
    s.row = real(0.0);
    s.probability = real(1.0);
    for (int level = 0; level < levels; level++) {
        int side = 1 << level;
        real4 node = fetch(table, to_integer(s.row * to_real(side) + s.column) + side * side / 3);
        real upper = select(u.x < node.x, node.y, node.z);
        s.column = 2.0 * s.column + select(u.x < node.x, 0.0, 1.0);
        s.row = 2.0 * s.row + select(u.y < upper, 0.0, 1.0);
        s.probability *= side_probability(u.x, node.x) * side_probability(u.y, upper);
        u = real3(place_in_side(u.x, node.x), place_in_side(u.y, upper), u.z);
    }
    s.within = u;
    return s;
}
