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

// An isotropic lobe that masks about as much.
FUNCTION real glass_roughness(Options o, Microfacet m) {
    if (o.anisotropy != 0) {
        real alpha = sqrt(0.5 * (square(m.alpha_x) + square(m.alpha_y)));
        return select(m.alpha_x > m.alpha_y, min(sqrt(alpha), 1.0), m.roughness);
    } else {
        return m.roughness;
    }
}

// The loss is linear in the reflectance, so three cases span it: the table's two, and a mirror,
// which loses `mirror`. The table is isotropic, and is scaled as anisotropy scales that loss.
FUNCTION real3 glass_loss(Options o, Dielectric d, mask in_denser, real column, Dfg mirror,
                          Dfg isotropic) {
    real plane = glass_plane(media_of(d.ior.y, real(1.0)).ratio, in_denser);
    GlassLoss loss = glass_entry(o, plane, glass_roughness(o, d.facets), column);
    GlassFresnel f = d.fresnel;
    real3 sum = add_scaled(scaled(f.transmitted_1, loss.clear),
                           minus(f.transmitted_0, f.transmitted_1), loss.on_curve);
    if (o.anisotropy != 0) {
        sum = scaled(sum, (mirror.energy_loss + 1e-3) / (isotropic.energy_loss + 1e-3));
    }
    return max3(add_scaled(sum, complement(f.transmitted_0), mirror.energy_loss), grey(0.0));
}

FUNCTION real3 glass_loss_toward(Options o, Dielectric d, mask in_denser, real3 direction) {
    real cosine = min(abs_cos_theta(direction), 1.0);
    return glass_loss(o, d, in_denser, table_column(GLASS_SIZE, cosine),
                      microfacet_albedo(o, d.facets, direction),
                      ggx_dfg(o, glass_roughness(o, d.facets), cosine));
}

FUNCTION real3 glass_mean_loss(Options o, Dielectric d, mask in_denser) {
    real3 loss =
        glass_loss(o, d, in_denser, to_real(GLASS_SIZE), microfacet_mean_albedo(o, d.facets),
                   ggx_mean_dfg(o, glass_roughness(o, d.facets)));
    return max3(loss, grey(1e-9));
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
// then fixes how much leaves the denser one.
FUNCTION Glass glass_prepare(Options o, Microfacet m, real3 ior, real3 color, GlassFresnel f) {
    Glass glass;
    glass.single = dielectric_prepare(m, ior, color, f);
    real3 thinner = grey(1.0);
    real3 denser = grey(1.0);
    if (o.single_scattering == 0) {
        thinner = glass_mean_loss(o, glass.single, MASK_FALSE);
        denser = glass_mean_loss(o, glass.single, ior.y > 0.0);
    }
    real3 ratio = max3(ior, over(grey(1.0), ior));
    real mean = mean_fresnel_curve(o, ratio.y);
    real3 entering = mix3(f.transmitted_0, f.transmitted_1, mean);
    real3 capacity = times(times(ratio, ratio), denser);
    real3 crossing = min3(times(entering, thinner), capacity);
    real3 inward = over(crossing, thinner);
    real3 outward = over(crossing, capacity);
    real3 turned_back = max3(minus(entering, inward), grey(0.0));
    glass.thinner.reflected = plus(mix3(f.reflected_0, f.reflected_1, mean), turned_back);
    glass.thinner.transmitted = times(inward, color);
    glass.thinner.normalization = over(grey(INV_PI), thinner);
    glass.denser.reflected = max3(complement(outward), grey(0.0));
    glass.denser.transmitted = times(outward, color);
    glass.denser.normalization = over(grey(INV_PI), denser);
    return glass;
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

FUNCTION GlassView glass_view(Options o, Glass glass, real3 v) {
    mask in_denser = is_in_denser(glass, v.z);
    real3 loss = grey(0.0);
    if (o.single_scattering == 0) {
        loss = glass_loss_toward(o, glass.single, in_denser, v);
    }
    GlassView view;
    view.v = v;
    view.reflected =
        times(loss, select3(in_denser, glass.denser.reflected, glass.thinner.reflected));
    view.transmitted =
        times(loss, select3(in_denser, glass.denser.transmitted, glass.thinner.transmitted));
    return view;
}

FUNCTION real3 glass_multiple_eval(Options o, Glass glass, GlassView view, Geometry g) {
    if (o.single_scattering != 0) {
        return grey(0.0);
    } else {
        mask in_denser = is_in_denser(glass, g.l.z);
        real3 light =
            times(glass_loss_toward(o, glass.single, in_denser, g.l),
                  select3(in_denser, glass.denser.normalization, glass.thinner.normalization));
        real3 f = times(select3(g.reflected, view.reflected, view.transmitted), light);
        return select3(is_lit(o, g), f, grey(0.0));
    }
}

FUNCTION real3 glass_eval(Options o, Glass glass, GlassView view, Geometry g) {
    return plus(dielectric_eval(o, glass.single, g), glass_multiple_eval(o, glass, view, g));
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
