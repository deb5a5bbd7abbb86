// The kernels of schema.CONVERSIONS. Compiled once per instruction set and precision.
#include "cpu/kernels/streams.h"

#include "entry/directions.h"
#include "math/frame.h"
#include "models/openpbr/medium.h"
#include "scene/environment.h"

FUNCTION real3 convert_from_octahedral(real x, real z) { return unit(octahedral_point(x, z)); }
FUNCTION real3 convert_copy(real3 xyz) { return xyz; }

FUNCTION real3 convert_to_world(real3 local, real3 n, real3 tangent) {
    return to_world(frame_along(unit(n), unit(tangent)), local);
}

FUNCTION real4 convert_rgba(real3 color, real alpha, real gain) {
    return real4(color.x * gain, color.y * gain, color.z * gain, alpha);
}

STRUCT(MediumOutputs) {
    real3 x, y;
    real z;
};

FUNCTION MediumOutputs outputs_of(Medium m) {
    return (MediumOutputs){m.absorption, m.scattering, m.anisotropy};
}

#define convert_transmission_medium(...) outputs_of(transmission_medium(__VA_ARGS__))
#define convert_subsurface_medium(...) outputs_of(subsurface_medium(__VA_ARGS__))

#include "conversion_kernels.h"
