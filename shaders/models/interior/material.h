// The interior of a Material: KHR_materials_volume's.
#pragma once

#include "models/interior/interior.h"

FUNCTION Interior interior_of(Options o, Parameters p, Surface s) {
    return absorbing_interior(s.thickness > 0.0, select(s.ior > 0.0, s.ior, 1.0), s.absorption);
}

FUNCTION Parameters in_channel(Parameters p, real3 only) {
    p.ior = select(p.ior > 0.0, dot(dispersed_ior(p.ior, p.dispersion), only), p.ior);
    return p;
}
