// Levenberg-Marquardt with bounds, for an item in each lane. A lane that has finished takes the
// next item, so none waits for a slow neighbour. Derivatives are differences of the eval kernel.
#include "cpu/fitting.h"

#include "cpu/kernels/streams.h"

#include "math/frame.h"

#define CHUNK_SAMPLES 16
#define TRIANGLE(i, j) ((i) * ((i) + 1) / 2 + (j))
#define MAX_TRIANGLE TRIANGLE(MAX_UNKNOWNS, 0)

// These three are as in pbrpy/fitting/problem.py and result.py.
#define DIFFERENCE_STEP 1e-3
#define MIN_EIGENVALUE 2e-6
#define MIN_SENSITIVITY 2e-4

#define FIRST_DAMPING 0.1
// A search ends when its next step would gain this share of one residual's variance.
#define TOLERANCE 0.02
#define SHORTEST_STEP 2e-6

// The cost at x, with JᵀJ and Jᵀr. `signal` is the cost were each f wrong by its own size.
typedef struct {
    real cost, count, signal;
    real x[MAX_UNKNOWNS], gradient[MAX_UNKNOWNS], curvature[MAX_TRIANGLE];
} Point;

typedef struct {
    Point best, trial;
    real damping, steps;
    ptrdiff_t items[LANES]; // -1 for an idle lane
    real *inputs[FIT_ARRAYS + MAX_PARAMETERS];
    real *residuals;
    Block block;
    real3 normal;
    // For a chunk of samples. After the change that each group makes come the residuals.
    real3 packed[CHUNK_SAMPLES], lights[CHUNK_SAMPLES];
    real predicted[CHUNK_SAMPLES][3], slopes[CHUNK_SAMPLES][3];
    real changes[MAX_UNKNOWNS + 1][CHUNK_SAMPLES][3];
    real storage[];
} Lanes;

FUNCTION size_t stored_samples(const Fitting *f, int k) {
    return f->inputs[k].sample_stride ? (size_t)f->samples : 1;
}

static size_t scratch_bytes(const Fitting *f) {
    size_t vectors = f->residuals ? 3 * (size_t)f->samples : 0;
    for (int k = 0; k < FIT_ARRAYS + f->parameters; k++) {
        vectors += 3 * stored_samples(f, k);
    }
    return sizeof(Lanes) + vectors * sizeof(real);
}

FUNCTION void load_input(const Fitting *f, Lanes *s, int k, int lane, ptrdiff_t item) {
    FitInput input = f->inputs[k];
    const char *from = input.data + item * input.item_stride;
    real *to = s->inputs[k];
    for (size_t i = stored_samples(f, k); i > 0; i--, from += input.sample_stride, to += 3) {
        for (int c = 0; c < input.width; c++) {
            to[c][lane] = *(const float *)(from + c * input.channel_stride);
        }
    }
}

static void load_item(const Fitting *f, Lanes *s, int lane, ptrdiff_t item, bool is_first) {
    for (int k = 0; k < FIT_ARRAYS + f->parameters; k++) {
        if (is_first || f->inputs[k].item_stride) {
            load_input(f, s, k, lane, item);
        }
    }
    for (int k = 0; k < f->size; k++) {
        s->trial.x[k][lane] = f->x[item * f->size + k];
    }
    s->steps[lane] = 0.0;
}

FUNCTION Stream stream_of(const Fitting *f, const Lanes *s, int k, int first) {
    ptrdiff_t step = f->inputs[k].sample_stride ? sizeof(real3) : 0;
    return (Stream){(const char *)s->inputs[k] + first * step, step, sizeof(real)};
}

FUNCTION real3 input_at(const Fitting *f, const Lanes *s, int k, int sample) {
    const real *at = s->inputs[k] + (f->inputs[k].sample_stride ? 3 * sample : 0);
    return (real3){at[0], at[1], at[2]};
}

