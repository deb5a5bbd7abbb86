// Environment light without noise. Include a file of models/ first.
//
// A lobe's light is its albedo times the prefiltered environment. That takes every lobe to be
// round, which lamps show up. So where it matters they light the true lobe, and only the rest of
// the environment is prefiltered.
#pragma once

#include "integrators/lamps.h"
#include "integrators/prefiltered.h"
#include "integrators/shading_point.h"
#include "records.h"

// From 0 to 1: how far the lamps light each true lobe.
STRUCT(LampShares) {
    real specular;
    real transmission;
    real coat;
    real broad;
};

FUNCTION real lamp_share(real error, real urgency) { return urgency * clamp01(10.0 * error - 2.0); }

// A lobe's weight head on and at grazing, without any film and with the channels added.
FUNCTION real3 fresnel_ends(Options o, Bsdf b, View view, int kind) {
    o.iridescence = 0;
    return real3(channel_sum(facet_weight(o, b, view, kind, real(1.0))),
                 channel_sum(facet_weight(o, b, view, kind, real(MIN_COSINE))), 0.0);
}

// The lamps' share of the light from around a direction.
FUNCTION real lamp_fraction(Table table, real3 d) {
    int level = 6;
    real whole = channel_sum(read_one_level(table, level, d));
    return clamp01(
        1.0 - channel_sum(read_one_level(table, PREFILTERED_LEVELS + level, d)) / max(whole, TINY));
}

// Prefiltering errs by about the environment's `harshness`, times a lobe's share of the albedo,
// times a factor for its shape, which is 1 for a plain metal. Errors here are in units of what is
// allowed. They hardly depend on the normal, so that a material either needs the lamps or does not.
FUNCTION LampShares lamp_shares(Options o, Bsdf b, View view, ShadingPoint at, Table table,
                                Lighting lighting, Albedos a) {
    real harshness = lighting.lamps.z;
    real3 ends = fresnel_ends(o, b, view, GLOSSY_SPECULAR);
    real head_on = ends.x;
    real edge_on = ends.y;
    if (o.iridescence != 0) {
        // A film reflects even on a base that does not.
        head_on = max(head_on, 0.3);
        edge_on = max(edge_on, 3.0);
    }
    real grazing = max(edge_on - head_on, 0.0) * (1.0 / 21.0); // the mean of Schlick's weight
    real unreflected = (3.001 - head_on) / max(3.001 - channel_sum(a.specular), 1e-3);
    real diffuse = channel_sum(a.diffuse) * unreflected;
    real through = channel_sum(a.transmission) * unreflected;
    real coat = 0.25 * to_real(o.clearcoat);
    real sheen = channel_sum(a.sheen);
    real translucent = channel_sum(a.diffuse_transmission);
    real scale =
        harshness / (head_on + grazing + diffuse + through + translucent + coat + sheen + TINY);

    Microfacet lobe = specular_lobe(o, b);
    real shape = real(1.0);
    if (o.anisotropy != 0) {
        shape = min(0.95 + 0.2 * lobe.alpha_x / lobe.alpha_y, 2.1);
    }
    LampShares s;
    s.specular = scale * (max(shape, 1.0 + 0.6 * to_real(o.iridescence)) * head_on + 1.9 * grazing);
    s.transmission = real(0.0);
    if (o.transmission != 0 && any(harshness > 0.0)) {
        // The whole surface shows much the same part of the environment.
        real behind = lamp_fraction(table, to_environment(lighting.rotation, negate(at.view)));
        s.transmission = scale * shape * (0.6 + 1.8 * behind) * through;
    }
    s.coat = scale * 1.45 * coat;
    s.broad = scale
              * ((1.7 + 8.0 * max(0.4 - at.surface.sheen_roughness, 0.0)) * sheen
                 + (0.02 * edge_on + 1.2 * at.surface.diffuse_roughness) * diffuse
                 + 0.1 * channel_sum(a.multiple_scattering) + 0.8 * translucent);
    real error2 = square(s.specular + s.coat) + square(s.broad) + square(s.transmission);
    real urgency = clamp01(8.0 * error2 - 8.0);
    s.specular = lamp_share(s.specular, urgency);
    s.transmission = lamp_share(s.transmission, urgency);
    s.coat = lamp_share(s.coat, urgency);
    s.broad = lamp_share(s.broad, urgency);
    return s;
}

// The levels of the whole environment and of its rest share what the lamps leave. These two give
// the first that has any weight, and the weight of either.
FUNCTION int first_levels(real share) { return any(share < 1.0) ? 0 : PREFILTERED_LEVELS; }
FUNCTION real weight_of_levels(int first, real share) { return first == 0 ? 1.0 - share : share; }

// Into the environment's space. Side 1 is through the surface, where a lobe is the mirror image of
// a reflection.
FUNCTION real3 toward_side(Options o, ShadingPoint at, Lighting lighting, real3 d, int side) {
    if (side == 1) {
        d = bent(o, at, reflect(d, at.frame.n));
    }
    return to_environment(lighting.rotation, d);
}

FUNCTION Frame frame_toward_side(Options o, ShadingPoint at, Lighting lighting, Frame frame,
                                 int side) {
    frame.t = toward_side(o, at, lighting, frame.t, side);
    frame.b = toward_side(o, at, lighting, frame.b, side);
    frame.n = toward_side(o, at, lighting, frame.n, side);
    return frame;
}

