// A layer of fibres, as a linearly transformed cosine. Zeltner, Burley and Chiang 2022, "Practical
// Multiple-Scattering Sheen Using Linearly Transformed Cosines", with MaterialX's fits to the
// paper's table. The model multiplies by the fibres' colour and by `albedo`.
#pragma once

#include "lobes/lobe.h"

// The albedo is a Gaussian in the view's cosine, over a floor.
STRUCT(Fuzz) {
    real roughness;
    real peak;
    real sharpness;
    real lowest;
};

FUNCTION Fuzz fuzz_prepare(real roughness) {
    real r = max(roughness, 0.01);
    Fuzz f;
    f.roughness = r;
    f.peak = r * (-0.193854 + r * (-1.14885 + r * (1.7932 - 0.95943 * r * r))) / (0.046391 + r);
    f.sharpness = (0.0379424 + r * (1.32227 + r)) / (r * (0.0206607 + 1.58491 * r));
    f.lowest = r * (0.000654023 + r * (-0.0207818 + 0.119681 * r)) / (1.26264 + r * (r - 1.92021));
    return f;
}

// The matrix that takes the lobe back to a cosine scales x and y, and then shears them by z.
STRUCT(FuzzView) {
    real albedo;
    real scale;
    real3 shear;
};

FUNCTION FuzzView fuzz_view(Fuzz f, real3 v) {
    real mu = min(abs_cos_theta(v), 1.0);
    real r = f.roughness;
    real gaussian =
        0.3989422804014327 * f.sharpness * exp(-0.5 * square((mu - f.peak) * f.sharpness));
    // The fit's root of 1 - mu, over the length of the view's x and y.
    real shear = inversesqrt(1.0 + mu) * (r - 1.0) * r * r * r
                 / (0.0000254053 + 1.71228 * mu - 1.71506 * mu * r + 1.34174 * r * r);
    FuzzView view;
    view.albedo = clamp01(gaussian + f.lowest);
    view.scale = (2.58126 * mu + 0.813703 * r) * r / (1.0 + mu * (0.310327 * mu + 2.60994 * r));
    view.shear = real3(shear * v.x, shear * v.y, 0.0);
    return view;
}

FUNCTION real fuzz_eval(FuzzView view, Geometry g) {
    real3 d =
        add_scaled(real3(view.scale * g.l.x, view.scale * g.l.y, g.n_dot_l), view.shear, g.n_dot_l);
    return select(g.reflected, INV_PI * square(view.scale / max(dot(d, d), 1e-15)), 0.0);
}

FUNCTION LobeSample fuzz_sample(Options o, FuzzView view, real3 v, RandomSample u) {
    real3 d = sample_cosine(u);
    d = add_scaled(real3(d.x, d.y, view.scale * d.z), view.shear, -d.z);
    return reflection_sample(o, v, normalize(d), real(LOBE_DIFFUSE));
}

FUNCTION real fuzz_pdf(FuzzView view, Geometry g) { return fuzz_eval(view, g) * g.n_dot_l; }
