// The portable subset in GLSL: `real` is one float.
#pragma once

#define real3 vec3
#define real4 vec4
#define grey(x) vec3(x)
#define mix3 mix

#define Table samplerBuffer
#define fetch texelFetch
#define model_table(options) pbr_table_of_model
uniform samplerBuffer pbr_table_of_model;

// By its bits, because a compiler may assume that no float is NaN.
bool is_nan(float x) { return (floatBitsToUint(x) & 0x7fffffffu) > 0x7f800000u; }
bool is_finite(float x) { return (floatBitsToUint(x) & 0x7fffffffu) < 0x7f800000u; }

// Without a product: a driver that inlines uniforms folds 0 * NaN to 0.
bool either_has_nan(vec3 a, vec3 b) { return is_nan((a.x + a.y + a.z) + (b.x + b.y + b.z)); }

float or_nan(bool condition, float x) { return condition ? uintBitsToFloat(0x7fc00000u) : x; }

#include "prelude/shading_language.h"
