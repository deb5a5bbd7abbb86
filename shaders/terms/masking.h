// Masking and shadowing, as visibility terms V = G / (4 nl nv), which stay finite at grazing.
//
// Smith's terms read the projected area of all the microfacets, front and back, toward a direction:
// cos (1 + 2 Lambda). Heitz 2014, "Understanding the Masking-Shadowing Function".
#pragma once

#include "math/common.h"

// Heitz 2014, eq. 72.
FUNCTION real projected_area_ggx(real cosine, real alpha) {
    real alpha2 = alpha * alpha;
    return sqrt(alpha2 + (1.0 - alpha2) * cosine * cosine);
}

// Heitz 2014, eq. 86.
FUNCTION real projected_area_ggx_anisotropic(real3 d, real alpha_x, real alpha_y) {
    return length(times(d, real3(alpha_x, alpha_y, 1.0)));
}

// Heitz 2014, eq. 69.
FUNCTION real lambda_beckmann(real cosine, real alpha) {
    real a = cosine / max(alpha * sqrt(sine_squared(cosine)), 0.01 * cosine);
    return max(0.28209479177387814 * exp(-a * a) / a - 0.5 * erfc(a), 0.0);
}

FUNCTION real projected_area_beckmann(real cosine, real alpha) {
    return cosine * (1.0 + 2.0 * lambda_beckmann(cosine, alpha));
}

// 1 / (1 + Lambda).
FUNCTION real g1_smith(real cosine, real area) { return 2.0 * cosine / (cosine + area); }

// G = 1 / (1 + Lambda(v) + Lambda(l)). Heitz 2014, eq. 99.
FUNCTION real v_smith_correlated(real n_dot_v, real n_dot_l, real area_v, real area_l) {
    return 0.5 / (n_dot_l * area_v + n_dot_v * area_l);
}

// G = min(G1(v), G1(l)): Heitz 2014, eq. 101, for directions that are masked together.
FUNCTION real v_smith_overlapping(real n_dot_v, real n_dot_l, real area_v, real area_l) {
    return 0.5 / (n_dot_v * n_dot_l + max(n_dot_l * area_v, n_dot_v * area_l));
}

// G = G1(v) G1(l). Heitz 2014, eq. 98.
FUNCTION real v_smith_separable(real n_dot_v, real n_dot_l, real area_v, real area_l) {
    return 1.0 / ((n_dot_v + area_v) * (n_dot_l + area_l));
}

// cos / G1. Schlick 1994, "An Inexpensive BRDF Model for Physically-based Rendering".
FUNCTION real schlick_divisor(real cosine, real k) { return cosine * (1.0 - k) + k; }

FUNCTION real v_schlick(real n_dot_v, real n_dot_l, real k) {
    return 0.25 / (schlick_divisor(n_dot_v, k) * schlick_divisor(n_dot_l, k));
}

// G = 1.
FUNCTION real v_unmasked(real n_dot_v, real n_dot_l) { return 0.25 / (n_dot_v * n_dot_l); }

// Cook and Torrance 1982, "A Reflectance Model for Computer Graphics".
FUNCTION real v_v_cavity(real n_dot_v, real n_dot_l, real n_dot_h, real v_dot_h) {
    real lit = 2.0 * n_dot_h * min(n_dot_v, n_dot_l) / v_dot_h;
    return min(lit, 1.0) * v_unmasked(n_dot_v, n_dot_l);
}
