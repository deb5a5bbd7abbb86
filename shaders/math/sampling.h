// Directions in the local frame, drawn from u in [0, 1], and their pdfs per solid angle.
#pragma once

#include "math/geometry.h"

// Three numbers in [0, 1], in the form that the samplers take.
STRUCT(RandomSample) {
    real radial;
    real3 azimuth; // a unit vector in the tangent plane
    real lobe;     // below 1
    mask invalid;
};

FUNCTION RandomSample random_sample(real3 u) {
    RandomSample random;
    random.invalid =
        either(is_nan(u.x + u.y + u.z), either(min_component(u) < 0.0, max_component(u) > 1.0));
    random.radial = u.x;
    random.azimuth = unit_circle(u.y);
    random.lobe = min(u.z, 0.9999999);
    return random;
}

FUNCTION real3 around_normal(real3 azimuth, real sine, real cosine) {
    return real3(azimuth.x * sine, azimuth.y * sine, cosine);
}

FUNCTION real3 sample_cosine(RandomSample u) {
    return around_normal(u.azimuth, sqrt(u.radial), sqrt(1.0 - u.radial));
}

FUNCTION real3 sample_uniform(RandomSample u) {
    return around_normal(u.azimuth, sqrt(u.radial * (2.0 - u.radial)), 1.0 - u.radial);
}

FUNCTION real3 with_slope(real3 azimuth, real tan2) {
    return scaled(around_normal(azimuth, sqrt(tan2), real(1.0)), inversesqrt(1.0 + tan2));
}

// An exponential variate, finite at u = 1.
FUNCTION real minus_log_complement(real u) { return -log_one_plus(-min(u, 0.99999994)); }

// A normal with pdf D(h) nh. Walter et al. 2007, eq. 28.
FUNCTION real3 sample_beckmann(real alpha, RandomSample u) {
    return with_slope(u.azimuth, alpha * alpha * minus_log_complement(u.radial));
}

// A direction with pdf (exponent + 1) cos^exponent / (2 pi).
FUNCTION real3 sample_cosine_power(real exponent, RandomSample u) {
    return with_slope(u.azimuth,
                      exp_minus_one(2.0 * minus_log_complement(u.radial) / (exponent + 1.0)));
}

// The pdf of l, for a microfacet normal drawn with pdf d nh.
FUNCTION real pdf_reflected(real d, Geometry g) { return 0.25 * d * g.n_dot_h / g.v_dot_h; }

// Dupuy and Benyoub 2023, "Sampling Visible GGX Normals with Spherical Caps".
FUNCTION real3 sample_visible_ggx(real3 v, real alpha_x, real alpha_y, RandomSample u) {
    real3 stretch = real3(alpha_x, alpha_y, 1.0);
    real3 view = normalize(times(v, stretch));
    real drop = u.radial * (1.0 + view.z);
    real3 on_cap = around_normal(u.azimuth, sqrt(max(drop * (2.0 - drop), 0.0)), 1.0 - drop);
    real3 h = times(plus(on_cap, view), stretch);
    h.z = max(h.z, 1e-12);
    return normalize(h);
}

// D G1(v) / (4 nv). Heitz and d'Eon 2014, "Importance Sampling Microfacet-Based BSDFs using the
// Distribution of Visible Normals".
FUNCTION real pdf_visible(real d, real n_dot_v, real area_v) {
    return 0.5 * d / (n_dot_v + area_v);
}
