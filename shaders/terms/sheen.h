// Estevez and Kulla 2017, "Production Friendly Microfacet Sheen BRDF", as KHR_materials_sheen has
// it.
#pragma once

#include "math/geometry.h"
#include "terms/distribution.h"

FUNCTION real d_charlie(Geometry g, real alpha) {
    real sine_power = cosine_power(max(g.sin2_h, TINY), square(g.n_dot_h), 1.0 / alpha);
    return (2.0 + 1.0 / alpha) * 0.5 * INV_PI * sine_power;
}

FUNCTION real sheen_fit(real x, real alpha) {
    real t = square(1.0 - alpha);
    real power = exp(mix(0.19823, 0.16801, t) * log(max(x, TINY)));
    return mix(21.5473, 25.3245, t) / (1.0 + mix(3.82987, 3.32435, t) * power)
           + mix(-1.97760, -1.27393, t) * x + mix(-4.32054, -4.85967, t);
}

// `middle` is the fit at 0.5, about which the upper half mirrors the lower.
FUNCTION real lambda_sheen(real cosine, real alpha, real middle) {
    real fit = sheen_fit(min(cosine, 1.0 - cosine), alpha);
    return exp(select(cosine < 0.5, fit, 2.0 * middle - fit));
}