// The normal's unknowns are its slopes, in the frame of the normal that was given.
static void set_unknowns(const Fitting *f, Lanes *s, const real *x) {
    for (int k = 0; k < f->size; k++) {
        const Unknown *u = &f->unknowns[k];
        if (u->field != NORMAL_FIELD) {
            s->inputs[FIT_ARRAYS + u->field][u->channel] = x[k];
        } else if (u->channel == 1) {
            Frame frame =
                frame_along(unit(input_at(f, s, FIT_N, 0)), unit(input_at(f, s, FIT_TANGENT, 0)));
            s->normal =
                normalize(add_scaled(add_scaled(frame.n, frame.t, x[k - 1]), frame.b, x[k]));
            s->block.inputs[FIT_N] = (Stream){(const char *)&s->normal, 0, sizeof(real)};
        }
        if (u->implied_field >= 0) {
            Block term = {.vectors = 1, .inputs = {{.data = (const char *)&x[k]}}};
            term.outputs[0] = (char *)s->inputs[FIT_ARRAYS + u->implied_field];
            f->terms->terms[u->term](&term);
        }
    }
}

// f |n·l| for a chunk of samples.
KERNEL void predict(const Fitting *f, Lanes *s, const real *x, int first, real out[][3]) {
    set_unknowns(f, s, x);
    f->eval(&s->block);
    for (int i = 0; i < s->block.vectors; i++) {
        real3 n = f->tilts_cosine ? s->normal : normalize(input_at(f, s, FIT_N, first + i));
        real3 value = scaled(unpack3((const char *)&s->packed[i]), abs(dot(n, s->lights[i])));
        out[i][0] = value.x;
        out[i][1] = value.y;
        out[i][2] = value.z;
    }
}

// Also finds each residual's slope by its prediction. A sample that has a NaN counts for nothing.
KERNEL void find_residuals(const Fitting *f, Lanes *s, int first, real residuals[][3]) {
    Point *p = &s->trial;
    for (int i = 0; i < s->block.vectors; i++) {
        real3 given = input_at(f, s, FIT_TARGET, first + i);
        real3 weights = input_at(f, s, FIT_WEIGHT, first + i);
        real target[] = {given.x, given.y, given.z};
        real weight[] = {weights.x, weights.y, weights.z};
        mask missing = either(is_nan(given.x + given.y + given.z + s->predicted[i][0]),
                              weights.x + weights.y + weights.z == 0.0);
        for (int c = 0; c < 3; c++) {
            real w = select(missing, 0.0, weight[c]);
            real residual = s->predicted[i][c] - target[c];
            real slope = real(1.0);
            real size = w * target[c];
            if (f->floor > 0.0) {
                slope = 1.0 / (s->predicted[i][c] + f->floor);
                residual = -log(max(target[c] + f->floor, f->floor / 16.0) * slope);
                size = w;
            }
            residuals[i][c] = select(missing, 0.0, w * residual);
            s->slopes[i][c] = select(missing, 0.0, w * slope);
            p->cost += residuals[i][c] * residuals[i][c];
            p->count += select(w > 0.0, 1.0, 0.0);
            p->signal += select(missing, 0.0, size * size);
            if (f->residuals) {
                s->residuals[3 * (first + i) + c] = or_nan(missing, residuals[i][c]);
            }
        }
    }
}

// The dot product of two columns of the Jacobian, over the channels that both reach.
FUNCTION real column_product(const Lanes *s, const Unknown *a, const Unknown *b) {
    real sums[3] = {0};
    const real *first = s->changes[a->group][0];
    const real *second = s->changes[b->group][0];
    if (a->is_separate || b->is_separate) {
        int c = a->is_separate ? a->channel : b->channel;
        for (int i = 0; (!b->is_separate || b->channel == c) && i < s->block.vectors; i++) {
            sums[0] += first[3 * i + c] * second[3 * i + c];
        }
        return sums[0];
    }
    for (int i = 0; i < s->block.vectors; i++) {
        for (int c = 0; c < 3; c++) {
            sums[c] += first[3 * i + c] * second[3 * i + c];
        }
    }
    return sums[0] + sums[1] + sums[2];
}

