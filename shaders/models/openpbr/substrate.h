// What scatters beneath OpenPBR's dielectric: rough diffuse, and subsurface as a diffuse lobe. Each
// colour includes its slab's share of the dielectric base.
#pragma once

#include "lobes/lobe.h"
#include "terms/diffuse.h"

STRUCT(Substrate) {
    real roughness;
    real3 single; // the colours of EON's two parts
    real3 multiple;
    real3 lambert;
    real3 transmitted; // a thin wall's, with EON's shape
};

FUNCTION mask is_thin_walled(Parameters p) { return p.geometry_thin_walled >= 0.5; }

FUNCTION Substrate substrate_prepare(Options o, Parameters p, real weight) {
    Substrate s;
    s.roughness = p.base_diffuse_roughness;
    s.single = scaled(p.base_color, weight * (1.0 - p.subsurface_weight) * p.base_weight);
    s.multiple = s.single;
    if (o.diffuse == DIFFUSE_EON) {
        s.multiple = times(s.single, eon_bounced(p.base_color, s.roughness));
    }
    s.lambert = scaled(p.subsurface_color, weight * p.subsurface_weight);
    s.transmitted = grey(0.0);
    if (o.thin_walled != 0) {
        real3 sheet = select3(is_thin_walled(p), s.lambert, grey(0.0));
        real forward = 0.5 + 0.5 * p.subsurface_scatter_anisotropy;
        s.lambert = minus(s.lambert, sheet);
        s.single = add_scaled(s.single, sheet, 1.0 - forward);
        s.multiple = add_scaled(s.multiple, sheet, 1.0 - forward);
        s.transmitted = scaled(sheet, forward);
    }
    return s;
}

// The share of EON's multiple scattering in its albedo.
FUNCTION real substrate_view(Options o, Substrate s, real3 v) {
    if (o.diffuse == DIFFUSE_EON) {
        return eon_loss_factor(s.roughness) * eon_loss(abs_cos_theta(v));
    } else {
        return real(0.0);
    }
}

// Of its reflection.
FUNCTION real3 substrate_albedo(Options o, Substrate s, real lost) {
    if (o.diffuse == DIFFUSE_EON) {
        return plus(s.lambert, mix3(s.single, s.multiple, lost));
    } else {
        return plus(s.lambert, s.single);
    }
}

// For light on either side: the caller tests whether it is lit.
FUNCTION real3 substrate_eval(Options o, Substrate s, real lost, Geometry g) {
    real3 f = plus(s.lambert, s.single);
    real3 passed = s.transmitted;
    if (o.diffuse == DIFFUSE_EON) {
        real single = eon_single(s.roughness, g);
        real multiple = eon_multiple(lost, g);
        f = add_scaled(add_scaled(s.lambert, s.single, single), s.multiple, multiple);
        passed = scaled(passed, single + multiple);
    }
    if (o.transmission != 0) {
        f = select3(g.transmitted, passed, f);
    }
    return scaled(f, INV_PI);
}
