// Each D, G, V and F on its own, for any arguments: these become pbrpy.terms.
#pragma once

#include "terms/distribution.h"
#include "terms/fresnel.h"
#include "terms/masking.h"

FUNCTION real lit(real cosine) { return clamp(cosine, MIN_COSINE, 1.0); }
FUNCTION real if_lit(real cosine, real value) { return select(cosine > 0.0, value, 0.0); }

#define DISTRIBUTION_TERM(name)                                                                    \
    FUNCTION real term_d_##name(real n_dot_h, real alpha) {                                        \
        real c = lit(n_dot_h);                                                                     \
        return if_lit(n_dot_h, d_##name(c * c, sine_squared(c), floor_alpha(alpha)));              \
    }

DISTRIBUTION_TERM(ggx)
DISTRIBUTION_TERM(beckmann)
DISTRIBUTION_TERM(blinn_phong)

// (area / cos - 1) / 2, with the difference multiplied out so that a small Lambda is exact.
FUNCTION real term_lambda_ggx(real cosine, real alpha) {
    real c = lit(abs(cosine));
    alpha = floor_alpha(alpha);
    return alpha * alpha * sine_squared(c) / (2.0 * c * (c + projected_area_ggx(c, alpha)));
}

FUNCTION real term_lambda_beckmann(real cosine, real alpha) {
    return lambda_beckmann(lit(abs(cosine)), floor_alpha(alpha));
}

FUNCTION real g_from_v(real n_dot_v, real n_dot_l, real visibility) {
    return 4.0 * lit(n_dot_v) * lit(n_dot_l) * visibility;
}

#define SMITH_PAIR_TERMS(form, name)                                                               \
    FUNCTION real term_v_smith_##form##_##name(real n_dot_v, real n_dot_l, real alpha) {           \
        real v = lit(n_dot_v);                                                                     \
        real l = lit(n_dot_l);                                                                     \
        alpha = floor_alpha(alpha);                                                                \
        return if_lit(min(n_dot_v, n_dot_l), v_smith_##form(v, l, projected_area_##name(v, alpha), \
                                                            projected_area_##name(l, alpha)));     \
    }                                                                                              \
    FUNCTION real term_g_smith_##form##_##name(real n_dot_v, real n_dot_l, real alpha) {           \
        return g_from_v(n_dot_v, n_dot_l, term_v_smith_##form##_##name(n_dot_v, n_dot_l, alpha));  \
    }

#define SMITH_TERMS(name)                                                                          \
    FUNCTION real term_g1_##name(real cosine, real alpha) {                                        \
        real c = lit(cosine);                                                                      \
        return if_lit(cosine, g1_smith(c, projected_area_##name(c, floor_alpha(alpha))));          \
    }                                                                                              \
    SMITH_PAIR_TERMS(correlated, name)                                                             \
    SMITH_PAIR_TERMS(separable, name)

SMITH_TERMS(ggx)
SMITH_TERMS(beckmann)

FUNCTION real term_g1_schlick(real x, real k) {
    return if_lit(x, lit(x) / schlick_divisor(lit(x), k));
}

FUNCTION real term_v_schlick(real n_dot_v, real n_dot_l, real k) {
    return if_lit(min(n_dot_v, n_dot_l), v_schlick(lit(n_dot_v), lit(n_dot_l), k));
}

FUNCTION real term_g_schlick(real n_dot_v, real n_dot_l, real k) {
    return g_from_v(n_dot_v, n_dot_l, term_v_schlick(n_dot_v, n_dot_l, k));
}

FUNCTION real term_v_v_cavity(real n_dot_v, real n_dot_l, real n_dot_h, real v_dot_h) {
    real visibility = v_v_cavity(lit(n_dot_v), lit(n_dot_l), lit(n_dot_h), lit(v_dot_h));
    return if_lit(min(min(n_dot_v, n_dot_l), min(n_dot_h, v_dot_h)), visibility);
}

FUNCTION real term_g_v_cavity(real n_dot_v, real n_dot_l, real n_dot_h, real v_dot_h) {
    return g_from_v(n_dot_v, n_dot_l, term_v_v_cavity(n_dot_v, n_dot_l, n_dot_h, v_dot_h));
}

FUNCTION real term_f_schlick(real cosine, real f0, real f90) {
    return mix(f0, f90, schlick_weight(clamp01(cosine)));
}

FUNCTION real term_f_spherical_gaussian(real cosine, real f0, real f90) {
    return mix(f0, f90, spherical_gaussian_weight(clamp01(cosine)));
}

FUNCTION real term_f_dielectric(real cosine, real ior) {
    return f_dielectric(lit(cosine), ior).reflected;
}

FUNCTION real term_f_conductor(real cosine, real eta, real k) {
    return f_conductor(lit(cosine), complex_ior(eta, k)).reflected;
}

FUNCTION real term_f0_from_ior(real ior) { return f0_from_ior(ior); }
FUNCTION real term_ior_from_f0(real f0) { return ior_from_f0(f0); }
