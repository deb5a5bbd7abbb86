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

// From estimates of the albedos. The fits would cost more than the rest of the pdf.
FUNCTION Probabilities bsdf_probabilities(Options o, Bsdf b, View view) {
    b = seen_from(o, b, view.v);
    real cosine = min(abs_cos_theta(view.v), 1.0);
    real weight = estimated_weight(b.specular.roughness, cosine);
    real single = 1.0 - b.mean.energy_loss;
    real f0 = channel_sum(b.fresnel.f0) * single;
    real entering = max((1.0 - b.diffuse.f0) - (b.diffuse.f90 - b.diffuse.f0) * weight, 0.0);
    Probabilities p;
    // Never zero, because a black surface needs some lobe.
    p.specular = (f0 + 1e-6) + (3.0 * b.fresnel.f90 * single - f0) * weight;
    if (o.iridescence != 0) {
        p.specular += b.fresnel.film_weight * b.fresnel.film_peak;
    }
    // glTF dims the diffuse base by the Fresnel term at v.h, which is seldom grazing.
    real diffused = entering;
    if (o.layering == LAYERING_GLTF) {
        diffused = max(1.0 - b.diffuse.f0, 0.0);
    }
    p.diffuse = channel_sum(b.diffuse.color) * diffused;
    p.transmission = real(0.0);
    p.diffuse_transmission = real(0.0);
    if (o.layering == LAYERING_BALANCED) {
        p.diffuse += channel_sum(b.multiple.reflectance) * b.mean.energy_loss;
    }
    real sum = p.specular + p.diffuse;
    if (o.transmission != 0) {
        p.transmission = channel_sum(b.transmission_color) * single * entering;
        if (o.layering == LAYERING_BALANCED) {
            p.diffuse_transmission = channel_sum(b.multiple.transmittance) * b.mean.energy_loss;
        }
        if (o.diffuse_transmission != 0) {
            p.diffuse_transmission += channel_sum(b.diffuse_transmission_color) * diffused;
        }
        sum += p.transmission + p.diffuse_transmission;
    }
    p.glass = real(0.0);
    real base = real(1.0);
    if (o.two_sided != 0) {
        // Its colour tints only what it transmits, which from inside may be nothing.
        real kept =
            select(view.v.z < 0.0, 3.0, 0.5 + channel_sum(b.solid.glass.single.color) / 1.2);
        base = 1.0 - b.solid.weight;
        p.glass = b.solid.weight * kept;
        p.within_glass = view.glass;
        sum = sum * base + p.glass;
    }
    real reaching = real(1.0);
    p.sheen = real(0.0);
    if (o.sheen != 0) {
        real albedo = sheen_albedo_estimate(b.sheen, cosine);
        reaching = 1.0 - max_component(b.sheen_color) * albedo;
        p.sheen = channel_sum(b.sheen_color) * albedo;
        sum = sum * reaching + p.sheen;
    }
    p.coat = real(0.0);
    real under_coat = real(1.0);
    if (o.clearcoat != 0) {
        real albedo = b.coat.weight * (COAT_F0 + 0.9 * estimated_weight(b.coat.roughness, cosine));
        under_coat = 1.0 - albedo;
        p.coat = 3.0 * albedo;
        sum = sum * under_coat + p.coat;
    }
    real scale = 1.0 / sum;
    p.coat *= scale;
    scale *= under_coat;
    p.sheen *= scale;
    scale *= reaching;
    p.glass *= scale;
    scale *= base;
    p.specular *= scale;
    p.diffuse *= scale;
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
