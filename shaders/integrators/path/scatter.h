// A material's part in a path. Include a file of models/ first, and then its interior.
#pragma once

#include "integrators/path/query.h"
#include "integrators/shading_point.h"

// With dispersion a path goes on in one channel, and the model sees a single index.
FUNCTION Parameters along_path(Options o, Parameters p, Query q) {
    if (o.dispersion != 0) {
        p = in_channel(p, min3(q.channel, grey(1.0)));
    }
    return p;
}

FUNCTION Options undispersed(Options o) {
    o.dispersion = 0;
    return o;
}

// A solid's normal points out of it, wherever the ray comes from.
FUNCTION ShadingPoint seen_from_inside(ShadingPoint at, mask is_inside) {
    real side = select(is_inside, -1.0, 1.0);
    at.frame.t = scaled(at.frame.t, side);
    at.frame.b = scaled(at.frame.b, side);
    at.frame.n = scaled(at.frame.n, side);
    at.coat_normal = scaled(at.coat_normal, side);
    return at;
}

// A sample of the diffuse lobe goes beneath the surface instead, as often as its share says.
FUNCTION Answer with_subsurface(Answer a, Interior interior, real3 diffuse, real u) {
    real3 beneath = times(diffuse, interior.subsurface_share);
    real chance = min(channel_sum(beneath) / max(channel_sum(a.weight), TINY), 1.0);
    a.dives = u < chance;
    a.weight =
        select3(a.dives, scaled(times(diffuse, interior.subsurface_gain), 1.0 / max(chance, TINY)),
                scaled(minus(a.weight, beneath), 1.0 / max(1.0 - chance, TINY)));
    a.direction = select3(a.dives, reflect(a.direction, a.normal), a.direction);
    a.medium = select_medium(a.dives, interior.subsurface, a.medium);
    a.ior = select(a.dives, 1.0, a.ior);
    return a;
}

// `p` is `along_path`, and `b` is prepared from it with `undispersed` options.
FUNCTION Answer scatter(Options dispersed, Settings settings, Parameters p, Bsdf b,
                        SurfacePoint hit, Query q) {
    Options o = undispersed(dispersed);
    ShadingPoint at = shading_point(o, settings.material, p, hit);
    Interior interior = interior_of(o, p, at.surface);
    Answer a = plain_answer(at.frame.n);
    a.opacity = at.surface.opacity;
    a.is_solid = interior.is_solid;
    a.medium = interior.clear;
    a.ior = interior.ior;
    if (o.two_sided != 0) {
        at = seen_from_inside(at, both(a.is_solid, negation(q.is_front)));
    }
    b = bsdf_at(o, b, at);
    View view = bsdf_view(o, b, to_local(at.frame, at.view));
    a.emission = emission(o, p, view);
    if (!any(q.scatters)) {
        return a;
    }

    Probabilities probabilities = bsdf_probabilities(o, b, view);
    a.direction = to_world(at.frame, bsdf_sample(o, b, view, probabilities, random_sample(q.u)).l);
    real3 diffuse = grey(0.0);
    // One copy of the model serves the light's direction, and then the model's own.
    for (int draw = 0; draw < 2; draw++) {
        Geometry g = geometry_of(o, at.frame, at.view, draw == 0 ? q.light : a.direction);
        Scattering f = bsdf_eval(o, b, view, g);
        real3 tint = grey(g.n_dot_l);
        if (dispersed.dispersion != 0) {
            tint = times(tint, q.channel);
        }
        real3 shown = select3(q.is_first, output_lobes(settings, f), total_scattering(f));
        real3 value = select3(is_lit(o, g), times(shown, tint), grey(0.0));
        diffuse = select3(g.reflected, times(f.diffuse, tint), grey(0.0));
        if (settings.aov == AOV_SPECULAR) {
            diffuse = select3(q.is_first, grey(0.0), diffuse);
        }
        real pdf = bsdf_pdf(o, b, probabilities, g);
        if (draw == 0) {
            a.lit = response(minus(value, times(diffuse, interior.subsurface_share)), pdf);
            a.light_crosses = g.transmitted;
        } else {
            a.weight = scaled(value, select(pdf > TINY, 1.0 / pdf, 0.0));
            diffuse = scaled(diffuse, select(pdf > TINY, 1.0 / pdf, 0.0));
            a.pdf = pdf;
            a.crosses = g.transmitted;
        }
        LEAVE_IF(draw == 1);
    }
    a.albedo = a.weight;
    if (any(max_component(interior.subsurface_share) > 0.0)) {
        a = with_subsurface(a, interior, diffuse, q.dive);
    }
    return a;
}
