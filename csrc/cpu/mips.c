#include "cpu/mips.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TASK_TEXELS 32768
#define MAX_LANES 16
#define EMPTY_RANGE ((Range){INFINITY, -INFINITY})

// The one row that each level holds while a task runs, so that the image is never all in floats.
typedef struct {
    const Downsampler *downsampler;
    Range range;         // of what this task has read
    ptrdiff_t block_end; // The next task stores the rows from here on, though both read one.
    ptrdiff_t held[MAX_HALVINGS + 1];
    float *rows[MAX_HALVINGS + 1];
} Rows;

static ptrdiff_t pitch_of(const Downsampler *s, int level) {
    return (s->widths[level] / MAX_LANES + 2) * MAX_LANES;
}

// The sum of a level's rows that the next level halves, then one row, and a spare plane.
static ptrdiff_t floats_of(const Downsampler *s, int level) {
    return pitch_of(s, level) * (2 * s->planes + 1);
}

static const float *row_of(Rows *rows, int level, ptrdiff_t y);

// NOLINTNEXTLINE(misc-no-recursion): once for each halving.
static void halve_into(float *row, Rows *rows, int level, ptrdiff_t y) {
    const Downsampler *s = rows->downsampler;
    ptrdiff_t height = s->heights[level - 1];
    ptrdiff_t width = s->widths[level - 1];
    ptrdiff_t pitch = pitch_of(s, level - 1);
    float *sum = rows->rows[level - 1] - pitch * s->planes;
    bool halves_down = s->heights[level] < height;
    for (int k = 0; halves_down && k < 2 + height % 2; k++) {
        s->kernels->add_row(sum, row_of(rows, level - 1, 2 * y + k),
                            share_in_half(height, (int)y, k), k == 0, pitch * s->planes);
    }
    const float *wide = halves_down ? sum : row_of(rows, level - 1, y);
    for (int plane = 0; plane < s->planes; plane++) {
        float *to = row + plane * pitch_of(s, level);
        if (s->widths[level] < width) {
            s->kernels->halve_row(to, wide + plane * pitch, width);
        } else {
            memcpy(to, wide + plane * pitch, (size_t)width * sizeof *to);
        }
    }
    // The shares of an odd size are rounded, which could take a mean out of its values' range.
    if ((width | height) % 2 && s->planes <= MAX_CHANNELS) {
        s->kernels->clamp_row(row, pitch_of(s, level) * s->planes, rows->range);
    }
}

static void store_in_block(const Downsampler *s, ptrdiff_t y, const float *row, ptrdiff_t pitch) {
    const MipBlock *block = &s->block;
    if (block->gathered) {
        mip_block_put_gathered(block, y, row);
    } else {
        s->kernels->interleave_row(mip_block_row(block, y), row, pitch, s->planes, block->width);
        mip_block_copy_to_border(block, y);
    }
}

// NOLINTNEXTLINE(misc-no-recursion)
static const float *row_of(Rows *rows, int level, ptrdiff_t y) {
    const Downsampler *s = rows->downsampler;
    float *row = rows->rows[level]; // NOLINT(*ArrayBound): no count of halvings is negative.
    if (rows->held[level] == y) {
        return row;
    }
    rows->held[level] = y;
    if (level == 0) {
        s->kernels->read_row(&s->texels, y, row, pitch_of(s, 0), &rows->range);
    } else {
        halve_into(row, rows, level, y);
    }
    if (s->block.texels != NULL && level == s->last_level - 1 && y < rows->block_end) {
        store_in_block(s, y, row, pitch_of(s, level));
    }
    return row;
}

static Range joined(Range a, Range b) {
    return (Range){fminf(a.low, b.low), fmaxf(a.high, b.high)};
}

static void downsample_rows(const Job *job, ptrdiff_t task, int seat) {
    const Downsampler *s = (const Downsampler *)job;
    Rows rows = {.downsampler = s, .range = EMPTY_RANGE};
    float *scratch = s->scratch + s->floats_per_seat * (size_t)seat;
    for (int level = 0; level <= s->last_level; level++) {
        rows.held[level] = -1;
        rows.rows[level] = scratch + pitch_of(s, level) * s->planes;
        scratch += floats_of(s, level);
    }
    ptrdiff_t width = s->width;
    ptrdiff_t height = s->height;
    ptrdiff_t top = task * s->rows_per_task;
    ptrdiff_t bottom = top + s->rows_per_task;
    rows.block_end = bottom < height ? 2 * bottom : s->block.height;
    for (ptrdiff_t y = top; y < bottom && y < height; y++) {
        const float *row = row_of(&rows, s->last_level, y);
        for (int plane = 0; plane < s->planes; plane++) {
            memcpy(s->out + (plane * height + y) * width, row + plane * pitch_of(s, s->last_level),
                   (size_t)width * sizeof *row);
        }
    }
    s->ranges[seat] = joined(s->ranges[seat], rows.range);
}

static ptrdiff_t halved(ptrdiff_t size, int level, int halvings) {
    return halved_size(size, level < halvings ? level : halvings);
}

bool downsampler_prepare(Downsampler *s) {
    const Texels *texels = &s->texels;
    s->planes = texels->kind == TEXEL_KIND_VALUES ? texels->channels
                : texels->kind == TEXEL_KIND_SUM  ? 1
                : texels->covariances             ? COVARIANCE_PLANES
                                                  : MOMENT_PLANES;
    s->last_level = s->halvings_across > s->halvings_down ? s->halvings_across : s->halvings_down;
    s->width = halved(texels->width, s->last_level, s->halvings_across);
    s->height = halved(texels->height, s->last_level, s->halvings_down);
    s->floats_per_seat = 0;
    for (int level = 0; level <= s->last_level; level++) {
        s->widths[level] = halved(texels->width, level, s->halvings_across);
        s->heights[level] = halved(texels->height, level, s->halvings_down);
        s->floats_per_seat += (size_t)floats_of(s, level);
    }
    ptrdiff_t height = s->height;
    // Neighbouring rows of an odd size share what they read, and so go together.
    s->rows_per_task = 4 + TASK_TEXELS * height / (texels->width * texels->height);
    job_init(&s->job, downsample_rows, (height + s->rows_per_task - 1) / s->rows_per_task);
    s->scratch = calloc(s->floats_per_seat * (size_t)s->job.threads, sizeof *s->scratch);
    s->ranges = malloc((size_t)s->job.threads * sizeof *s->ranges);
    for (int seat = 0; s->ranges != NULL && seat < s->job.threads; seat++) {
        s->ranges[seat] = EMPTY_RANGE;
    }
    return s->scratch != NULL && s->ranges != NULL;
}

Range downsampler_range(const Downsampler *s) {
    Range range = s->ranges[0];
    for (int seat = 1; seat < s->job.threads; seat++) {
        range = joined(range, s->ranges[seat]);
    }
    return range;
}

Texels downsampler_result(const Downsampler *s) {
    ptrdiff_t size = sizeof *s->out;
    return (Texels){.data = (const char *)s->out,
                    .width = s->width,
                    .height = s->height,
                    .channels = s->planes,
                    .size = (int)size,
                    .row_stride = s->width * size,
                    .texel_stride = size,
                    .channel_stride = s->height * s->width * size,
                    .gain = {1, 1, 1, 1, 1, 1},
                    .kind = TEXEL_KIND_VALUES};
}

void downsampler_release(Downsampler *s) {
    free(s->scratch);
    free(s->ranges);
}
