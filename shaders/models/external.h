// A BRDF that pbrpy can only evaluate, through a callback: a user's shader or Python function.
#pragma once

#include "callback.h"
#include "models/fitted_sampler.h"

FUNCTION Scattering bsdf_eval(Options o, Bsdf b, View v, Geometry g) {
    return scattering(grey(0.0), callback_eval(o, b.index, g));
}

#include "models/classic.h"
