// A BRDF that pbrpy can only evaluate, through a callback: a user's shader or Python function.
#pragma once

#include "callback.h"
#include "models/fitted_sampler.h"

FUNCTION Scattering bsdf_eval(Options o, Bsdf b, View v, Geometry g) {
    return scattering(grey(0.0), callback_eval(o, b.index, g));
}

FUNCTION int quadrature_count(Options o) { return 1; }

FUNCTION Microfacet quadrature_lobe(Options o, Bsdf b, int part) {
    return microfacet_prepare(real(0.0)); // which resolves every wider lobe too
}

FUNCTION real3 quadrature_eval(Options o, Bsdf b, View v, Geometry g, int part) {
    g.transmitted = MASK_FALSE;
    return callback_eval(o, b.index, g);
}

// Transmitted light may bend, so each of the sampler's lobes looks for it, with the balance
// heuristic's weight.
FUNCTION real3 facet_albedo(Options o, Bsdf b, View v, RandomSample u) {
    real p = transmitted_probability(b);
    real3 sum = grey(0.0);
    for (int lobe = 0; lobe < 3; lobe++) {
        u.lobe = real(0.0);
        real share = real(ANY_SCALE_PROBABILITY);
        if (lobe > 0) {
            u.lobe = lobe == 1 ? real(ANY_SCALE_PROBABILITY) : real(1.0);
            share = lobe == 1 ? p : 1.0 - ANY_SCALE_PROBABILITY - p;
        }
        real3 l = transmitted_sample(o, b, v, u).l;
        Geometry g = geometry_of(o, frame_around(real3(0.0, 0.0, 1.0)), v, l);
        real weight = share * g.n_dot_l / max(transmitted_pdf(o, b, g), TINY);
        sum = add_scaled(sum, callback_eval(o, b.index, g), weight);
    }
    return sum;
}

#include "models/classic.h"
