// Each operation of shaders/entry/operations.h, as a loop over a block. Include a model first.
//
// The loops go a few vectors at a time, with normalising and library calls in short loops of
// their own. That leaves the main loop free of calls and branches, and its values in registers.
#pragma once

#include "cpu/kernels/streams.h"
#include "entry/operations.h"

#define STEP_VECTORS 8

// As unit() does, but with one test for extreme lengths instead of one per vector.
FUNCTION void normalise_step(const Stream *streams, int operands, int first, int count,
                             real3 units[][STEP_VECTORS]) {
    real shortest = real(1.0);
    real longest = real(1.0);
    for (int j = 0; j < count; j++) {
#pragma GCC unroll 3
        for (int k = 0; k < operands; k++) {
            prefetch3(&streams[k], first + j + 2 * STEP_VECTORS);
            real3 d = load3(&streams[k], first + j);
            real length2 = dot(d, d);
            shortest = min(length2, shortest);
            longest = max(length2, longest);
            units[k][j] = scaled(d, inversesqrt(length2));
        }
    }
    bool is_extreme = any(either(8.0 / HUGE_SCALE > shortest, longest > 0.125 * HUGE_SCALE));
    for (int j = 0; is_extreme && j < count; j++) {
#pragma GCC unroll 3
        for (int k = 0; k < operands; k++) {
            // The other lanes keep their bits, which unit() could round differently.
            real3 d = load3(&streams[k], first + j);
            real length2 = dot(d, d);
            mask is_usual = both(length2 >= 4.0 / HUGE_SCALE, length2 <= 0.25 * HUGE_SCALE);
            units[k][j] = select3(is_usual, units[k][j], unit(d));
        }
    }
}

FUNCTION bool is_packed(Stream stream) { return stream.step == sizeof(real3) && stream.plane == 0; }

// Not inlined, so that every kernel of a model shares one copy.
KERNEL __attribute__((noinline)) void load_directions(const Stream *streams, int operands,
                                                      int first, int count,
                                                      real3 units[][STEP_VECTORS]) {
    // Read side by side, three arrays keep more cache lines on their way.
    if (operands == 3 && is_packed(streams[0]) && is_packed(streams[1]) && is_packed(streams[2])) {
        Stream packed[3];
        for (int k = 0; k < 3; k++) {
            packed[k] = (Stream){streams[k].data, sizeof(real3), 0};
        }
        normalise_step(packed, 3, first, count, units);
        return;
    }
    for (int k = 0; k < operands; k++) {
        if (first == 0 || streams[k].step != 0) {
            normalise_step((Stream[]){streams[k]}, 1, first, count, units + k);
        }
    }
}

#define FOR_EACH_STEP(block)                                                                       \
    for (int first = 0, vectors = (block)->vectors, count = 0;                                     \
         (count = vectors - first < STEP_VECTORS ? vectors - first : STEP_VECTORS) > 0;            \
         first += STEP_VECTORS)
// `i` is the vector's place in the block, and `j` its place in the step.
#define FOR_EACH_VECTOR for (int j = 0, i = first; j < count; j++, i++)

FUNCTION real3 tangent_at(Options o, const Block *block, int i) {
    return o.uses_tangent ? unit(load3(&block->inputs[3], i)) : grey(0.0);
}

// With one material for the whole block, what follows from its parameters is worked out once.
FUNCTION Bsdf bsdf_in(Options o, const Block *block, int arguments, int i) {
    return bsdf_prepare(o, load_parameters(block->inputs + arguments, i));
}

FUNCTION void steps_of_pairs(Options o, const Block *block, bool vary, bool is_pdf) {
    real3 d[3][STEP_VECTORS];
    char *out = block->outputs[0];
    Bsdf b = bsdf_in(o, block, 4, 0);
    FOR_EACH_STEP(block) {
        load_directions(block->inputs, 3, first, count, d);
        FOR_EACH_VECTOR {
            if (vary) {
                b = bsdf_in(o, block, 4, i);
            }
            real3 tangent = tangent_at(o, block, i);
            if (is_pdf) {
                store1(out, i, run_pdf(o, b, d[0][j], d[1][j], d[2][j], tangent));
            } else {
                store3(out, i, run_eval(o, b, d[0][j], d[1][j], d[2][j], tangent));
            }
        }
    }
}

FUNCTION void steps_eval(Options o, const Block *block, bool vary) {
    steps_of_pairs(o, block, vary, false);
}

FUNCTION void steps_pdf(Options o, const Block *block, bool vary) {
    steps_of_pairs(o, block, vary, true);
}

FUNCTION void steps_sample(Options o, const Block *block, bool vary) {
    real3 d[2][STEP_VECTORS];
    RandomSample random[STEP_VECTORS];
    real3 l[STEP_VECTORS];
    Bsdf b = bsdf_in(o, block, 4, 0);
    FOR_EACH_STEP(block) {
        load_directions(block->inputs, 2, first, count, d);
        FOR_EACH_VECTOR { random[j] = random_sample(load3(&block->inputs[2], i)); }
        FOR_EACH_VECTOR {
            if (vary) {
                b = bsdf_in(o, block, 4, i);
            }
            l[j] = draw_direction(o, b, d[0][j], d[1][j], random[j], tangent_at(o, block, i));
        }
        FOR_EACH_VECTOR {
            if (vary) {
                b = bsdf_in(o, block, 4, i);
            }
            Sampled drawn = weigh_direction(o, b, d[0][j], d[1][j], l[j], tangent_at(o, block, i));
            store3(block->outputs[0], i, drawn.l);
            store1(block->outputs[1], i, drawn.pdf);
            store3(block->outputs[2], i, drawn.weight);
        }
    }
}

FUNCTION void steps_albedo(Options o, const Block *block, bool is_fitted) {
    Bsdf b = bsdf_in(o, block, 2, 0);
    for (int i = 0; i < block->vectors; i++) {
        real n_dot_v = load1(&block->inputs[0], i);
        real azimuth = load1(&block->inputs[1], i);
        if (block->parameters_vary) {
            b = bsdf_in(o, block, 2, i);
        }
        store3(block->outputs[0], i,
               is_fitted ? run_fitted_albedo(o, b, n_dot_v, azimuth)
                         : run_albedo(o, b, n_dot_v, azimuth));
    }
}
