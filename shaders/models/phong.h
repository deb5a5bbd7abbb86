// Lambert plus a cosine-power highlight: Phong and Blinn-Phong.
#pragma once

#include "lobes/diffuse.h"
#include "lobes/phong.h"
#include "models/model.h"

STRUCT(Bsdf) {
    Diffuse diffuse;
    Phong highlight;
};

#define View real3
#define Probabilities real // the highlight's

FUNCTION Bsdf bsdf_prepare(Options o, Parameters p) {
    Bsdf b;
    b.diffuse = diffuse_prepare(p.base_color, real(0.0));
    b.highlight = phong_prepare(o, p.specular_color, p.shininess);
    return b;
}

FUNCTION View bsdf_view(Options o, Bsdf b, real3 v) { return v; }

FUNCTION Scattering bsdf_eval(Options o, Bsdf b, View v, Geometry g) {
    return scattering(diffuse_eval(o, b.diffuse, g), phong_eval(o, b.highlight, g));
}

FUNCTION Albedos lobe_albedos(Options o, Bsdf b, View v) {
    return base_albedos(diffuse_albedo(b.diffuse), phong_albedo(o, b.highlight, v));
}

FUNCTION Probabilities bsdf_probabilities(Options o, Bsdf b, View v) {
    Albedos albedos = lobe_albedos(o, b, v);
    return first_probability(channel_sum(albedos.specular), channel_sum(albedos.diffuse));
}

FUNCTION Probabilities constant_probabilities(Options o, Bsdf b, View v) {
    return even_probability(bsdf_probabilities(o, b, v));
}

FUNCTION LobeSample bsdf_sample(Options o, Bsdf b, View v, Probabilities p, RandomSample u) {
    return select_sample(u.lobe < p, phong_sample(o, b.highlight, v, u), cosine_sample(o, v, u));
}

FUNCTION real bsdf_pdf(Options o, Bsdf b, Probabilities p, Geometry g) {
    return pdf_with_diffuse(phong_pdf(o, b.highlight, g), p, g);
}

FUNCTION Microfacet specular_lobe(Options o, Bsdf b) {
    return microfacet_prepare(sqrt(phong_alpha(b.highlight)));
}

FUNCTION Bsdf regularize(Options o, Bsdf b, real min_alpha, real light_alpha) {
    b.highlight = phong_regularize(b.highlight, min_alpha);
    return b;
}

FUNCTION real3 fresnel_at(Options o, Bsdf b, real cosine) { return grey(0.0); }

#include "models/classic.h"
#include "models/quadrature.h"
