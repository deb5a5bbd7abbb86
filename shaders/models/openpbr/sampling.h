// Samples OpenPBR's lobes, each as often as its share of the scattered light.
#pragma once

// They add up to 1, and a sample's `lobe` number runs through them in this order.
STRUCT(Probabilities) {
    real coat;
    real specular;
    real transmission;
    real diffuse_transmission;
    real diffuse;
    real glass;
    real fuzz;
    GlassView within_glass;
    FuzzView within_fuzz;
};

FUNCTION Probabilities bsdf_probabilities(Options o, Bsdf b, View view) {
    Albedos a = lobe_albedos(o, b, view);
    Probabilities p;
    p.coat = 3.0 * a.coat;
    // Never zero where the surface can be seen, because a black one needs some lobe too.
    p.specular = channel_sum(a.specular) + select(view.under_fuzz > 0.0, 1e-6, 0.0);
    if (o.iridescence != 0) {
        // The estimate takes a film at one angle, at which it may happen to reflect nothing.
        p.specular += 0.05 * b.base.film.weight * (1.0 - b.base.solid) * view.under_fuzz;
    }
    p.transmission = channel_sum(a.transmission);
    p.diffuse_transmission = channel_sum(a.diffuse_transmission);
    p.diffuse = channel_sum(plus(a.diffuse, a.multiple_scattering));
    p.fuzz = channel_sum(a.sheen);
    p.glass = real(0.0);
    if (refracts(o)) {
        // Its colour tints only what it transmits, which from inside may be nothing.
        real kept =
            select(view.v.z < 0.0, 1.0, 0.2 + channel_sum(b.base.transmission_color) / 3.75);
        p.glass =
            b.base.solid * kept * (channel_sum(base_visibility(o, b, view, real(0.0))) + 1e-6);
        p.within_glass = view.solid.glass;
    }
    real sum = p.glass + p.coat + p.specular + p.transmission + p.diffuse_transmission + p.diffuse
               + p.fuzz;
    real scale = 1.0 / max(sum, TINY);
    p.coat *= scale;
    p.specular *= scale;
    p.transmission *= scale;
    p.diffuse_transmission *= scale;
    p.diffuse *= scale;
    p.glass *= scale;
    p.fuzz *= scale;
    p.within_fuzz = view.fuzz;
    return p;
}

// In eighths, which a render's low-discrepancy points hit exactly.
FUNCTION Probabilities constant_probabilities(Options o, Bsdf b, View view) {
    Probabilities p;
    p.coat = to_real(o.clearcoat) / 8.0;
    p.transmission = to_real(o.transmission) / 4.0;
    p.diffuse_transmission = to_real(o.transmission) / 8.0;
    p.diffuse = to_real(o.transmission != 0 ? 1 : 3) / 8.0;
    p.glass = real(0.0);
    p.fuzz = to_real(o.sheen) / 8.0;
    p.specular = 1.0 - p.coat - p.transmission - p.diffuse_transmission - p.diffuse - p.fuzz;
    p.within_fuzz = view.fuzz;
    return p;
}

FUNCTION LobeSample bsdf_sample(Options o, Bsdf b, View view, Probabilities p, RandomSample u) {
    real reflection_end = p.coat + p.specular;
    real glossy_end = reflection_end + p.transmission;
    LobeSample s;
    if (o.clearcoat != 0) {
        s = coating_sample(o, b.coat, u.lobe < p.coat, b.base.lobe, view.v, u);
    } else {
        s = microfacet_sample(o, b.base.lobe, view.v, u);
    }
    s = select_sample(u.lobe < glossy_end, s, cosine_sample(o, view.v, u));
    if (o.sheen != 0) {
        s = select_sample(u.lobe > 1.0 - p.fuzz, fuzz_sample(o, view.fuzz, view.v, u), s);
    }
    if (o.transmission != 0) {
        mask crosses = both(u.lobe >= reflection_end, u.lobe < glossy_end + p.diffuse_transmission);
        s = select_sample(crosses, thin_transmission_sample(s), s);
    }
    if (refracts(o)) {
        real start = glossy_end + p.diffuse_transmission + p.diffuse;
        mask chosen = both(p.glass > 0.0, both(u.lobe >= start, u.lobe <= 1.0 - p.fuzz));
        u.lobe = (u.lobe - start) / max(p.glass, TINY);
        s = select_sample(
            chosen, glass_sample(o, sampled_glass(o, b.solid, b.base), view.solid.glass, u), s);
    }
    if (o.two_sided != 0) {
        s.l = select3(p.specular + p.fuzz > 0.0, s.l, grey(0.0));
    }
    return s;
}

FUNCTION real bsdf_pdf(Options o, Bsdf b, Probabilities p, Geometry g) {
    real pdf =
        p.specular * microfacet_pdf(o, b.base.lobe, g) + p.diffuse * cosine_pdf(g.reflected, g);
    if (o.transmission != 0) {
        pdf += p.transmission * thin_transmission_pdf(o, b.base.lobe, g)
               + p.diffuse_transmission * cosine_pdf(g.transmitted, g);
    }
    if (refracts(o)) {
        pdf += p.glass * glass_pdf(o, sampled_glass(o, b.solid, b.base), p.within_glass, g);
    }
    if (o.clearcoat != 0) {
        pdf += p.coat * coating_pdf(o, b.coat, g);
    }
    if (o.sheen != 0) {
        pdf += p.fuzz * fuzz_pdf(p.within_fuzz, g);
    }
    return pdf;
}
