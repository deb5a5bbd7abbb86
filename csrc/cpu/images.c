#include "cpu/images.h"

#define TONE_MAP_TASK_PIXELS ((ptrdiff_t)RUN_PIXELS * 64)

static void tone_map_task(const Job *job, ptrdiff_t task, int seat) {
    (void)seat;
    const ToneMapJob *d = (const ToneMapJob *)job;
    _Alignas(MAX_REGISTER_BYTES) float pixels[RUN_PIXELS * PIXEL_FLOATS];
    ptrdiff_t start = task * TONE_MAP_TASK_PIXELS;
    for (ptrdiff_t at = start; at < start + TONE_MAP_TASK_PIXELS && at < d->pixels;
         at += RUN_PIXELS) {
        int count = run_length(at, d->pixels);
        d->image_kernels->load(d->linear + at * PIXEL_FLOATS, pixels, count);
        d->image_kernels->store(&d->settings, NULL, pixels, d->out + at * 4, count);
    }
}

void tone_map_prepare(ToneMapJob *tone_map) {
    job_init(&tone_map->job, tone_map_task, pieces(tone_map->pixels, TONE_MAP_TASK_PIXELS));
}

static void finish_row(const Job *job, ptrdiff_t row, int seat) {
    (void)seat;
    const FinishJob *finish = (const FinishJob *)job;
    const ImageKernels *kernels = finish->binding->image_kernels;
    ptrdiff_t bytes = pixel_bytes(&finish->binding->first.settings);
    PIXELS_BUFFER(pixels);
    for (ptrdiff_t column = 0; column < finish->width; column += RUN_PIXELS) {
        ptrdiff_t at = row * finish->width + column;
        int count = run_length(column, finish->width);
        Run run = {.x = centred(column, finish->width),
                   .y = centred(row, finish->height),
                   .vectors = (int)pieces(count, kernels->lanes)};
        kernels->load(finish->linear + at * PIXEL_FLOATS, pixels, count);
        stages_finish(finish->binding, &run, pixels, finish->out + at * bytes, count);
    }
}

void finish_prepare(FinishJob *finish) { job_init(&finish->job, finish_row, finish->height); }

static void filter_row(const Job *job, ptrdiff_t row, int seat) {
    (void)seat;
    const FilterJob *filter = (const FilterJob *)job;
    const ImageKernels *kernels = filter->image_kernels;
    static const Settings linear = {0};
    _Alignas(MAX_REGISTER_BYTES) float pixels[RUN_PIXELS * PIXEL_FLOATS];
    for (ptrdiff_t column = 0; column < filter->width; column += RUN_PIXELS) {
        int count = run_length(column, filter->width);
        Run run = {.x = centred(column, filter->width),
                   .y = centred(row, filter->height),
                   .vectors = (int)pieces(count, kernels->lanes)};
        kernels->filter(&filter->filtering, &run, pixels);
        kernels->store(&linear, NULL, pixels,
                       filter->out + (row * filter->width + column) * PIXEL_FLOATS, count);
    }
}

void filter_prepare(FilterJob *filter) {
    filter->filtering.width = (float)filter->width;
    filter->filtering.height = (float)filter->height;
    job_init(&filter->job, filter_row, filter->height);
}
