#include "cpu/render.h"

#include <math.h>
#include <string.h>

#define TASK_RUNS 8

typedef struct {
    ptrdiff_t start, end;
} Columns;

static ptrdiff_t within(double x, Columns limits) {
    return x < (double)limits.start ? limits.start
           : x < (double)limits.end ? (ptrdiff_t)x
                                    : limits.end;
}

// The part of `piece` that lies inside the outline, on the row whose centre is at y.
static Columns inside_outline(const Render *render, float y, Columns piece) {
    float left = INFINITY;
    float right = -INFINITY;
    for (int i = 0; i < OUTLINE_SIDES; i++) {
        const float *a = render->outline[i];
        const float *b = render->outline[(i + 1) % OUTLINE_SIDES];
        if ((a[1] <= y) != (b[1] <= y)) {
            float x = a[0] + (b[0] - a[0]) * (y - a[1]) / (b[1] - a[1]);
            left = x < left ? x : left;
            right = x > right ? x : right;
        }
    }
    double middle = (double)render->width / 2;
    piece.start = within(middle + left, piece);
    piece.end = within(middle + right + 1, piece);
    return piece;
}

// What shaders/integrators/layers.h needs.
typedef struct {
    const MaterialBinding *binding;
    const RenderParameters *parameters;
    const Run *run;
} Rays;

typedef struct {
    bool has_next_layer;
} Hits;

typedef float *Pixels;

static Hits trace_layer(Rays rays, int layer) {
    return (Hits){rays.binding->image_kernels->trace(rays.parameters, rays.run, layer)};
}

static Pixels shade_layer(Rays rays, Hits hits, int layer, Pixels pixels) {
    (void)hits;
    PIXELS_BUFFER(behind);
    stages_shade(rays.binding, rays.parameters, *rays.run, layer == 0 ? pixels : behind);
    if (layer > 0) {
        rays.binding->image_kernels->composite(pixels, behind, rays.run->vectors);
    }
    return pixels;
}

#define FUNCTION static
#include "integrators/layers.h"

// Pixels in `columns` get the shape if `traced`, and the backdrop if there is one.
static void render_columns(const Render *render, const RenderParameters *parameters, ptrdiff_t row,
                           Columns columns, bool traced) {
    _Alignas(MAX_REGISTER_BYTES) float hits[RUN_PIXELS * HIT_FLOATS];
    PIXELS_BUFFER(pixels);
    const Settings *settings = &parameters->settings;
    ptrdiff_t bytes = pixel_bytes(settings);
    char *out = render->out + row * render->width * bytes;
    if (!traced && !has_backdrop(settings)) {
        memset(out + columns.start * bytes, 0, (size_t)((columns.end - columns.start) * bytes));
        return;
    }
    Run run = {.y = centred(row % render->height, render->height), .hits = hits};
    for (ptrdiff_t column = columns.start; column < columns.end; column += RUN_PIXELS) {
        int count = run_length(column, columns.end);
        run.x = centred(column, render->width);
        run.vectors = (int)pieces(count, render->binding->image_kernels->lanes);
        if (traced) {
            composite_layers(*settings, (Rays){render->binding, parameters, &run}, pixels);
        } else {
            memset(pixels, 0, sizeof pixels);
        }
        stages_finish(render->binding, &run, pixels, out + column * bytes, count);
    }
}

static void render_piece(const Render *render, ptrdiff_t row, Columns piece) {
    RenderParameters parameters = bind_material(render->binding, row / render->height);
    Columns inside = inside_outline(render, centred(row % render->height, render->height), piece);
    // Pixels beside the shape fill its last vector at no cost.
    int lanes = render->binding->image_kernels->lanes;
    inside.end =
        within((double)(inside.start + pieces(inside.end - inside.start, lanes) * lanes), piece);
    render_columns(render, &parameters, row, (Columns){piece.start, inside.start}, false);
    render_columns(render, &parameters, row, inside, true);
    render_columns(render, &parameters, row, (Columns){inside.end, piece.end}, false);
}

static ptrdiff_t total_pieces(const Render *render) {
    return render->images * render->height * pieces(render->width, render->piece_pixels);
}

static void render_task(const Job *job, ptrdiff_t task, int seat) {
    (void)seat;
    const Render *render = (const Render *)job;
    ptrdiff_t pieces_per_row = pieces(render->width, render->piece_pixels);
    ptrdiff_t end = total_pieces(render);
    ptrdiff_t index = task * render->pieces_per_task;
    for (ptrdiff_t done = 0; done < render->pieces_per_task && index < end; done++, index++) {
        Columns piece = {index % pieces_per_row * render->piece_pixels, render->width};
        piece.end = within((double)(piece.start + render->piece_pixels), piece);
        render_piece(render, index / pieces_per_row, piece);
    }
}

// A task is some rows, or a piece of one when the rows are long or the pixels costly.
void render_prepare(Render *render) {
    ptrdiff_t cost = pixel_cost(&render->binding->first.settings);
    render->piece_pixels = pieces((ptrdiff_t)TASK_RUNS * RUN_PIXELS / 16, cost) * 16;
    render->pieces_per_task = pieces(render->piece_pixels, render->width > 0 ? render->width : 1);
    job_init(&render->job, render_task, pieces(total_pieces(render), render->pieces_per_task));
}
