// The few operations that GCC's vector types lack, for the instruction set being compiled.
#pragma once

#include <sleef.h>
#include <stdint.h>

#if defined(__AVX512F__)
#define REGISTER_BYTES 64
#elif defined(__AVX2__)
#define REGISTER_BYTES 32
#else
#define REGISTER_BYTES 16
#endif

#if PBR_DOUBLE
typedef double scalar;
typedef int64_t mask_lane;
#define LANES (REGISTER_BYTES >> 3)
#define BY_PRECISION(for_float, for_double) for_double
#else
typedef float scalar;
typedef int32_t mask_lane;
#define LANES (REGISTER_BYTES >> 2)
#define BY_PRECISION(for_float, for_double) for_float
#endif

typedef scalar real __attribute__((vector_size(REGISTER_BYTES)));
typedef mask_lane mask __attribute__((vector_size(REGISTER_BYTES)));

#if defined(__AVX512F__)
#define SLEEF(name, ulps)                                                                          \
    BY_PRECISION(Sleef_##name##f16_##ulps##avx512f, Sleef_##name##d8_##ulps##avx512f)
#define X86(name) BY_PRECISION(_mm512_##name##_ps, _mm512_##name##_pd)
#elif defined(__AVX2__)
#define SLEEF(name, ulps) BY_PRECISION(Sleef_##name##f8_##ulps##avx2, Sleef_##name##d4_##ulps##avx2)
#define X86(name) BY_PRECISION(_mm256_##name##_ps, _mm256_##name##_pd)
#elif defined(__SSE2__)
#define SLEEF(name, ulps) BY_PRECISION(Sleef_##name##f4_##ulps##sse2, Sleef_##name##d2_##ulps##sse2)
#define X86(name) BY_PRECISION(_mm_##name##_ps, _mm_##name##_pd)
#elif defined(__aarch64__)
#define SLEEF(name, ulps) BY_PRECISION(Sleef_##name##f4_##ulps, Sleef_##name##d2_##ulps)
#define NEON(name) BY_PRECISION(v##name##q_f32, v##name##q_f64)
#else
#error "pbrpy's kernels are written for x86-64 and aarch64"
#endif

static inline real lanes_select(mask condition, real a, real b) {
    return (real)((condition & (mask)a) | (~condition & (mask)b));
}

// min and max return their second argument when the first is NaN.
#ifdef X86
static inline real lanes_min(real a, real b) { return X86(min)(a, b); }
static inline real lanes_max(real a, real b) { return X86(max)(a, b); }
static inline real lanes_sqrt(real x) { return X86(sqrt)(x); }
#else
// NEON's own differ from x86's for a signalling NaN, and when the second is NaN.
static inline real lanes_min(real a, real b) { return lanes_select(a < b, a, b); }
static inline real lanes_max(real a, real b) { return lanes_select(a > b, a, b); }
static inline real lanes_sqrt(real x) { return NEON(sqrt)(x); }
#endif

typedef int32_t integer __attribute__((vector_size(4 * LANES)));

// Toward zero.
static inline integer to_integer(real x) { return __builtin_convertvector(x, integer); }
static inline real integer_to_real(integer x) { return __builtin_convertvector(x, real); }

// For |x| < 2^31.
static inline real lanes_floor(real x) {
#if defined(__AVX512F__)
    return X86(roundscale)(x, _MM_FROUND_FLOOR);
#elif defined(__AVX2__)
    return X86(floor)(x);
#elif defined(X86)
    real truncated = integer_to_real(to_integer(x));
    return lanes_select(truncated > x, truncated - 1.0, truncated);
#else
    return NEON(rndm)(x);
#endif
}

static inline int any(mask condition) {
#if defined(__AVX512F__)
    return _mm512_test_epi32_mask((__m512i)condition, (__m512i)condition) != 0;
#elif defined(X86)
    return X86(movemask)((real)condition) != 0;
#else
    return vmaxvq_u32((uint32x4_t)condition) != 0;
#endif
}

// For x > 0.
static inline real inversesqrt(real x) {
#if defined(__AVX512F__) && !PBR_DOUBLE
    // One of Newton's steps takes the estimate's 14 bits past float32's 24.
    real estimate = X86(rsqrt14)(x);
    return estimate + (0.5 * estimate) * (1.0 - x * estimate * estimate);
#elif defined(__AVX2__) && !PBR_DOUBLE
    // One second-order step is as exact as a square root and a division, and spares the divider.
    real estimate = X86(rsqrt)(x);
    real error = 1.0 - x * estimate * estimate;
    return estimate + (estimate * error) * (0.5 + 0.375 * error);
#else
    return 1.0 / lanes_sqrt(x);
#endif
}