// Of one of the GLOSSY_ lobes.
FUNCTION real3 glossy_light(Options o, Bsdf b, View view, ShadingPoint at, Table table,
                            Lighting lighting, int kind, real3 albedo, real share) {
    if (!any(max_component(albedo) > 0.0)) {
        return grey(0.0);
    }
    Microfacet lobe = glossy_lobe(o, b, kind);
    int side = kind == GLOSSY_TRANSMISSION ? 1 : 0;
    real3 n = toward_side(o, at, lighting, kind == GLOSSY_COAT ? at.coat_normal : at.frame.n, side);
    real3 v = toward_side(o, at, lighting, at.view, side);
    Frame frame = frame_around(n);
    real stretch = real(0.0);
    if (o.anisotropy != 0) {
        frame = frame_along(n, toward_side(o, at, lighting, to_world(at.frame, lobe.axis), side));
        stretch = lobe.alpha_x - lobe.alpha_y;
    }
    // A mirror shows the lamps as they are in the image.
    share *= clamp01(lobe.alpha_x * (1.0 / LAMP_LEAF_ALPHA) - 1.0);
    real3 ends = fresnel_ends(o, b, view, kind);
    real rise = (ends.y - ends.x) / max(ends.x, 0.03 * ends.y + TINY);
    real3 light = grey(0.0);
    int first = first_levels(share);
    do {
        real weight = weight_of_levels(first, share);
        real stretched = select(stretch > 0.0, weight, 0.0);
        if (o.anisotropy != 0 && any(stretched > 0.0)) {
            light = add_scaled(
                light,
                anisotropic_light(table, first, n, frame.t, v, lobe.alpha_x, lobe.alpha_y, rise),
                stretched);
        }
        if (any(weight > stretched)) {
            light = add_scaled(light, isotropic_light(table, first, n, v, lobe.alpha_y, rise),
                               weight - stretched);
        }
        first += PREFILTERED_LEVELS;
    } while (first == PREFILTERED_LEVELS && any(share > 0.0));
    light = times(light, albedo);
    if (any(share > 0.0)) {
        // KHR_materials_transmission has separable masking.
        int masking =
            side == 1 && o.layering == LAYERING_GLTF ? MASKING_SMITH_SEPARABLE : o.masking;
        LampSums sums = glossy_lamp_sums(table, lighting.lamps, masking, frame,
                                         local_view(frame, v), lobe.alpha_x, lobe.alpha_y, share);
        light = plus(light, with_fresnel(o, b, view, kind, sums));
    }
    return light;
}

// Of the other lobes on one side.
FUNCTION Scattering broad_light(Options o, Bsdf b, View view, ShadingPoint at, Table table,
                                Lighting lighting, int side, Albedos a, real share) {
    Frame frame = frame_toward_side(o, at, lighting, at.frame, side);
    real3 v = to_environment(lighting.rotation, at.view);
    real3 middle = frame.n;
    if (o.diffuse != 0 && side == 0) {
        middle = diffuse_direction(frame.n, v, at.surface.diffuse_roughness);
    }
    real3 all_around = grey(0.0);
    real3 sheen = grey(0.0);
    int first = first_levels(share);
    do {
        real weight = weight_of_levels(first, share);
        all_around = add_scaled(all_around, read_diffuse(table, first, middle), weight);
        if (o.sheen != 0 && side == 0) {
            sheen = add_scaled(sheen,
                               sheen_light(table, first, frame.n, v, at.surface.sheen_roughness,
                                           at.surface.is_fuzz),
                               weight);
        }
        first += PREFILTERED_LEVELS;
    } while (first == PREFILTERED_LEVELS && any(share > 0.0));
    Scattering sum = scattering(grey(0.0), times(a.diffuse_transmission, all_around));
    if (side == 0) {
        sum = scattering(times(a.diffuse, all_around),
                         plus(times(a.multiple_scattering, all_around), times(a.sheen, sheen)));
    }
    if (any(share > 0.0)) {
        // A smooth sheen keeps close to the horizon.
        real opening = to_real(o.sheen) * clamp01(4.0 - 10.0 * at.surface.sheen_roughness);
        Scattering lamps = broad_lamp_light(o, b, view, table, lighting.lamps, frame,
                                            local_view(at.frame, at.view), side, opening);
        sum.diffuse = add_scaled(sum.diffuse, lamps.diffuse, share);
        sum.specular = add_scaled(sum.specular, lamps.specular, share);
    }
    return sum;
}

FUNCTION Scattering environment_light(Options o, Bsdf b, View view, ShadingPoint at, Table table,
                                      Lighting lighting) {
    Albedos a = lobe_albedos(o, b, view);
    LampShares s = lamp_shares(o, b, view, at, table, lighting, a);
    Scattering sum = broad_light(o, b, view, at, table, lighting, 0, a, s.broad);
    real3 glossy =
        glossy_light(o, b, view, at, table, lighting, GLOSSY_SPECULAR, a.specular, s.specular);
    if (o.transmission != 0) {
        real3 through =
            plus(total_scattering(broad_light(o, b, view, at, table, lighting, 1, a, s.broad)),
                 glossy_light(o, b, view, at, table, lighting, GLOSSY_TRANSMISSION, a.transmission,
                              s.transmission));
        glossy = plus(glossy, times(through, at.attenuation));
    }
    if (o.clearcoat != 0) {
        glossy = plus(glossy, glossy_light(o, b, view, at, table, lighting, GLOSSY_COAT,
                                           grey(a.coat), s.coat));
    }
    return scattering(sum.diffuse, plus(sum.specular, glossy));
}
