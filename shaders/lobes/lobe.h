// What the lobes have in common. A lobe `x` is a struct and these functions:
//
//   x_prepare  what follows from the parameters alone
//   x_eval     f without the cosine, and 0 for light on a side that the lobe does not serve
//   x_sample   a LobeSample, for a view on either side
//   x_pdf      the pdf of that sample's direction, per solid angle
//   x_albedo   the integral of f |n.l|, from a formula or a table
//
// A lobe that is close to a cosine needs no x_sample or x_pdf: cosine_sample and cosine_pdf serve.
#pragma once

#include "math/sampling.h"

// A sample's kind is one of the first two, plus the third if it crosses the surface.
#define LOBE_DIFFUSE 0.0
#define LOBE_GLOSSY 1.0
#define LOBE_TRANSMISSION 2.0

STRUCT(LobeSample) {
    real3 l;  // in the local frame; zero if the sample is lost
    real eta; // the index of refraction on the light's side over that on the eye's
    real kind;
};

// `l` was drawn for the view's image in the upper hemisphere.
FUNCTION LobeSample reflection_sample(Options o, real3 v, real3 l, real kind) {
    if (o.transmission != 0) {
        // One that points into the surface must not pass for transmitted light.
        l = select3(l.z > 0.0, l, grey(0.0));
    }
    LobeSample s;
    s.l = real3(l.x, l.y, from_view_side(o, v.z, l.z));
    s.eta = real(1.0);
    s.kind = kind;
    return s;
}

FUNCTION LobeSample select_sample(mask condition, LobeSample a, LobeSample b) {
    a.l = select3(condition, a.l, b.l);
    a.eta = select(condition, a.eta, b.eta);
    a.kind = select(condition, a.kind, b.kind);
    return a;
}

FUNCTION LobeSample cosine_sample(Options o, real3 v, RandomSample u) {
    return reflection_sample(o, v, sample_cosine(u), real(LOBE_DIFFUSE));
}

// `side` is g.reflected or g.transmitted.
FUNCTION real cosine_pdf(mask side, Geometry g) { return select(side, INV_PI * g.n_dot_l, 0.0); }

// An alpha of at least `min_alpha`, convolved with a light that is `light_alpha` wide.
FUNCTION real regularize_alpha(real alpha, real min_alpha, real light_alpha) {
    if (any(light_alpha > 0.0)) {
        alpha = sqrt(alpha * alpha + light_alpha * light_alpha);
    }
    return min(max(alpha, min_alpha), 1.0);
}
