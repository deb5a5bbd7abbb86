// Diffuse reflection, by the formula that the `diffuse` option names.
#pragma once

#include "lobes/lobe.h"
#include "terms/diffuse.h"

STRUCT(Diffuse) {
    real3 color;
    real roughness;
};

FUNCTION Diffuse diffuse_prepare(real3 color, real roughness) {
    Diffuse d;
    d.color = color;
    d.roughness = roughness;
    return d;
}

FUNCTION real3 diffuse_term(Options o, Diffuse d, Geometry g) {
    if (o.diffuse == DIFFUSE_LAMBERT) {
        return diffuse_lambert(d.color);
    } else if (o.diffuse == DIFFUSE_BURLEY) {
        return diffuse_burley(d.color, d.roughness, g);
    } else if (o.diffuse == DIFFUSE_FROSTBITE) {
        return diffuse_frostbite(d.color, d.roughness, g);
    } else if (o.diffuse == DIFFUSE_OREN_NAYAR) {
        return diffuse_oren_nayar(d.color, d.roughness, g);
    } else if (o.diffuse == DIFFUSE_EON) {
        return diffuse_eon(d.color, d.roughness, g);
    } else {
        return grey(0.0);
    }
}

FUNCTION real3 diffuse_eval(Options o, Diffuse d, Geometry g) {
    return select3(g.reflected, diffuse_term(o, d, g), grey(0.0));
}

// Exact for Lambert's formula alone.
FUNCTION real3 diffuse_albedo(Diffuse d) { return d.color; }
