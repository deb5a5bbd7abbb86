// Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF", as KHR_materials_sheen has
// it.
#pragma once

#include "math/geometry.h"
#include "terms/albedo_fits.h"
#include "terms/distribution.h"

FUNCTION real d_charlie(Geometry g, real inverse_alpha) {
    real sine_power = cosine_power(max(g.sin2_h, TINY), square(g.n_dot_h), inverse_alpha);
    return (2.0 + inverse_alpha) * 0.5 * INV_PI * sine_power;
}

// The coefficients of the paper's fit to the logarithm of Lambda.
STRUCT(SheenMasking) {
    real a;
    real b;
    real c;
    real d;
    real e;
    real middle; // the fit at 0.5, about which the upper half mirrors the lower
};

FUNCTION real log_lambda_sheen(SheenMasking m, real x) {
    return m.a / (1.0 + m.b * exp2(m.c * log2(max(x, TINY)))) + m.d * x + m.e;
}

FUNCTION SheenMasking sheen_masking(real alpha) {
    real t = square(1.0 - alpha);
    SheenMasking m;
    m.a = 21.5473 + t * (25.3245 - 21.5473);
    m.b = 3.82987 + t * (3.32435 - 3.82987);
    m.c = 0.19823 + t * (0.16801 - 0.19823);
    m.d = -1.97760 + t * (1.97760 - 1.27393);
    m.e = -4.32054 + t * (4.32054 - 4.85967);
    m.middle = m.a / (1.0 + m.b * exp2(-m.c)) + 0.5 * m.d + m.e;
    return m;
}

FUNCTION real lambda_sheen(SheenMasking m, real cosine) {
    real fit = log_lambda_sheen(m, min(cosine, 1.0 - cosine));
    return exp(select(cosine < 0.5, fit, 2.0 * m.middle - fit));
}

// The lobe's directional albedo, within 3e-4, from a fit that buildtools/albedo_fits.py makes.
STRUCT(SheenAlbedo) {
    real width; // the cosine about which it falls
    SheenFit fit;
};

FUNCTION SheenAlbedo sheen_albedo_prepare(real roughness) {
    real r = max(roughness, MIN_ROUGHNESS);
    SheenAlbedo a;
    a.width = 6.0 * r;
    a.fit = sheen_fit_prepare(centred((sqrt(sqrt(r)) - 0.316227766) * 1.462475296));
    return a;
}

FUNCTION real charlie_albedo(SheenAlbedo a, real cosine, real lambda) {
    real x = cosine * (1.0 + a.width);
    real root = sheen_fit_root(a.fit, centred(x * refined_inversesqrt(x * (cosine + a.width))));
    return square(square(root * root)) / (cosine * (3.0 + lambda));
}