KERNEL void add_chunk(const Fitting *f, Lanes *s, int first, const real *moved,
                      const real *per_step) {
    Point *p = &s->trial;
    // NOLINTNEXTLINE(*ArrayBound): there is at least one unknown.
    Unknown residuals = {.group = f->unknowns[f->size - 1].group + 1};
    for (int k = FIT_N; k <= FIT_TANGENT; k++) {
        s->block.inputs[k] = stream_of(f, s, k, first);
    }
    for (int i = 0; i < s->block.vectors; i++) {
        s->lights[i] = normalize(input_at(f, s, FIT_L, first + i));
    }
    predict(f, s, p->x, first, s->predicted);
    find_residuals(f, s, first, s->changes[residuals.group]);
    for (int group = 0; group < residuals.group; group++) {
        real x[MAX_UNKNOWNS];
        for (int k = 0; k < f->size; k++) {
            x[k] = f->unknowns[k].group == group ? moved[k] : p->x[k];
        }
        predict(f, s, x, first, s->changes[group]);
        for (int i = 0; i < s->block.vectors; i++) {
            for (int c = 0; c < 3; c++) {
                real *change = &s->changes[group][i][c];
                real slope = s->slopes[i][c];
                *change = select(slope > 0.0, (*change - s->predicted[i][c]) * slope, 0.0);
            }
        }
    }
    for (int i = 0; i < f->size; i++) {
        p->gradient[i] += per_step[i] * column_product(s, &f->unknowns[i], &residuals);
        for (int j = 0; j <= i; j++) {
            p->curvature[TRIANGLE(i, j)] +=
                per_step[i] * per_step[j] * column_product(s, &f->unknowns[i], &f->unknowns[j]);
        }
    }
}

static void measure_trial(const Fitting *f, Lanes *s) {
    Point *p = &s->trial;
    real moved[MAX_UNKNOWNS];
    real per_step[MAX_UNKNOWNS];
    for (int k = 0; k < f->size; k++) {
        const Unknown *u = &f->unknowns[k];
        real step = min(DIFFERENCE_STEP * max(abs(p->x[k]), u->scale), 0.5 * (u->high - u->low));
        moved[k] = p->x[k] + select(p->x[k] + step > u->high, -step, step);
        per_step[k] = 1.0 / (moved[k] - p->x[k]);
    }
    p->cost = p->count = p->signal = real(0.0);
    memset(p->gradient, 0, (size_t)f->size * sizeof(real));
    memset(p->curvature, 0, (size_t)TRIANGLE(f->size, 0) * sizeof(real));
    for (int first = 0; first < f->samples; first += CHUNK_SAMPLES) {
        s->block.vectors = f->samples - first < CHUNK_SAMPLES ? f->samples - first : CHUNK_SAMPLES;
        add_chunk(f, s, first, moved, per_step);
    }
}

static void keep_better(const Fitting *f, Lanes *s) {
    Point *best = &s->best;
    const Point *trial = &s->trial;
    mask is_new = s->steps == 0.0;
    mask better = either(is_new, both(trial->cost < best->cost, trial->count == best->count));
    s->damping = select(better, max(0.2 * s->damping, 1e-7), 8.0 * s->damping);
    s->damping = select(is_new, FIRST_DAMPING, s->damping);
    best->cost = select(better, trial->cost, best->cost);
    best->count = select(better, trial->count, best->count);
    best->signal = select(better, trial->signal, best->signal);
    for (int k = 0; k < f->size; k++) {
        best->x[k] = select(better, trial->x[k], best->x[k]);
        best->gradient[k] = select(better, trial->gradient[k], best->gradient[k]);
    }
    for (int k = 0; k < TRIANGLE(f->size, 0); k++) {
        best->curvature[k] = select(better, trial->curvature[k], best->curvature[k]);
    }
}

