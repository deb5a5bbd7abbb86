// A model's methods, each of which chooses a loop for a block's options. Include a model first.
#pragma once

#include "cpu/kernels/steps.h"

// schema.HOT_OPTIONS get loops with their branches compiled away, where speed matters most.
#if PBR_DOUBLE || (defined(__x86_64__) && !defined(__AVX2__))
#define SPECIALISE 0
#define FOR_SETS(SETS, ...)
#else
#define SPECIALISE 1
#define FOR_SETS(SETS, ...) SETS(__VA_ARGS__)
#endif

// GCC's time to compile a function grows faster than its size. So each loop is a function, and is a
// copy of one that is already flattened, with the other methods gone from it.
#define LOOP KERNEL __attribute__((noinline))

LOOP void run_any_options(const Block *block, Stage stage) {
    run_steps(MODEL_OPTIONS(block->options), block, stage, PREPARE_AS_NEEDED);
}

#define DEFINE_STEPS(name, stage, preparation)                                                     \
    KERNEL inline void name(Options o, const Block *block) {                                       \
        run_steps(o, block, stage, preparation);                                                   \
    }

#define DEFINE_LOOP(number, matches, hot, name)                                                    \
    LOOP void name##_##number(const Block *block) {                                                \
        Options o = block->options;                                                                \
        name(hot, block);                                                                          \
    }

#define TRY_LOOPS(number, matches, hot, name)                                                      \
    if (matches) {                                                                                 \
        (block->parameters_vary ? name##_of_many_##number : name##_of_one_##number)(block);        \
        return;                                                                                    \
    }

#define DEFINE_METHOD(name, stage, SETS)                                                           \
    DEFINE_STEPS(name##_of_one, stage, PREPARE_BEFORE)                                             \
    DEFINE_STEPS(name##_of_many, stage, PREPARE_EACH)                                              \
    FOR_SETS(SETS, DEFINE_LOOP, name##_of_one)                                                     \
    FOR_SETS(SETS, DEFINE_LOOP, name##_of_many)                                                    \
    static void kernel_##name(const Block *block) {                                                \
        __attribute__((unused)) Options o = MODEL_OPTIONS(block->options);                         \
        FOR_SETS(SETS, TRY_LOOPS, name)                                                            \
        run_any_options(block, stage);                                                             \
    }

DEFINE_METHOD(eval, STAGE_EVAL, EVAL_SETS)
DEFINE_METHOD(pdf, STAGE_PDF, SAMPLING_SETS)
DEFINE_METHOD(sample, STAGE_DRAW, SAMPLING_SETS)

LOOP void run_any_albedo(const Block *block, bool is_fitted) {
    run_albedos(MODEL_OPTIONS(block->options), block, is_fitted);
}

static void kernel_albedo(const Block *block) { run_any_albedo(block, false); }
static void kernel_fitted_albedo(const Block *block) { run_any_albedo(block, true); }
