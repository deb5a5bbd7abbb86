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

// Not inlined either. A frame that every item shares is made once.
KERNEL __attribute__((noinline)) void load_frames(bool uses_tangent, const Stream *streams,
                                                  int first, int count, const real3 *n,
                                                  Frame *frames) {
    bool is_shared = streams[0].step == 0 && (!uses_tangent || streams[3].step == 0);
    if (first > 0 && is_shared) {
        return;
    }
    real3 tangents[1][STEP_VECTORS];
    if (uses_tangent) {
        normalise_step(&streams[3], 1, first, count, tangents);
    }
    for (int j = 0; j < count; j++) {
        frames[j] = uses_tangent ? frame_along(n[j], tangents[0][j]) : frame_around(n[j]);
    }
}

// Sampling takes two stages, because the processor overlaps the rounds of a short loop.
typedef enum { STAGE_EVAL, STAGE_PDF, STAGE_DRAW, STAGE_WEIGH } Stage;

// When a loop works out what follows from the parameters.
typedef enum { PREPARE_BEFORE, PREPARE_EACH, PREPARE_AS_NEEDED } Preparation;

typedef struct {
    real3 d[3][STEP_VECTORS]; // n, v and l
    Frame frames[STEP_VECTORS];
    RandomSample random[STEP_VECTORS];
    Probabilities probabilities[STEP_VECTORS];
} Step;

FUNCTION Bsdf bsdf_in(Options o, const Block *block, int arguments, int i) {
    return bsdf_prepare(o, load_parameters(block->inputs + arguments, i));
}

// Without these the compiler drops all of the frame but its normal.
FUNCTION bool reads_frames(Options o, Stage stage) {
    return o.uses_tangent || o.coat_normal || stage >= STAGE_DRAW;
}

KERNEL inline void run_stage(Options o, const Block *block, Stage stage, Preparation preparation,
                             Bsdf *b, Step *step, int first, int count) {
    char *outputs[] = {block->outputs[0], block->outputs[1], block->outputs[2]};
    FOR_EACH_VECTOR {
        if (preparation == PREPARE_EACH
            || (preparation == PREPARE_AS_NEEDED && (i == 0 || block->parameters_vary))) {
            *b = bsdf_in(o, block, 4, i);
        }
        Frame frame = reads_frames(o, stage) ? step->frames[j] : frame_around(step->d[0][j]);
        if (o.tilted) {
            frame = bsdf_frame(o, *b, frame.n, frame.t);
        }
        real3 v = step->d[1][j];
        View view = bsdf_view(o, *b, to_local(frame, v));
        Probabilities p;
        if (stage == STAGE_WEIGH) {
            p = step->probabilities[j];
        } else if (stage != STAGE_EVAL) {
            p = bsdf_probabilities(o, *b, view);
        }
        if (stage == STAGE_DRAW) {
            step->probabilities[j] = p;
            step->d[2][j] = draw_direction(o, *b, frame, v, view, p, step->random[j]);
            continue;
        }
        Geometry g = geometry_of(o, frame, v, step->d[2][j]);
        mask undefined = is_undefined(o, frame.n, v, g.world_l, frame.t);
        real3 f = stage == STAGE_PDF ? grey(0.0) : total_scattering(bsdf_eval(o, *b, view, g));
        real pdf = stage == STAGE_EVAL ? real(0.0) : bsdf_pdf(o, *b, p, g);
        if (stage == STAGE_EVAL) {
            store3(outputs[0], i, unless_undefined(undefined, f));
        } else if (stage == STAGE_PDF) {
            store1(outputs[0], i, or_nan(undefined, pdf));
        } else {
            Sampled drawn = sampled(undefined, g, f, pdf);
            store3(outputs[0], i, drawn.l);
            store1(outputs[1], i, drawn.pdf);
            store3(outputs[2], i, drawn.weight);
        }
    }
}

// Runs a method from its first stage. PREPARE_AS_NEEDED compiles to one loop for every method.
FUNCTION void run_steps(Options o, const Block *block, Stage stage, Preparation preparation) {
    bool draws = stage == STAGE_DRAW;
    Step step;
    Bsdf b;
    if (preparation == PREPARE_BEFORE) {
        b = bsdf_in(o, block, 4, 0);
    }
    FOR_EACH_STEP(block) {
        load_directions(block->inputs, draws ? 2 : 3, first, count, step.d);
        if (reads_frames(o, stage)) {
            load_frames(o.uses_tangent, block->inputs, first, count, step.d[0], step.frames);
        }
        if (draws) {
            FOR_EACH_VECTOR { step.random[j] = random_sample(load3(&block->inputs[2], i)); }
        }
        if (preparation == PREPARE_AS_NEEDED) {
#pragma GCC unroll 1
            for (Stage next = stage; next <= stage + draws; next++) {
                run_stage(o, block, next, preparation, &b, &step, first, count);
            }
        } else {
            run_stage(o, block, stage, preparation, &b, &step, first, count);
            if (draws) {
                run_stage(o, block, STAGE_WEIGH, preparation, &b, &step, first, count);
            }
        }
    }
}

FUNCTION void run_albedos(Options o, const Block *block, bool is_fitted) {
    Bsdf b;
    for (int i = 0; i < block->vectors; i++) {
        real n_dot_v = load1(&block->inputs[0], i);
        real azimuth = load1(&block->inputs[1], i);
        if (i == 0 || block->parameters_vary) {
            b = bsdf_in(o, block, 2, i);
        }
        store3(block->outputs[0], i,
               is_fitted ? run_fitted_albedo(o, b, n_dot_v, azimuth)
                         : run_albedo(o, b, n_dot_v, azimuth));
    }
}
