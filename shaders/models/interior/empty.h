// The interior of a model that has no medium and no dispersion.
#pragma once

#include "models/interior/interior.h"

FUNCTION Interior interior_of(Options o, Parameters p, Surface s) {
    return absorbing_interior(to_real(o.two_sided) > 0.0, s.ior, grey(0.0));
}

FUNCTION Parameters in_channel(Parameters p, real3 only) { return p; }
