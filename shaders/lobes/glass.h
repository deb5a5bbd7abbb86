// A rough dielectric that loses no energy from either side: lobes/dielectric.h, and a wide lobe on
// each side for the light that scatters more than once. Kulla and Conty 2017, "Revisiting
// Physically Based Shading at Imageworks". With n the index on a direction's side,
// f(v, l) / n(l)^2 = f(l, v) / n(v)^2. The `single_scattering` option leaves the wide lobes out.
#pragma once

#include "lobes/dielectric.h"
#include "terms/glass_table.h"

// The multiple scattering in one of the two media.
STRUCT(GlassSide) {
    real3 reflected; // these two share out what an eye on this side misses
    real3 transmitted;
    real3 normalization; // for light on this side
};

STRUCT(Glass) {
    Dielectric single;
    GlassSide thinner;
    GlassSide denser;
};

// The loss is linear in the reflectance, so three cases span it: the table's two, and a mirror,
// which loses `mirror`. `cosine` and `excess` are as in terms/glass_table.h.
FUNCTION real3 glass_loss(Options o, Dielectric d, mask in_denser, real cosine, real3 excess,
                          real mirror) {
    Microfacet m = d.facets;
    real ratio = media_of(d.ior.y, real(1.0)).ratio;
    real plane = isotropic_plane(ratio, in_denser);
    real alpha = m.alpha_y;
    if (o.anisotropy != 0) {
        alpha = sqrt(0.5 * (square(m.alpha_x) + square(m.alpha_y)));
    }
    GlassLoss loss = isotropic_loss(o, plane, min(alpha, 1.0), cosine);
    if (o.anisotropy != 0) {
        loss.value = plus(loss.value, excess);
    }
    real3 clear = grey(loss.value.x);
    real3 on_curve = grey(loss.value.y);
    if (o.dispersion != 0) {
        real red = isotropic_plane(media_of(d.ior.x, real(1.0)).ratio, in_denser);
        real blue = isotropic_plane(media_of(d.ior.z, real(1.0)).ratio, in_denser);
        clear = add_scaled(clear, real3(red - plane, 0.0, blue - plane), loss.slope.x);
        on_curve = add_scaled(on_curve, real3(red - plane, 0.0, blue - plane), loss.slope.y);
    }
    GlassFresnel f = d.fresnel;
    real3 sum = plus(times(f.transmitted_1, clear),
                     times(minus(f.transmitted_0, f.transmitted_1), on_curve));
    sum = add_scaled(sum, complement(f.transmitted_0), mirror);
    return min3(max3(sum, grey(0.0)), grey(0.9));
}

FUNCTION real3 glass_excess(Options o, Dielectric d, mask in_denser, real cosine, real along) {
    if (o.anisotropy != 0) {
        return anisotropic_excess(o, media_of(d.ior.y, real(1.0)).ratio, in_denser,
                                  d.facets.alpha_x, d.facets.alpha_y, cosine, along);
    } else {
        return grey(0.0);
    }
}

FUNCTION real3 glass_loss_toward(Options o, Dielectric d, mask in_denser, real3 direction,
                                 Dfg mirror) {
    real3 turned = to_axis(d.facets.axis, direction);
    real along = square(turned.x) / max(square(turned.x) + square(turned.y), TINY);
    real cosine = abs_cos_theta(direction);
    return glass_loss(o, d, in_denser, cosine, glass_excess(o, d, in_denser, cosine, along),
                      mirror.energy_loss);
}

FUNCTION real3 glass_mean_loss(Options o, Dielectric d, mask in_denser) {
    return glass_loss(o, d, in_denser, real(-1.0),
                      glass_excess(o, d, in_denser, real(-1.0), real(1.0)),
                      microfacet_mean_albedo(o, d.facets).energy_loss);
}

// Of the curve, over a cosine lobe in the thinner medium. The exact one's is Kulla and Conty's fit.
FUNCTION real mean_fresnel_curve(Options o, real ratio) {
    if (o.fresnel == FRESNEL_EXACT) {
        return (ratio - 1.0) / (4.08567 + 1.00071 * ratio);
    } else {
        return real(1.0 / 21.0);
    }
}

