// Distributions of microfacet normals, from the squared cosine and sine of the normal's tilt.
#pragma once

#include "math/common.h"

// Walter et al. 2007, "Microfacet Models for Refraction through Rough Surfaces", eq. 33,
// as a sum of squares so that nothing cancels.
FUNCTION real d_ggx(real cos2, real sin2, real alpha) {
    real alpha2 = alpha * alpha;
    return INV_PI * alpha2 / square(sin2 + alpha2 * cos2);
}

// Heitz 2014, "Understanding the Masking-Shadowing Function", eq. 85.
FUNCTION real d_ggx_anisotropic(real3 h, real alpha_x, real alpha_y) {
    real3 slope = over(h, real3(alpha_x, alpha_y, 1.0));
    return INV_PI / (alpha_x * alpha_y * square(dot(slope, slope)));
}

// Beckmann and Spizzichino 1963, as in Walter et al. 2007, eq. 25.
FUNCTION real d_beckmann(real cos2, real sin2, real alpha) {
    real spread = alpha * alpha * cos2;
    return exp(-sin2 / spread) / max(PI * spread * cos2, TINY);
}

// cos^exponent, exact near the peak however large the exponent.
FUNCTION real cosine_power(real cos2, real sin2, real exponent) {
    return exp(-0.5 * exponent * log_one_plus(sin2 / cos2));
}

// The exponent whose lobe matches Beckmann's. Walter et al. 2007, section 5.2.
FUNCTION real blinn_phong_exponent(real alpha) { return 2.0 / (alpha * alpha) - 2.0; }

// Blinn 1977, normalised as in Walter et al. 2007, eq. 30.
FUNCTION real d_blinn_phong(real cos2, real sin2, real alpha) {
    real exponent = blinn_phong_exponent(alpha);
    return (exponent + 2.0) * 0.5 * INV_PI * cosine_power(cos2, sin2, exponent);
}
