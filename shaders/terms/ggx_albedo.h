// The directional albedo of GGX with height-correlated masking, from fits that
// buildtools/albedo_fits.py makes. An isotropic lobe's is within 7e-4.
#pragma once

#include "math/frame.h"
#include "terms/albedo_fits.h"

// With Schlick's Fresnel a GGX lobe's albedo is f0 scale + f90 bias. This holds 1 - scale - bias in
// place of the scale, because multiple scattering needs all its digits.
STRUCT(Dfg) {
    real energy_loss;
    real bias;
};

FUNCTION real3 dfg_albedo(Dfg dfg, real3 f0, real f90) {
    return plus(scaled(f0, 1.0 - dfg.energy_loss - dfg.bias), grey(f90 * dfg.bias));
}

// The mean of Schlick's weight is (1 - cosine + rise)^5.
FUNCTION Dfg dfg_of(real energy_loss, real cosine, real rise) {
    real root = max(1.0 - cosine + rise, 0.0);
    Dfg dfg;
    dfg.energy_loss = energy_loss;
    dfg.bias = square(root * root) * (root - root * energy_loss);
    return dfg;
}

// Both fits are rational in `u`, the cosine over alpha.
STRUCT(GgxAlbedo) {
    real alpha;
    real inverse_alpha;
    GgxFit fit;
};

FUNCTION GgxAlbedo ggx_albedo_prepare(real alpha) {
    GgxAlbedo a;
    a.alpha = alpha;
    a.inverse_alpha = 1.0 / alpha;
    a.fit = ggx_fit_prepare(alpha);
    return a;
}

FUNCTION real ggx_loss(GgxAlbedo a, real u) {
    return ggx_fit_loss_numerator(a.fit, u) / ggx_fit_loss_denominator(a.fit, u);
}

// In units of alpha.
FUNCTION real ggx_rise(GgxAlbedo a, real u) {
    return ggx_fit_rise_numerator(a.fit, u) / ggx_fit_rise_denominator(a.fit, u);
}

FUNCTION Dfg ggx_albedo(GgxAlbedo a, real cosine) {
    real u = cosine * a.inverse_alpha;
    return dfg_of(ggx_loss(a, u), cosine, a.alpha * ggx_rise(a, u));
}

FUNCTION Dfg ggx_dfg(Options o, real roughness, real cosine) {
    return ggx_albedo(ggx_albedo_prepare(alpha_of(roughness)), cosine);
}

// Over all directions, weighted by the cosine.
FUNCTION Dfg ggx_mean_dfg(Options o, real roughness) {
    real r = max(roughness, MIN_ROUGHNESS);
    Dfg dfg;
    dfg.energy_loss = mean_loss_numerator(r) / mean_loss_denominator(r);
    dfg.bias = mean_bias_fit(r);
    return dfg;
}

// An anisotropic lobe is the isotropic one of the same mean square slope, seen at another angle,
// with a correction. Its albedo is within 0.008, or 0.001 with the `long_fit` option.
STRUCT(AnisotropicAlbedo) {
    real alpha_y2;
    real excess; // of alpha_x^2 over alpha_y^2
    real inverse_alpha_x;
    real root_alpha_x;
    real ratio;
    AnisotropicFit fit;
};

FUNCTION real mean_alpha(real alpha_x, real alpha_y) {
    return sqrt(0.5 * (alpha_x * alpha_x + alpha_y * alpha_y));
}

FUNCTION AnisotropicAlbedo anisotropic_albedo_prepare(real alpha_x, real alpha_y) {
    AnisotropicAlbedo s;
    s.alpha_y2 = alpha_y * alpha_y;
    s.excess = (alpha_x - alpha_y) * (alpha_x + alpha_y);
    s.inverse_alpha_x = 1.0 / alpha_x;
    s.root_alpha_x = sqrt(alpha_x);
    s.ratio = alpha_y * s.inverse_alpha_x;
    s.fit = anisotropic_fit_prepare(centred(s.root_alpha_x), centred(s.ratio));
    return s;
}

// The squared alpha that a direction sees. `along` is its component along the lobe's axis.
FUNCTION real seen_alpha2(AnisotropicAlbedo s, real along, real cosine) {
    return s.alpha_y2 + s.excess * along * along + 0.5 * s.excess * cosine * cosine;
}

FUNCTION Dfg anisotropic_albedo(Options o, GgxAlbedo a, AnisotropicAlbedo s, real along,
                                real cosine) {
    real seen2 = seen_alpha2(s, along, cosine);
    real inverse_seen = refined_inversesqrt(seen2);
    real seen = seen2 * inverse_seen;
    real u = cosine * inverse_seen;
    real p = centred(s.excess * along * along * square(inverse_seen));
    real w = centred(seen * s.inverse_alpha_x);
    real more_loss;
    real more_rise;
    if (o.long_fit != 0) {
        real x = centred(u / (1.0 + u));
        more_loss = long_anisotropic_loss(x, p, w, centred(s.root_alpha_x), centred(s.ratio));
        more_rise = long_anisotropic_rise(x, p, w, centred(s.root_alpha_x), centred(s.ratio));
    } else {
        more_loss = anisotropic_fit_loss(s.fit, centred(u * a.alpha), p, w);
        more_rise = anisotropic_fit_rise(s.fit, centred(u * a.alpha), p, w);
    }
    return dfg_of(ggx_loss(a, u) * (1.0 + (1.0 - s.ratio) * more_loss), cosine,
                  seen * (ggx_rise(a, u) + (1.0 - s.ratio) * more_rise));
}

FUNCTION Dfg anisotropic_mean_albedo(Options o, GgxAlbedo a, AnisotropicAlbedo s) {
    real r = sqrt(a.alpha);
    Dfg dfg = ggx_mean_dfg(o, r);
    dfg.energy_loss *= 1.0 + (1.0 - s.ratio) * mean_loss_correction(r, s.ratio);
    dfg.bias += (1.0 - s.ratio) * mean_bias_correction(r, s.ratio);
    return dfg;
}
