// Multiple importance sampling of a light and a BSDF.
#pragma once

#include "math/sampling.h"

// What a BSDF makes of one direction.
STRUCT(Response) {
    real3 value; // f |n.l|
    real pdf;
};

FUNCTION Response response(real3 value, real pdf) {
    Response r;
    r.value = value;
    r.pdf = pdf;
    return r;
}

// Veach and Guibas 1995, "Optimally Combining Sampling Techniques for Monte Carlo Rendering".
FUNCTION real power_heuristic(real used, real other) {
    return 1.0 / (1.0 + square(min(other / max(used, TINY), 1e15)));
}

// A pdf of 0 marks a direction that the other technique cannot draw.
FUNCTION real mis_weight(real used, real other) {
    return select(used > 0.0, power_heuristic(used, other), 1.0);
}

// The weighted value for a light's sample.
FUNCTION real3 light_share(Response r, real light_pdf) {
    return scaled(r.value, mis_weight(light_pdf, r.pdf));
}

FUNCTION real inverse_pdf_of(Response r) { return select(r.pdf > TINY, 1.0 / r.pdf, 0.0); }
