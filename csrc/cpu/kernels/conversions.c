// The kernels of schema.CONVERSIONS. Compiled once per instruction set and precision.
#include "cpu/kernels/streams.h"

#include "entry/directions.h"
#include "scene/environment.h"

FUNCTION real3 convert_from_octahedral(real x, real z) { return unit(octahedral_point(x, z)); }
FUNCTION real3 convert_copy(real3 xyz) { return xyz; }

FUNCTION real4 convert_rgba(real3 color, real alpha, real gain) {
    return real4(color.x * gain, color.y * gain, color.z * gain, alpha);
}

#include "conversion_kernels.h"
