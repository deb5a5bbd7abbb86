// What a path asks of the material that it has met, and the answer.
#pragma once

#include "integrators/mis.h"
#include "integrators/path/state.h"

STRUCT(Query) {
    mask scatters; // otherwise only the emission, the opacity and the normal are wanted
    mask is_front;
    mask is_first; // of the path's surfaces, at which an output may leave lobes out
    real3 light;
    real3 u;       // for the BSDF's sampler
    real dive;     // a random number, for whether the path goes beneath the surface
    real3 channel; // with dispersion: 0 but in one channel, where it is 1 over its probability
};

STRUCT(Answer) {
    real3 emission;
    real opacity;
    real3 normal; // on the ray's side
    mask is_solid;

    Response lit; // by the query's light
    mask light_crosses;

    real3 direction;
    real3 weight; // f |n.l| / pdf
    real3 albedo; // the same, whether or not it dives
    real pdf;
    mask crosses;
    mask dives; // to walk beneath the surface

    // Beyond the front of the surface, or beneath it.
    Medium medium;
    real ior;
};

// Of a black surface.
FUNCTION Answer plain_answer(real3 normal) {
    Answer a;
    a.emission = grey(0.0);
    a.opacity = real(1.0);
    a.normal = normal;
    a.is_solid = MASK_FALSE;
    a.lit = response(grey(0.0), real(0.0));
    a.light_crosses = MASK_FALSE;
    a.direction = normal;
    a.weight = grey(0.0);
    a.albedo = grey(0.0);
    a.pdf = real(0.0);
    a.crosses = MASK_FALSE;
    a.dives = MASK_FALSE;
    a.medium = absorbing_medium(grey(0.0));
    a.ior = real(1.0);
    return a;
}

// Puts a white Lambertian surface's answer in place of the material's.
FUNCTION Answer whitened(mask condition, Answer a, Query q) {
    real lit = INV_PI * max(dot(a.normal, q.light), 0.0);
    real3 local = sample_cosine(random_sample(q.u));
    a.emission = select3(condition, grey(0.0), a.emission);
    a.opacity = select(condition, 1.0, a.opacity);
    a.lit = response(select3(condition, grey(lit), a.lit.value), select(condition, lit, a.lit.pdf));
    a.direction = select3(condition, to_world(frame_around(a.normal), local), a.direction);
    a.weight = select3(condition, grey(1.0), a.weight);
    a.pdf = select(condition, INV_PI * local.z, a.pdf);
    mask kept = negation(condition);
    a.is_solid = both(a.is_solid, kept);
    a.light_crosses = both(a.light_crosses, kept);
    a.crosses = both(a.crosses, kept);
    a.dives = both(a.dives, kept);
    return a;
}
