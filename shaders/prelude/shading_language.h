// The part of the prelude that GLSL and HLSL share.
#pragma once

#define FUNCTION
#define OUT_OF_LINE
#define STRUCT(name) struct name
#define real float
#define mask bool
#define fetch_uniform fetch
#define fetch_pair_coherent(table, index) fetch_pair(table, index, 1)
#define first_lane(x) int(x)
#define integer int
#define MASK_FALSE false
#define to_integer(x) int(x)
#define integer_to_real(x) float(x)
#define to_real(count) float(count)

#define any(condition) (condition)
#define both(a, b) ((a) && (b))
#define either(a, b) ((a) || (b))
#define select(condition, a, b) ((condition) ? (a) : (b))
#define select3(condition, a, b) ((condition) ? (a) : (b))
#define plus(a, b) ((a) + (b))
#define minus(a, b) ((a) - (b))
#define times(a, b) ((a) * (b))
#define over(a, b) ((a) / (b))
#define scaled(a, factor) ((a) * (factor))
#define add_scaled(a, b, factor) ((a) + (b) * (factor))
#define without_texel_gradient(x) (x)
#define negate(a) (-(a))
#define min3 min
#define max3 max

// x times 2^100. A denormal is read from its bits, because arithmetic would flush it.
float magnified(float x) {
    uint bits = floatBitsToUint(x);
    uint raised = bits | 0x32800000u; // its digits, after a leading 2^-26
    float denormal = uintBitsToFloat(raised) - uintBitsToFloat(raised & 0xff800000u);
    return (bits & 0x7f800000u) == 0u ? denormal : x * 1.2676506e30;
}

// For x > 0. A Newton step removes the 2 ULP that GLSL allows, which a sharp lobe would magnify.
#define refined_inversesqrt(x) newton_step(x, inversesqrt(x))
float newton_step(float x, float y) { return y + y * (0.5 - 0.5 * (x * y) * y); }

// Likewise for the 2.5 ULP of a division.
float refined_quotient(float a, float b) {
    float inverse = 1.0 / b;
    float quotient = a * inverse;
    return quotient + (a - quotient * b) * inverse;
}

// Normalises a vector of any finite length. Zero stays zero; NaN and infinity give NaN.
real3 unit(real3 d) {
    float length2 = dot(d, d);
    if (length2 < 1e-30) {
        d = real3(magnified(d.x), magnified(d.y), magnified(d.z));
    } else if (length2 > 1e30) {
        d *= 1e-30;
    }
    length2 = dot(d, d);
    return d * or_nan(!is_finite(length2), refined_inversesqrt(max(length2, 1e-30)));
}

#include "prelude/unit_circle.h"

// log(1 + x). Near 0 it is the series of 2 atanh(x / (2 + x)), which keeps the digits of x.
float log_one_plus(float x) {
    float t = x / (2.0 + x);
    float t2 = t * t;
    float tail = 1.0 / 7.0 + t2 * (1.0 / 9.0 + t2 / 11.0);
    return abs(t) < 0.25 ? 2.0 * t * (1.0 + t2 * (1.0 / 3.0 + t2 * (0.2 + t2 * tail)))
                         : log(1.0 + x);
}

#include "prelude/erfc.h"

// Within 2e-8, where a driver's acos can err by 2e-4. Abramowitz and Stegun 1964, 4.4.46.
float arccos(float x) {
    float a = min(abs(x), 1.0);
    float tail = 0.0308918810 + a * (-0.0170881256 + a * (0.0066700901 - a * 0.0012624911));
    float head = 0.0889789874 + a * (-0.0501743046 + a * tail);
    float angle = sqrt(1.0 - a) * (1.5707963050 + a * (-0.2145988016 + a * head));
    return x < 0.0 ? 3.14159265 - angle : angle;
}

// Within 2e-8 too. Abramowitz and Stegun 1964, 4.4.49.
float arctan2(float y, float x) {
    float t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-30);
    float t2 = t * t;
    float tail = -0.0752896400 + t2 * (0.0429096138 + t2 * (-0.0161657367 + t2 * 0.0028662257));
    float head = 0.1999355085 + t2 * (-0.1420889944 + t2 * (0.1065626393 + t2 * tail));
    float angle = t * (1.0 + t2 * (-0.3333314528 + t2 * head));
    angle = abs(y) > abs(x) ? 1.57079633 - angle : angle;
    angle = x < 0.0 ? 3.14159265 - angle : angle;
    return y < 0.0 ? -angle : angle;
}

// log2 at the powers of two, and straight lines between them.
float approximate_log2(float x) { return float(int(floatBitsToUint(x)) - 0x3f800000) / 8388608.0; }

struct RowPair {
    real4 first;
    real4 second;
};

RowPair fetch_pair(Table table, int index, int gap) {
    RowPair pair;
    pair.first = fetch(table, index);
    pair.second = fetch(table, index + gap);
    return pair;
}

#define Blend real4
#define EMPTY_BLEND real4(0.0, 0.0, 0.0, 0.0)
#define blended(sum) (sum)

Blend blend_pair(Blend sum, Table table, int index, float first, float second) {
    return sum + fetch(table, index) * first + fetch(table, index + 1) * second;
}
