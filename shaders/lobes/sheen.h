// Reflection off fibres that stand on the surface. The model multiplies by their colour.
#pragma once

#include "lobes/lobe.h"
#include "terms/sheen.h"

STRUCT(Sheen) {
    real roughness;
    real inverse_alpha;
    SheenMasking masking;
    SheenAlbedo albedo;
};

FUNCTION Sheen sheen_prepare(real roughness) {
    Sheen s;
    s.roughness = roughness;
    s.inverse_alpha = 1.0 / alpha_of(roughness);
    s.masking = sheen_masking(alpha_of(roughness));
    s.albedo = sheen_albedo_prepare(roughness);
    return s;
}

FUNCTION real sheen_lambda(Sheen s, real3 d) { return lambda_sheen(s.masking, abs_cos_theta(d)); }

FUNCTION real sheen_eval(Sheen s, real lambda_v, Geometry g) {
    real masking = 1.0 + lambda_v + sheen_lambda(s, g.l);
    real f = d_charlie(g, s.inverse_alpha) * 0.25 / (g.n_dot_v * g.n_dot_l * masking);
    return select(g.reflected, f, 0.0);
}

FUNCTION LobeSample sheen_sample(Options o, real3 v, RandomSample u) {
    return reflection_sample(o, v, sample_uniform(u), real(LOBE_DIFFUSE));
}

FUNCTION real sheen_pdf(Geometry g) { return select(g.reflected, 0.5 * INV_PI, 0.0); }

FUNCTION real sheen_albedo(Options o, Sheen s, real3 d) {
    return charlie_albedo(s.albedo, abs_cos_theta(d), sheen_lambda(s, d));
}

// Good enough to choose a lobe by, and never 0 or 1.
FUNCTION real sheen_albedo_estimate(Sheen s, real cosine) {
    return 0.7 * square(1.0 - cosine * (0.95 - 0.4 * s.roughness));
}
