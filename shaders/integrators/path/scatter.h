// A material's part in a path. Include a file of models/ first, and then its interior.
#pragma once

#include "integrators/path/query.h"
#include "integrators/vertex.h"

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

    at.attenuation = grey(1.0); // The path's medium absorbs instead.
    Vertex vertex = vertex_of(o, settings, b, view, at, bsdf_probabilities(o, b, view), q.light,
                              random_sample(q.u), q.is_first, 0);
    real3 tint = grey(1.0);
    if (dispersed.dispersion != 0) {
        tint = q.channel;
    }
    Response lit = vertex.lit.response;
    real3 beneath = times(vertex.lit.diffuse, interior.subsurface_share);
    a.lit = response(times(minus(lit.value, beneath), tint), lit.pdf);
    a.light_crosses = vertex.lit.crosses;
    tint = scaled(tint, inverse_pdf_of(vertex.drawn.response));
    a.direction = vertex.direction;
    a.weight = times(vertex.drawn.response.value, tint);
    a.pdf = vertex.drawn.response.pdf;
    a.crosses = vertex.drawn.crosses;
    a.albedo = a.weight;
    if (any(max_component(interior.subsurface_share) > 0.0)) {
        a = with_subsurface(a, interior, times(vertex.drawn.diffuse, tint), q.dive);
    }
    return a;
}
