// Environment light without noise. Include a file of models/ first.
//
// A lobe's light is its albedo times the prefiltered environment. That takes every lobe to be
// round, which lamps show up. So where it matters they light the true lobes, and only the rest of
// the environment is prefiltered.
#pragma once

#include "integrators/lamps.h"
#include "integrators/prefiltered.h"

// From 0 to 1: how far the lamps light the true lobes. It is 0 while their contrast, times each
// lobe's share of the albedo and its difference from a round lobe, is small. It hardly depends on
// the view, so that a material either needs the lamps or does not.
FUNCTION real need_for_lamps(Options o, Bsdf b, View view, Surface surface, Albedos a,
                             real contrast) {
    Options bare = o;
    bare.iridescence = 0;
    real head_on = channel_sum(facet_weight(bare, b, view, GLOSSY_SPECULAR, real(1.0)));
    real edge_on = channel_sum(facet_weight(bare, b, view, GLOSSY_SPECULAR, real(0.0)));
    real grazing = max(edge_on - head_on, 0.0) / 21.0; // the mean of Schlick's weight
    real entering = (3.001 - head_on) / max(3.001 - channel_sum(a.specular), 1e-3);
    real diffuse = channel_sum(a.diffuse) * entering;
    real glossy = head_on + channel_sum(a.transmission) * entering;
    real coat = 0.25 * to_real(o.clearcoat);
    real sheen = channel_sum(a.sheen);
    real stretch = o.anisotropy != 0 || o.iridescence != 0 ? real(1.6) : real(1.0);
    real error = stretch * glossy + 2.5 * grazing + 1.8 * (coat + sheen)
                 + (0.05 + 3.0 * surface.diffuse_roughness) * diffuse;
    return clamp01(5.0 * contrast * error / (glossy + grazing + coat + sheen + diffuse + TINY)
                   - 5.0);
}

// The share of the levels that start at `first_level`.
FUNCTION real share_of(int first_level, real need) { return first_level == 0 ? 1.0 - need : need; }

// Of one of the GLOSSY_ lobes.
FUNCTION real3 glossy_light(Options o, Bsdf b, View view, ShadingPoint at, Table table,
                            Lighting lighting, real need, int kind, real3 albedo) {
    if (!any(max_component(albedo) > 0.0)) {
        return grey(0.0);
    }
    Microfacet lobe = glossy_lobe(o, b, kind);
    int side = kind == GLOSSY_TRANSMISSION ? 1 : 0;
    real3 n = kind == GLOSSY_COAT ? at.coat_normal : at.frame.n;
    Frame frame = frame_around(n);
    real stretch = real(0.0);
    if (o.anisotropy != 0) {
        frame = frame_along(n, to_world(at.frame, lobe.axis));
        stretch = lobe.alpha_x - lobe.alpha_y;
    }
    // A mirror shows the lamps as they are in the image.
    need *= clamp01(lobe.alpha_x * (1.0 / LAMP_LEAF_ALPHA) - 1.0);
    real3 light = grey(0.0);
    for (int first = 0; first <= PREFILTERED_LEVELS; first += PREFILTERED_LEVELS) {
        real share = share_of(first, need);
        real stretched = select(stretch > 0.0, share, 0.0);
        if (o.anisotropy != 0 && any(stretched > 0.0)) {
            light = add_scaled(
                light, anisotropic_light(o, table, first, lighting.rotation, at, frame, lobe, side),
                stretched);
        }
        if (any(share > stretched)) {
            light = add_scaled(
                light, lobe_light(o, table, first, lighting.rotation, at, n, lobe.alpha_y, side),
                share - stretched);
        }
    }
    light = times(light, albedo);
    if (any(need > 0.0)) {
        LampSums sums = glossy_lamp_sums(
            o, table, lighting, gathering_frame(o, at, frame, lighting.rotation, side),
            local_view(frame, at.view), lobe.alpha_x, lobe.alpha_y, need);
        light = plus(light, with_fresnel(o, b, view, kind, sums));
    }
    return light;
}

// Of the other lobes on one side.
FUNCTION Scattering broad_light(Options o, Bsdf b, View view, ShadingPoint at, Table table,
                                Lighting lighting, real need, Albedos a, int side) {
    real3 outward = side == 1 ? bent(o, at, negate(at.frame.n)) : at.frame.n;
    real3 all_around = grey(0.0);
    real3 sheen = grey(0.0);
    for (int first = 0; first <= PREFILTERED_LEVELS; first += PREFILTERED_LEVELS) {
        real share = share_of(first, need);
        if (any(share > 0.0)) {
            real3 light = read_diffuse(table, first, to_environment(lighting.rotation, outward));
            all_around = add_scaled(all_around, light, share);
            if (o.sheen != 0 && side == 0) {
                sheen = add_scaled(sheen, sheen_light(table, first, lighting.rotation, at), share);
            }
        }
    }
    Scattering sum = scattering(grey(0.0), times(a.diffuse_transmission, all_around));
    if (side == 0) {
        sum = scattering(times(a.diffuse, all_around),
                         plus(times(a.multiple_scattering, all_around), times(a.sheen, sheen)));
    }
    if (any(need > 0.0)) {
        Scattering lamps = broad_lamp_light(o, b, view, at, table, lighting, side);
        sum.diffuse = add_scaled(sum.diffuse, lamps.diffuse, need);
        sum.specular = add_scaled(sum.specular, lamps.specular, need);
    }
    return sum;
}

FUNCTION Scattering environment_light(Options o, Bsdf b, View view, ShadingPoint at, Table table,
                                      Lighting lighting) {
    Albedos a = lobe_albedos(o, b, view);
    real need = need_for_lamps(o, b, view, at.surface, a, lighting.lamps.z);
    Scattering sum = broad_light(o, b, view, at, table, lighting, need, a, 0);
    real3 glossy = glossy_light(o, b, view, at, table, lighting, need, GLOSSY_SPECULAR, a.specular);
    if (o.transmission != 0) {
        real3 through =
            plus(total_scattering(broad_light(o, b, view, at, table, lighting, need, a, 1)),
                 glossy_light(o, b, view, at, table, lighting, need, GLOSSY_TRANSMISSION,
                              a.transmission));
        glossy = plus(glossy, times(through, at.attenuation));
    }
    if (o.clearcoat != 0) {
        glossy = plus(
            glossy, glossy_light(o, b, view, at, table, lighting, need, GLOSSY_COAT, grey(a.coat)));
    }
    return scattering(sum.diffuse, plus(sum.specular, glossy));
}
