// What lies beneath a surface, for the path tracer. schema.INTERIORS gives each model one of the
// files here, which is included after the model and defines:
//
//   interior_of  its Interior
//   in_channel   its Parameters with the index of refraction of the one channel that is 1 in `only`
#pragma once

#include "models/openpbr/medium.h"

STRUCT(Interior) {
    mask is_solid; // the eye may be inside it; any other surface is the same from both sides
    real ior;
    Medium clear;           // what transmitted light enters
    Medium subsurface;      // what a share of the diffuse light walks through instead
    real3 subsurface_share; // of the diffuse lobe
    real3 subsurface_gain;  // from that lobe to the light that enters, which the walk will colour
};

FUNCTION Medium absorbing_medium(real3 absorption) {
    Medium m;
    m.absorption = absorption;
    m.scattering = grey(0.0);
    m.anisotropy = real(0.0);
    return m;
}

FUNCTION Medium select_medium(mask condition, Medium a, Medium b) {
    a.absorption = select3(condition, a.absorption, b.absorption);
    a.scattering = select3(condition, a.scattering, b.scattering);
    a.anisotropy = select(condition, a.anisotropy, b.anisotropy);
    return a;
}

FUNCTION Interior absorbing_interior(mask is_solid, real ior, real3 absorption) {
    Interior interior;
    interior.is_solid = is_solid;
    interior.ior = ior;
    interior.clear = absorbing_medium(absorption);
    interior.subsurface = absorbing_medium(grey(0.0));
    interior.subsurface_share = grey(0.0);
    interior.subsurface_gain = grey(0.0);
    return interior;
}