// Cholesky's factor of S A S + D, for diagonal S and D. Its own diagonal is stored inverted.
static void factor(int size, const real *a, const real *scales, const real *added, real *lower) {
    for (int i = 0; i < size; i++) {
        for (int j = 0; j <= i; j++) {
            real sum = a[TRIANGLE(i, j)] * scales[i] * scales[j];
            for (int k = 0; k < j; k++) {
                sum -= lower[TRIANGLE(i, k)] * lower[TRIANGLE(j, k)];
            }
            lower[TRIANGLE(i, j)] =
                j < i ? sum * lower[TRIANGLE(j, j)] : inversesqrt(max(sum, 0.0) + added[i]);
        }
    }
}

static void solve(int size, const real *lower, real *x) {
    for (int i = 0; i < size; i++) {
        for (int k = 0; k < i; k++) {
            x[i] -= lower[TRIANGLE(i, k)] * x[k];
        }
        x[i] *= lower[TRIANGLE(i, i)];
    }
    for (int i = size - 1; i >= 0; i--) {
        // NOLINTNEXTLINE(*ArrayBound): the size is from 1 to MAX_UNKNOWNS.
        x[i] *= lower[TRIANGLE(i, i)];
        for (int k = 0; k < i; k++) {
            x[k] -= lower[TRIANGLE(i, k)] * x[i];
        }
    }
}

// Sets the next trial, and returns which lanes have converged. An unknown that presses on its
// bound is held there. So is one that the step would carry past a bound, for a second solution.
static mask propose(const Fitting *f, Lanes *s) {
    const Point *p = &s->best;
    real scales[MAX_UNKNOWNS];
    real added[MAX_UNKNOWNS];
    real step[MAX_UNKNOWNS];
    real lower[MAX_TRIANGLE];
    real *x = s->trial.x;
    for (int k = 0; k < f->size; k++) {
        const Unknown *u = &f->unknowns[k];
        mask held = select(p->gradient[k] > 0.0, p->x[k] - u->low, u->high - p->x[k]) <= 0.0;
        scales[k] = select(held, 0.0, u->span * inversesqrt(max(p->signal, 1e-30)));
        added[k] = s->damping + 1e-6 * p->curvature[TRIANGLE(k, k)] * scales[k] * scales[k];
        x[k] = p->x[k];
    }
    real gain = real(0.0);
    for (int round = 0; round < 2; round++) {
        factor(f->size, p->curvature, scales, added, lower);
        for (int i = 0; i < f->size; i++) {
            real slope = p->gradient[i];
            for (int j = 0; round > 0 && j < f->size; j++) {
                slope += p->curvature[j < i ? TRIANGLE(i, j) : TRIANGLE(j, i)] * (x[j] - p->x[j]);
            }
            step[i] = -slope * scales[i];
        }
        solve(f->size, lower, step);
        for (int k = 0; k < f->size; k++) {
            real wanted = x[k] + step[k] * scales[k];
            real allowed = clamp(wanted, f->unknowns[k].low, f->unknowns[k].high);
            gain -= round == 0 ? p->gradient[k] * step[k] * scales[k] : real(0.0);
            x[k] = round == 0 ? select(allowed == wanted, x[k], allowed) : allowed;
            scales[k] = select(allowed == wanted, scales[k], 0.0);
        }
    }
    mask moves = MASK_FALSE;
    for (int k = 0; k < f->size; k++) {
        moves = either(moves, abs(x[k] - p->x[k]) > SHORTEST_STEP * f->unknowns[k].span);
    }
    return either(~moves, both(gain * p->count <= TOLERANCE * p->cost, s->damping < 1e-3));
}

