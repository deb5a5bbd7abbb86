// A model's methods. Include a file of models/ first. Directions are unit, zero or NaN.
#pragma once

#include "integrators/albedo.h"

// The terms clamp their cosines, which would hide a NaN.
FUNCTION mask is_undefined(Options o, real3 n, real3 v, real3 l, real3 tangent) {
    mask undefined = either(either_has_nan(n, v), either_has_nan(n, l));
    if (o.uses_tangent != 0) {
        undefined = either(undefined, either_has_nan(n, tangent));
    }
    return undefined;
}

FUNCTION real3 unless_undefined(mask undefined, real3 value) {
    return real3(or_nan(undefined, value.x), or_nan(undefined, value.y),
                 or_nan(undefined, value.z));
}

FUNCTION real3 run_eval(Options o, Bsdf b, real3 n, real3 v, real3 l, real3 tangent) {
    Geometry g = geometry_of(o, bsdf_frame(o, b, n, tangent), v, l);
    real3 f = total_scattering(bsdf_eval(o, b, bsdf_view(o, b, g.v), g));
    return unless_undefined(is_undefined(o, n, v, l, tangent), f);
}

FUNCTION real run_pdf(Options o, Bsdf b, real3 n, real3 v, real3 l, real3 tangent) {
    Geometry g = geometry_of(o, bsdf_frame(o, b, n, tangent), v, l);
    real pdf = bsdf_pdf(o, b, bsdf_probabilities(o, b, bsdf_view(o, b, g.v)), g);
    return or_nan(is_undefined(o, n, v, l, tangent), pdf);
}

// Zero when the eye cannot see the surface.
FUNCTION real3 draw_direction(Options o, Bsdf b, Frame frame, real3 v, View view, Probabilities p,
                              RandomSample u) {
    real3 l = to_world(frame, bsdf_sample(o, b, view, p, u).l);
    return unless_undefined(u.invalid, select3(facing(o, dot(frame.n, v)) > 0.0, l, grey(0.0)));
}

STRUCT(Sampled) {
    real3 l;
    real pdf;
    real3 weight;
};

// f and the pdf are those of the direction as it is returned, so that eval and pdf agree with it.
FUNCTION Sampled sampled(mask undefined, Geometry g, real3 f, real pdf) {
    Sampled drawn;
    drawn.l = unless_undefined(undefined, g.world_l);
    drawn.pdf = or_nan(undefined, pdf);
    drawn.weight = unless_undefined(undefined, scaled(f, select(pdf > TINY, g.n_dot_l / pdf, 0.0)));
    return drawn;
}

FUNCTION Sampled run_sample(Options o, Bsdf b, real3 n, real3 v, real3 u, real3 tangent) {
    Frame frame = bsdf_frame(o, b, n, tangent);
    View view = bsdf_view(o, b, to_local(frame, v));
    Probabilities p = bsdf_probabilities(o, b, view);
    real3 l = draw_direction(o, b, frame, v, view, p, random_sample(u));
    Geometry g = geometry_of(o, frame, v, l);
    real3 f = total_scattering(bsdf_eval(o, b, view, g));
    return sampled(is_undefined(o, n, v, l, tangent), g, f, bsdf_pdf(o, b, p, g));
}

FUNCTION real3 view_from(Options o, real n_dot_v, real azimuth) {
    real cosine = clamp(facing(o, n_dot_v), 1e-7, 1.0);
    return around_normal(unit_circle(0.5 * INV_PI * azimuth), sqrt(sine_squared(cosine)),
                         from_view_side(o, n_dot_v, cosine));
}

FUNCTION real3 where_defined(Options o, real n_dot_v, real azimuth, real3 albedo) {
    mask undefined =
        either(is_nan(n_dot_v + azimuth), either(facing(o, n_dot_v) > 1.001, abs(azimuth) > 1e9));
    return unless_undefined(undefined, select3(facing(o, n_dot_v) > 0.0, albedo, grey(0.0)));
}

FUNCTION real3 run_albedo(Options o, Bsdf b, real n_dot_v, real azimuth) {
    return where_defined(o, n_dot_v, azimuth,
                         integrate_albedo(o, b, view_from(o, n_dot_v, azimuth)));
}

// For a model whose `lobe_albedos` are as exact as that integral.
FUNCTION real3 run_fitted_albedo(Options o, Bsdf b, real n_dot_v, real azimuth) {
    View view = bsdf_view(o, b, view_from(o, n_dot_v, azimuth));
    o.long_fit = 1;
    return where_defined(o, n_dot_v, azimuth, total_albedo(lobe_albedos(o, b, view)));
}
