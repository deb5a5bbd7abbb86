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

// A dielectric lobe's albedo, from estimated_weight. Only the fit knows of total reflection.
FUNCTION real estimated_albedo(Options o, real root_f0, real roughness, real weight, real fitted) {
    real f = mix(square(root_f0), min(8.0 * abs(root_f0), 1.0), weight);
    if (o.extreme_ior != 0) {
        f = select(root_f0 < 0.0, fitted, f);
    }
    return f * (0.95 - 0.5 * square(roughness));
}

// From estimates of the albedos. The fits would cost more than the rest of the pdf.
FUNCTION Probabilities bsdf_probabilities(Options o, Bsdf b, View view) {
    Base base = b.base;
    real weight = estimated_weight(base.lobe.roughness, min(abs_cos_theta(view.v), 1.0));
    real fresnel =
        estimated_albedo(o, base.root_f0, base.lobe.roughness, weight, view.base.fresnel);
    real metal_f0 = channel_sum(weighted_metal(base, base.metal_fresnel.f0));
    if (o.iridescence != 0) {
        fresnel += (1.0 - fresnel) * base.film.weight * mix(base.film.estimate, 0.9, weight);
        metal_f0 += (3.0 - metal_f0) * base.film.weight * base.film.estimate;
    }
    Probabilities p;
    p.coat = real(0.0);
    real reaching = view.under_fuzz;
    if (o.clearcoat != 0) {
        real cosine = min(abs_cos_theta(to_coat(o, b.coat.coat, view.v)), 1.0);
        real reflected =
            view.coat.weight
            * estimated_albedo(o, b.coat.root_f0, b.coat.lobe.roughness,
                               estimated_weight(b.coat.lobe.roughness, cosine), view.coat.fresnel);
        p.coat = 3.0 * reflected * reaching;
        reaching *= (1.0 - view.coat.weight) + (view.coat.weight - reflected) * b.coat.clearness;
    }
    real single = 1.0 - base.mean_loss;
    real entering = 1.0 - fresnel;
    // Never zero where the surface can be seen, because a black one needs some lobe too.
    p.specular = 1e-6 + channel_sum(base.tint) * fresnel * (base.opaque + base.wall)
                 + base.metal * single * mix(metal_f0, 3.0 * min(base.metal_gain, 1.0), weight);
    p.diffuse = entering * channel_sum(plus(base.substrate.single, base.substrate.lambert))
                + base.mean_loss * channel_sum(base.multiple.reflectance);
    p.transmission = real(0.0);
    p.diffuse_transmission = real(0.0);
    if (o.transmission != 0) {
        p.transmission = entering * single * base.wall * channel_sum(base.transmission_color);
        p.diffuse_transmission = entering * channel_sum(base.substrate.transmitted)
                                 + base.mean_loss * channel_sum(base.multiple.transmittance);
    }
    p.fuzz = channel_sum(b.fuzz_color) * view.fuzz.albedo;
    p.glass = real(0.0);
    if (refracts(o)) {
        // Its colour tints only what it transmits, which from inside may be nothing.
        p.glass = base.solid
                  * select(view.v.z < 0.0, 3.0, 0.6 + 0.8 * channel_sum(base.transmission_color));
        p.within_glass = view.solid.glass;
    }
    real sum = p.glass + p.specular + p.transmission + p.diffuse_transmission + p.diffuse;
    real scale = 1.0 / max(sum * reaching + p.coat + p.fuzz, TINY);
    p.coat *= scale;
    p.fuzz *= scale;
    scale *= reaching;
    p.specular *= scale;
    p.transmission *= scale;
    p.diffuse_transmission *= scale;
    p.diffuse *= scale;
    p.glass *= scale;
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
