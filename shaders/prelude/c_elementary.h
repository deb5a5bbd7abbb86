// Elementary functions. Doubles call SLEEF. Floats have minimax polynomials that are inlined,
// because a call spills every register, and are at least as exact as GLSL promises.
#pragma once

#define arctan2(y, x) SLEEF(atan2, u35)(y, x)
#define arccos(x) SLEEF(acos, u35)(x)

// (cos, sin, 0) of an angle in radians.
FUNCTION real3 cosine_and_sine(real angle) {
    __auto_type sine_and_cosine = SLEEF(sincos, u10)(angle);
    return real3(sine_and_cosine.y, sine_and_cosine.x, 0.0);
}

#if PBR_DOUBLE

#define exp(x) SLEEF(exp, u10)(x)
#define exp2(x) SLEEF(exp2, u10)(x)
#define log(x) SLEEF(log, u35)(x)
#define log2(x) SLEEF(log2, u35)(x)
#define log_one_plus(x) SLEEF(log1p, u10)(x)
#define erfc(x) SLEEF(erfc, u15)(x)

FUNCTION real3 unit_circle(real revolutions) {
    __auto_type sine_and_cosine = SLEEF(sincospi, u35)(2.0 * revolutions);
    return real3(sine_and_cosine.y, sine_and_cosine.x, 0.0);
}

#else

#define exp(x) lanes_exp2(1.44269504 * (x))
#define exp2(x) lanes_exp2(x)
#define log(x) (0.693147181 * lanes_log2(x))
#define log2(x) lanes_log2(x)
#define erfc lanes_erfc

typedef uint32_t bits __attribute__((vector_size(REGISTER_BYTES)));

FUNCTION real lanes_exp2(real x) {
    x = min(128.0, max(-127.0, x)); // in this order NaN passes
    // The sum is rounded to a whole number, and its low bits are that number's biased exponent.
    real shifted = x + (0x1.8p23 + 127.0);
    real f = x - (shifted - (0x1.8p23 + 127.0));
    real tail = 0.055507436 + f * (0.00967153064 + f * 0.0013261985);
    return (1.0 + f * (0.693146971 + f * (0.240222419 + f * tail))) * (real)((bits)shifted << 23);
}

// The exponent's bits, of the power of two that is nearest to x in ratio.
FUNCTION bits nearest_exponent(real x) { return ((bits)x - 0x3f3504f3) & 0xff800000; }

// log2(2^exponent (1 + f)), for 1 + f between the roots of 1/2 and 2.
FUNCTION real reduced_log2(bits exponent, real f) {
    real f2 = f * f;
    real low = (1.44269496 - 0.721352793 * f) + f2 * (0.480923482 - 0.36023978 * f);
    real high = (0.287092793 - 0.24886943 * f) + f2 * (0.234081921 - 0.145879691 * f);
    return integer_to_real((integer)exponent >> 23) + f * (low + (f2 * f2) * high);
}

// For x > 0.
FUNCTION real lanes_log2(real x) {
    bits exponent = nearest_exponent(x);
    return reduced_log2(exponent, (real)((bits)x - exponent) - 1.0);
}

// For x > -1. Near 0 the scale is 1, so that x keeps its digits.
FUNCTION real log_one_plus(real x) {
    bits exponent = nearest_exponent(1.0 + x);
    real scale = (real)(0x3f800000 - exponent);
    return 0.693147181 * reduced_log2(exponent, x * scale + (scale - 1.0));
}

// log2 at the powers of two, and straight lines between them.
FUNCTION real approximate_log2(real x) {
    return integer_to_real((integer)x - 0x3f800000) * 0x1p-23;
}

#include "prelude/erfc.h"
#include "prelude/unit_circle.h"

#endif
