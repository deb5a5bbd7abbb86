// A surface point with the model's normal maps and volume applied. Include a file of models/ first.
#pragma once

#include "integrators/outputs.h"

STRUCT(ShadingPoint) {
    Frame frame;
    real3 view;
    real3 coat_normal;
    Surface surface;
    real3 bend;        // the normal of the mirror that takes -view to where light leaves a solid
    real3 attenuation; // on the way through
};

// A mapped normal that faces away from the eye would shade black.
FUNCTION real3 mapped_normal(Frame frame, real3 local, real3 view) {
    real3 n = to_world(frame, normalize(local));
    real least = min(dot(frame.n, view), 0.05);
    return normalize(add_scaled(n, view, max(least - dot(n, view), 0.0)));
}

// A curved solid refracts as a ball whose diameter is the thickness, and a flat one as a slab.
// On a ball the path is symmetric, so the second bend equals the first.
FUNCTION ShadingPoint through_solid(ShadingPoint at, real is_curved) {
    real3 n = at.frame.n;
    real outside = clamp01(dot(n, at.view));
    real eta = select(at.surface.ior > 0.0, 1.0 / max(at.surface.ior, 1.0), 0.0);
    real inside = sqrt(max(1.0 - eta * eta * sine_squared(outside), 1e-6));
    real3 within = minus(scaled(n, eta * outside - inside), scaled(at.view, eta));
    real3 leaving = reflect(at.view, within);
    real3 change =
        scaled(plus(leaving, at.view), select(at.surface.thickness > 0.0, is_curved, 0.0));
    at.bend = select3(dot(change, change) > 1e-10, normalize(change), grey(0.0));
    real3 depth =
        scaled(at.surface.absorption, at.surface.thickness * mix(1.0 / inside, inside, is_curved));
    at.attenuation = real3(exp(-depth.x), exp(-depth.y), exp(-depth.z));
    return at;
}

// Between the direction of a thin wall's transmitted light and a solid's. Its own inverse.
FUNCTION real3 bent(Options o, ShadingPoint at, real3 d) {
    if (o.volume != 0) {
        return reflect(d, at.bend);
    } else {
        return d;
    }
}

FUNCTION ShadingPoint shading_point(Options o, MaterialSettings settings, Parameters p,
                                    SurfacePoint hit) {
    ShadingPoint at;
    at.view = hit.view;
    at.surface = surface_of(o, p);
    at.coat_normal = hit.normal;
    real3 normal = hit.normal;
    if (settings.normal_mapped != 0) {
        Frame geometric = frame_along(hit.normal, hit.tangent);
        geometric.b = scaled(geometric.b, hit.handedness);
        normal = mapped_normal(geometric, at.surface.normal, hit.view);
        if (o.coat_normal != 0) {
            at.coat_normal = mapped_normal(geometric, at.surface.coat_normal, hit.view);
        }
    }
    at.frame = shading_frame(o, normal, hit.tangent);
    if (o.uses_tangent != 0) {
        at.frame.b = scaled(at.frame.b, hit.handedness);
    }
    at.bend = grey(0.0);
    at.attenuation = grey(1.0);
    if (o.volume != 0) {
        if (settings.is_scaled != 0) {
            at.surface.thickness *= hit.scale;
        }
        if (o.dispersion != 0 && settings.channel != 1) {
            real3 ior = at.surface.dispersed_ior;
            at.surface.ior = settings.channel == 0 ? ior.x : ior.z;
        }
        at = through_solid(at, hit.is_curved);
    }
    return at;
}

FUNCTION Bsdf bsdf_at(Options o, Bsdf b, ShadingPoint at) {
    return with_coat_normal(o, b, to_local(at.frame, at.coat_normal));
}

// At an antialiased silhouette the normal can face slightly away from the eye.
FUNCTION real3 local_view(Frame frame, real3 view) {
    real3 v = to_local(frame, view);
    return real3(v.x, v.y, max(v.z, MIN_COSINE));
}

FUNCTION View view_at(Options o, Bsdf b, ShadingPoint at) {
    return bsdf_view(o, b, local_view(at.frame, at.view));
}

// A solid's reflection is side 0 and its transmission side 1, because one light reaches the eye
// both ways. Any other surface has only side 0.
FUNCTION Geometry geometry_toward(Options o, ShadingPoint at, real3 light, int side) {
    Geometry g = geometry_of(o, at.frame, at.view, side == 0 ? light : bent(o, at, light));
    if (o.volume != 0 && side == 0) {
        g.transmitted = MASK_FALSE;
    } else if (o.volume != 0) {
        g.reflected = MASK_FALSE;
    }
    return g;
}

// f |n.l|, after any absorption on the way through.
FUNCTION real3 projected(Options o, ShadingPoint at, Geometry g, real3 f) {
    f = scaled(f, g.n_dot_l);
    if (o.transmission != 0) {
        f = select3(g.transmitted, times(f, at.attenuation), f);
    }
    return f;
}