// What is missing in the thinner medium is split as the mean Fresnel term splits light. Reciprocity
// then fixes how much leaves the denser one. `thinner` and `denser` are the mean losses.
FUNCTION Glass glass_with_losses(Options o, Dielectric d, real3 thinner, real3 denser) {
    thinner = max3(thinner, grey(1e-6));
    denser = max3(denser, grey(1e-6));
    GlassFresnel f = d.fresnel;
    Glass glass;
    glass.single = d;
    real3 ratio = max3(d.ior, over(grey(1.0), d.ior));
    real mean = mean_fresnel_curve(o, ratio.y);
    real3 entering = mix3(f.transmitted_0, f.transmitted_1, mean);
    real3 capacity = times(times(ratio, ratio), denser);
    real3 crossing = min3(times(entering, thinner), capacity);
    real3 inward = over(crossing, thinner);
    real3 outward = over(crossing, capacity);
    real3 turned_back = max3(minus(entering, inward), grey(0.0));
    glass.thinner.reflected = plus(mix3(f.reflected_0, f.reflected_1, mean), turned_back);
    glass.thinner.transmitted = times(inward, d.color);
    glass.thinner.normalization = over(grey(INV_PI), thinner);
    glass.denser.reflected = max3(complement(outward), grey(0.0));
    glass.denser.transmitted = times(outward, d.color);
    glass.denser.normalization = over(grey(INV_PI), denser);
    return glass;
}

FUNCTION Glass glass_prepare(Options o, Microfacet m, real3 ior, real3 color, GlassFresnel f) {
    Dielectric d = dielectric_prepare(m, ior, color, f);
    real3 thinner = grey(1.0);
    real3 denser = grey(1.0);
    if (o.single_scattering == 0) {
        thinner = glass_mean_loss(o, d, MASK_FALSE);
        denser = glass_mean_loss(o, d, ior.y > 0.0);
    }
    return glass_with_losses(o, d, thinner, denser);
}

FUNCTION mask is_in_denser(Glass glass, real cosine) {
    return (glass.single.ior.y - 1.0) * cosine < 0.0;
}

// The albedos of the two wide lobes.
STRUCT(GlassView) {
    real3 v;
    real3 reflected;
    real3 transmitted;
};

// `dfg` is the microfacets' albedo toward the view.
FUNCTION GlassView glass_view(Options o, Glass glass, real3 v, Dfg dfg) {
    mask in_denser = is_in_denser(glass, v.z);
    real3 loss = grey(0.0);
    if (o.single_scattering == 0) {
        loss = glass_loss_toward(o, glass.single, in_denser, v, dfg);
    }
    GlassView view;
    view.v = v;
    view.reflected =
        times(loss, select3(in_denser, glass.denser.reflected, glass.thinner.reflected));
    view.transmitted =
        times(loss, select3(in_denser, glass.denser.transmitted, glass.thinner.transmitted));
    return view;
}

// f of the wide lobes, from the loss toward the light.
FUNCTION real3 restored_light(Options o, Glass glass, GlassView view, Geometry g, real3 loss) {
    real3 light = times(loss, select3(is_in_denser(glass, g.l.z), glass.denser.normalization,
                                      glass.thinner.normalization));
    real3 f = times(select3(g.reflected, view.reflected, view.transmitted), light);
    return select3(is_lit(o, g), f, grey(0.0));
}

FUNCTION real3 glass_multiple_eval(Options o, Glass glass, GlassView view, Geometry g) {
    if (o.single_scattering != 0) {
        return grey(0.0);
    } else {
        real3 loss = glass_loss_toward(o, glass.single, is_in_denser(glass, g.l.z), g.l,
                                       microfacet_albedo(o, glass.single.facets, g.l));
        return restored_light(o, glass, view, g, loss);
    }
}

// `u.lobe` is spread over [0, 1).
FUNCTION LobeSample glass_sample(Options o, Glass glass, GlassView view, RandomSample u) {
    real crossing = channel_sum(view.transmitted) / 3.0;
    real wide = crossing + channel_sum(view.reflected) / 3.0;
    LobeSample s = cosine_sample(o, view.v, u);
    LobeSample through = s;
    through.l = flip_z(s.l);
    through.eta = media_of(glass.single.ior.y, view.v.z).eta;
    through.kind += LOBE_TRANSMISSION;
    s = select_sample(u.lobe < crossing, through, s);
    mask is_wide = u.lobe < wide;
    u.lobe = clamp((u.lobe - wide) / (1.0 - wide), 0.0, 0.9999999);
    return select_sample(is_wide, s, dielectric_sample(o, glass.single, view.v, u));
}

FUNCTION real glass_pdf(Options o, Glass glass, GlassView view, Geometry g) {
    real reflected = channel_sum(view.reflected) / 3.0;
    real crossing = channel_sum(view.transmitted) / 3.0;
    return (1.0 - reflected - crossing) * dielectric_pdf(o, glass.single, g)
           + reflected * cosine_pdf(g.reflected, g) + crossing * cosine_pdf(g.transmitted, g);
}
