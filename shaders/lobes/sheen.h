// Reflection off fibres that stand on the surface. The model multiplies by their colour.
#pragma once

#include "lobes/lobe.h"
#include "terms/albedo_tables.h"
#include "terms/masking.h"
#include "terms/sheen.h"

STRUCT(Sheen) {
    real roughness;
    real alpha;
    real middle; // see lambda_sheen
};

FUNCTION Sheen sheen_prepare(Options o, real roughness) {
    Sheen s;
    s.roughness = roughness;
    s.alpha = alpha_of(roughness);
    s.middle = real(0.0);
    if (o.sheen != 0) {
        s.middle = sheen_fit(real(0.5), s.alpha);
    }
    return s;
}

FUNCTION real sheen_lambda(Sheen s, real3 d) {
    return lambda_sheen(abs_cos_theta(d), s.alpha, s.middle);
}

FUNCTION real sheen_eval(Sheen s, real lambda_v, Geometry g) {
    real masking = 1.0 + lambda_v + sheen_lambda(s, g.l);
    real f = d_charlie(g, s.alpha) * v_unmasked(g.n_dot_v, g.n_dot_l) / masking;
    return select(g.reflected, f, 0.0);
}

FUNCTION LobeSample sheen_sample(Options o, real3 v, RandomSample u) {
    return reflection_sample(o, v, sample_uniform(u), real(LOBE_DIFFUSE));
}

FUNCTION real sheen_pdf(Geometry g) { return select(g.reflected, 0.5 * INV_PI, 0.0); }

FUNCTION real sheen_albedo(Options o, Sheen s, real3 d) {
    return charlie_albedo(o, s.roughness, abs_cos_theta(d));
}