// (JᵀJ)⁻¹, with infinity on the diagonal for each unknown that a flat direction moves.
static void store_inverse(const Fitting *f, const Lanes *s) {
    const Point *p = &s->best;
    real scales[MAX_UNKNOWNS];
    real added[MAX_UNKNOWNS];
    real lower[MAX_TRIANGLE];
    for (int k = 0; k < f->size; k++) {
        real diagonal = p->curvature[TRIANGLE(k, k)];
        real least = MIN_SENSITIVITY / max(abs(p->x[k]), f->unknowns[k].span);
        scales[k] = select(diagonal > least * least * p->signal, inversesqrt(diagonal), 0.0);
        added[k] = real(MIN_EIGENVALUE);
    }
    factor(f->size, p->curvature, scales, added, lower);
    for (int i = 0; i < f->size; i++) {
        real row[MAX_UNKNOWNS];
        for (int j = 0; j < f->size; j++) {
            row[j] = real(i == j ? 1.0 : 0.0);
        }
        solve(f->size, lower, row);
        // What was added to the diagonal decides the variance just if the direction is flat.
        real squares = real(0.0);
        for (int j = 0; j < f->size; j++) {
            squares += row[j] * row[j];
        }
        mask is_bounded = MIN_EIGENVALUE * squares < 0.5 * row[i];
        for (int j = 0; j < f->size; j++) {
            real value = row[j] * scales[i] * scales[j];
            value = i == j ? select(is_bounded, value, __builtin_inff()) : value;
            for (int lane = 0; lane < LANES && s->items[lane] >= 0; lane++) {
                f->inverse[(s->items[lane] * f->size + i) * f->size + j] = value[lane];
            }
        }
    }
}

static void store_item(const Fitting *f, const Lanes *s, int lane, bool converged) {
    ptrdiff_t item = s->items[lane];
    for (int k = 0; k < f->size; k++) {
        f->x[item * f->size + k] = s->best.x[k][lane];
    }
    float *statistics = f->statistics + item * FIT_STATISTICS;
    statistics[FIT_COST] = s->best.cost[lane];
    statistics[FIT_COUNT] = s->best.count[lane];
    statistics[FIT_CONVERGED] = converged ? 1.0 : 0.0;
    for (int k = 0; f->residuals && k < 3 * f->samples; k++) {
        f->residuals[item * 3 * f->samples + k] = s->residuals[k][lane];
    }
}

static Lanes *open_lanes(const Fitting *f, int seat) {
    Lanes *s = (Lanes *)(f->scratch + (size_t)seat * f->scratch_per_seat);
    memset(s, 0, sizeof *s);
    s->block.options = f->options;
    s->block.outputs[0] = (char *)s->packed;
    s->residuals = s->storage;
    for (int k = 0; k < FIT_ARRAYS + f->parameters; k++) {
        s->inputs[k] = s->residuals;
        s->residuals += 3 * stored_samples(f, k);
    }
    for (int k = 0; k < f->parameters; k++) {
        s->block.inputs[FIT_TANGENT + 1 + k] = stream_of(f, s, FIT_ARRAYS + k, 0);
    }
    return s;
}

static void run(const Job *job, ptrdiff_t task, int seat) {
    const Fitting *f = (const Fitting *)job;
    Lanes *s = open_lanes(f, seat);
    ptrdiff_t next = task * f->task_items;
    ptrdiff_t end = f->items - next < f->task_items ? f->items : next + f->task_items;
    int busy = 0;
    for (int lane = 0; lane < LANES; lane++) {
        load_item(f, s, lane, next < end ? next : end - 1, true);
        busy += next < end;
        s->items[lane] = next < end ? next++ : -1;
    }
    while (busy > 0) {
        measure_trial(f, s);
        keep_better(f, s);
        s->steps += 1.0;
        if (f->residuals) {
            store_inverse(f, s);
        }
        mask converged = propose(f, s);
        for (int lane = 0; lane < LANES; lane++) {
            if (s->items[lane] < 0 || !(converged[lane] || s->steps[lane] > (float)f->max_steps)) {
                continue;
            }
            store_item(f, s, lane, converged[lane] != 0);
            if (next < end) {
                load_item(f, s, lane, next, false);
            }
            busy -= next == end;
            s->items[lane] = next < end ? next++ : -1;
        }
    }
}

const FitKernels KERNELS = {scratch_bytes, run};
