// Samples a Material's lobes, each as often as its share of the scattered light.
#pragma once

// They add up to 1, and a sample's `lobe` number runs through them in this order.
STRUCT(Probabilities) {
    real coat;
    real specular;
    real transmission;
    real diffuse_transmission;
    real diffuse;
    real sheen;
};

FUNCTION Probabilities bsdf_probabilities(Options o, Bsdf b, View view) {
    Albedos a = tabulated_albedos(o, b, view);
    Probabilities p;
    // Never zero, because the estimate leaves out a film, and a black surface needs some lobe.
    p.specular = channel_sum(a.specular) + 1e-6;
    if (o.iridescence != 0) {
        p.specular += b.fresnel.film_weight * b.fresnel.grey_f0;
    }
    p.diffuse = channel_sum(plus(a.diffuse, a.multiple_scattering));
    p.coat = 3.0 * a.coat;
    p.sheen = channel_sum(a.sheen);
    p.transmission = channel_sum(a.transmission);
    p.diffuse_transmission = channel_sum(a.diffuse_transmission);
    real scale =
        1.0 / (p.specular + p.diffuse + p.coat + p.sheen + p.transmission + p.diffuse_transmission);
    p.specular *= scale;
    p.diffuse *= scale;
    p.coat *= scale;
    p.sheen *= scale;
    p.transmission *= scale;
    p.diffuse_transmission *= scale;
    return p;
}

// In eighths, which a render's low-discrepancy points hit exactly.
FUNCTION Probabilities constant_probabilities(Options o, Bsdf b, View view) {
    Probabilities p;
    p.coat = to_real(o.clearcoat) / 8.0;
    p.sheen = to_real(o.sheen) / 8.0;
    p.transmission = to_real(o.transmission) / 4.0;
    p.diffuse_transmission = to_real(o.transmission) / 8.0;
    p.diffuse = to_real(o.transmission != 0 ? 1 : 3) / 8.0;
    p.specular = 1.0 - p.coat - p.sheen - p.transmission - p.diffuse_transmission - p.diffuse;
    return p;
}

FUNCTION LobeSample bsdf_sample(Options o, Bsdf b, View view, Probabilities p, RandomSample u) {
    real reflection_end = p.coat + p.specular;
    real glossy_end = reflection_end + p.transmission;
    LobeSample s;
    if (o.clearcoat != 0) {
        s = coat_sample(o, b.coat, u.lobe < p.coat, b.specular, view.v, u);
    } else {
        s = microfacet_sample(o, b.specular, view.v, u);
    }
    s = select_sample(u.lobe < glossy_end, s, cosine_sample(o, view.v, u));
    if (o.sheen != 0) {
        s = select_sample(u.lobe > 1.0 - p.sheen, sheen_sample(o, view.v, u), s);
    }
    if (o.transmission != 0) {
        mask crosses = both(u.lobe >= reflection_end, u.lobe < glossy_end + p.diffuse_transmission);
        s = select_sample(crosses, thin_transmission_sample(s), s);
    }
    return s;
}

FUNCTION real bsdf_pdf(Options o, Bsdf b, Probabilities p, Geometry g) {
    real pdf =
        p.specular * microfacet_pdf(o, b.specular, g) + p.diffuse * cosine_pdf(g.reflected, g);
    if (o.transmission != 0) {
        pdf += p.transmission * thin_transmission_pdf(o, b.specular, g)
               + p.diffuse_transmission * cosine_pdf(g.transmitted, g);
    }
    if (o.clearcoat != 0) {
        pdf += p.coat * coat_pdf(o, b.coat, g);
    }
    if (o.sheen != 0) {
        pdf += p.sheen * sheen_pdf(g);
    }
    return pdf;
}
