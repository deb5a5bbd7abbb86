// A diffuse lobe alone: Lambert, Burley and Oren-Nayar.
#pragma once

#include "lobes/diffuse.h"
#include "models/model.h"

#define Bsdf Diffuse
#define View real3
#define Probabilities real

FUNCTION Bsdf bsdf_prepare(Options o, Parameters p) {
    return diffuse_prepare(p.base_color, p.roughness);
}

FUNCTION View bsdf_view(Options o, Bsdf b, real3 v) { return v; }

FUNCTION Scattering bsdf_eval(Options o, Bsdf b, View v, Geometry g) {
    return scattering(diffuse_eval(o, b, g), grey(0.0));
}

FUNCTION Probabilities bsdf_probabilities(Options o, Bsdf b, View v) { return real(1.0); }
FUNCTION Probabilities constant_probabilities(Options o, Bsdf b, View v) { return real(1.0); }

FUNCTION LobeSample bsdf_sample(Options o, Bsdf b, View v, Probabilities p, RandomSample u) {
    return cosine_sample(o, v, u);
}

FUNCTION real bsdf_pdf(Options o, Bsdf b, Probabilities p, Geometry g) {
    return cosine_pdf(g.reflected, g);
}

FUNCTION Microfacet specular_lobe(Options o, Bsdf b) { return microfacet_prepare(real(1.0)); }
FUNCTION Bsdf regularize(Options o, Bsdf b, real min_alpha, real light_alpha) { return b; }

FUNCTION Albedos lobe_albedos(Options o, Bsdf b, View v) {
    return base_albedos(diffuse_albedo(b), grey(0.0));
}

FUNCTION real3 fresnel_at(Options o, Bsdf b, real cosine) { return grey(0.0); }

#include "models/classic.h"
#include "models/quadrature.h"
