// Samples a Material's lobes, each as often as its share of the scattered light.
#pragma once

// They add up to 1, and a sample's `lobe` number runs through them in this order.
STRUCT(Probabilities) {
    real coat;
    real specular;
    real transmission;
    real diffuse_transmission;
    real diffuse;
    real glass;
    real sheen;
    GlassView within_glass;
};

FUNCTION Probabilities bsdf_probabilities(Options o, Bsdf b, View view) {
    Albedos a = tabulated_albedos(o, seen_from(o, b, view.v), view);
    Probabilities p;
    // Never zero, because the estimate leaves out a film, and a black surface needs some lobe.
    p.specular = channel_sum(a.specular) + 1e-6;
    if (o.iridescence != 0) {
        p.specular += b.fresnel.film_weight * b.fresnel.film_peak;
    }
    p.diffuse = channel_sum(plus(a.diffuse, a.multiple_scattering));
    p.coat = 3.0 * a.coat;
    p.sheen = channel_sum(a.sheen);
    p.transmission = channel_sum(a.transmission);
    p.diffuse_transmission = channel_sum(a.diffuse_transmission);
    real sum = p.specular + p.diffuse + p.coat + p.sheen + p.transmission + p.diffuse_transmission;
    p.glass = real(0.0);
    if (o.two_sided != 0) {
        // Its colour tints only what it transmits, which from inside may be nothing.
        real kept =
            select(view.v.z < 0.0, 3.0, 0.5 + channel_sum(b.solid.glass.single.color) / 1.2);
        p.glass = glass_weight(b, view) * kept;
        p.within_glass = view.glass;
        sum += p.glass;
    }
    real scale = 1.0 / sum;
    p.glass *= scale;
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
    p.glass = real(0.0);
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
    if (o.two_sided != 0) {
        real glass_start = glossy_end + p.diffuse_transmission + p.diffuse;
        mask chosen = both(p.glass > 0.0, both(u.lobe >= glass_start, u.lobe <= 1.0 - p.sheen));
        u.lobe = (u.lobe - glass_start) / max(p.glass, TINY);
        s = select_sample(chosen, glass_sample(o, b.solid.glass, view.glass, u), s);
        s.l = select3(is_seen(b, view.v), s.l, grey(0.0));
    }
    return s;
}

FUNCTION real bsdf_pdf(Options o, Bsdf b, Probabilities p, Geometry g) {
    g = where_seen(o, b, g);
    real pdf =
        p.specular * microfacet_pdf(o, b.specular, g) + p.diffuse * cosine_pdf(g.reflected, g);
    if (o.transmission != 0) {
        pdf += p.transmission * thin_transmission_pdf(o, b.specular, g)
               + p.diffuse_transmission * cosine_pdf(g.transmitted, g);
    }
    if (o.two_sided != 0) {
        pdf += p.glass * glass_pdf(o, b.solid.glass, p.within_glass, g);
    }
    if (o.clearcoat != 0) {
        pdf += p.coat * coat_pdf(o, b.coat, g);
    }
    if (o.sheen != 0) {
        pdf += p.sheen * sheen_pdf(g);
    }
    return pdf;
}
