// As much of the portable subset as scene/face.h needs, for C that works on one value at a time.
#pragma once

#include <stdbool.h>

#define FUNCTION static inline
#define real(x) ((float)(x))
#define both(a, b) ((a) && (b))

typedef float real;
typedef bool mask;
STRUCT(real3) { real x, y, z; };

FUNCTION real3 plus(real3 a, real3 b) { return (real3){a.x + b.x, a.y + b.y, a.z + b.z}; }
FUNCTION real3 minus(real3 a, real3 b) { return (real3){a.x - b.x, a.y - b.y, a.z - b.z}; }
FUNCTION real3 scaled(real3 a, real k) { return (real3){a.x * k, a.y * k, a.z * k}; }
FUNCTION real dot(real3 a, real3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }

FUNCTION real3 cross(real3 a, real3 b) {
    return (real3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
