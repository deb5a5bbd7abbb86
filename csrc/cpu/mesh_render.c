#include "cpu/mesh_render.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define TASK_VERTICES 8192
#define TASK_CHUNKS 64
// The pixel_cost() up to which a whole tile is drawn soon enough for Ctrl-C.
#define TILE_COST 256

static int smaller(ptrdiff_t a, ptrdiff_t b) { return (int)(a < b ? a : b); }

static void project_task(const Job *job, ptrdiff_t task, int seat) {
    (void)seat;
    const MeshRender *render = (const MeshRender *)job;
    int end = smaller((task + 1) * TASK_VERTICES, render->raster.vertex_count);
    render->raster_kernels->project(&render->raster, (int)task * TASK_VERTICES, end);
}

static void bound_task(const Job *job, ptrdiff_t task, int seat) {
    (void)seat;
    const MeshRender *render = (const MeshRender *)job;
    int end =
        smaller((task + 1) * TASK_CHUNKS, pieces(render->raster.triangle_count, CHUNK_TRIANGLES));
    for (int chunk = (int)task * TASK_CHUNKS; chunk < end; chunk++) {
        render->raster_kernels->bound(&render->raster, chunk);
    }
}

typedef struct {
    int x, y; // its first pixel, within the window
    TileView view;
} Place;

static Place place_of(const MeshRender *render, ptrdiff_t strip) {
    Place place = {(int)(strip % render->columns) * TILE_PIXELS,
                   (int)(strip / render->columns) * render->strip_pixels, render->window};
    place.view.width = smaller(TILE_PIXELS, render->window.width - place.x);
    place.view.height = smaller(render->strip_pixels, render->window.height - place.y);
    place.view.left += (float)place.x;
    place.view.top += (float)place.y;
    return place;
}

static void fail(const MeshRender *render, RasterStatus status) {
    atomic_store(&((MeshRender *)render)->status, status);
}

static void rasterise(const MeshRender *render, const Place *place, Fragments *fragments) {
    Layers layers;
    render->raster_kernels->draw(&render->raster, place->x / TILE_PIXELS, place->y / TILE_PIXELS,
                                 &layers);
    if (layers.status) {
        fail(render, layers.status);
    }
    int above = place->y % TILE_PIXELS * place->view.across * TILE_STRIDE;
    for (int k = 0; k < layers.count; k++) {
        const int32_t *triangles = layers.items[k]->triangle + above;
        if (!render->status
            && !fragments_add_layer(fragments, &render->raster, &place->view, triangles)) {
            fail(render, RASTER_OUT_OF_MEMORY);
        }
        if (layers.items[k] != &layers.opaque) {
            free(layers.items[k]);
        }
    }
}

static void shade_batch(const MaterialBinding *binding, const RenderParameters *parameters,
                        Fragment **batch, int count) {
    _Alignas(MAX_REGISTER_BYTES) float hits[RUN_PIXELS * HIT_FLOATS];
    PIXELS_BUFFER(rows);
    PIXELS_BUFFER(pixels);
    const ImageKernels *kernels = binding->image_kernels;
    for (ptrdiff_t k = 0; k < count; k++) {
        memcpy(rows + 4 * k, batch[k]->values, sizeof batch[k]->values);
    }
    Run run = {.vectors = (int)pieces(count, kernels->lanes), .hits = hits};
    kernels->load(rows, pixels, count);
    kernels->trace_mesh(parameters, &run, pixels);
    stages_shade(binding, parameters, run, pixels);
    static const Settings linear = {0};
    kernels->store(&linear, NULL, pixels, rows, count);
    for (ptrdiff_t k = 0; k < count; k++) {
        memcpy(batch[k]->values, rows + 4 * k, sizeof batch[k]->values);
    }
}

// The fragments of a group come in runs. `first` starts the first.
static void shade_group(const MeshRender *render, const Fragments *fragments, Fragment *first) {
    int group = first->group;
    const float *row = render->bindings->first.materials.rows + 4L * group;
    const MaterialBinding *binding = &render->bindings[index_below(row[0], render->binding_count)];
    RenderParameters parameters = bind_material(binding, index_below(row[1], binding->materials));
    Fragment *batch[RUN_PIXELS];
    const Fragment *end = fragments->items + fragments->count;
    int count = 0;
    for (; first != NULL; first = first->next ? &fragments->items[first->next - 1] : NULL) {
        for (Fragment *f = first; f < end && f->group == group; f++) {
            batch[count++] = f;
            if (count == RUN_PIXELS) {
                shade_batch(binding, &parameters, batch, count);
                count = 0;
            }
        }
    }
    if (count > 0) {
        shade_batch(binding, &parameters, batch, count);
    }
}

// A group at a time, so that every lane of a vector is at work on one material.
static void shade(const MeshRender *render, Fragments *fragments) {
    int32_t *heads = calloc((size_t)render->raster.group_count, sizeof *heads);
    if (heads == NULL) {
        fail(render, RASTER_OUT_OF_MEMORY);
        return;
    }
    Fragment *items = fragments->items;
    for (int k = fragments->count - 1; k >= 0; k--) {
        if (k == 0 || items[k - 1].group != items[k].group) {
            items[k].next = heads[items[k].group];
            heads[items[k].group] = k + 1;
        }
    }
    for (int k = 0, group = -1; k < fragments->count; k++) {
        if (items[k].group != group && heads[items[k].group] == k + 1) {
            shade_group(render, fragments, &items[k]);
        }
        group = items[k].group;
    }
    free(heads);
}

static void write_tile(const MeshRender *render, const Place *place, const Fragments *fragments) {
    const MaterialBinding *binding = render->bindings;
    const Settings *settings = &binding->first.settings;
    float resolved[TILE_PIXELS * TILE_PIXELS * PIXEL_FLOATS];
    _Alignas(MAX_REGISTER_BYTES) float pixels[TILE_PIXELS * PIXEL_FLOATS];
    bool is_blank = fragments->count == 0 && !has_backdrop(settings);
    if (!is_blank) {
        fragments_resolve(fragments, resolved);
    }
    int width = place->view.width;
    for (ptrdiff_t y = 0; y < place->view.height; y++) {
        char *out =
            render->out + (place->y + y) * render->row_bytes + place->x * pixel_bytes(settings);
        if (is_blank) {
            memset(out, 0, (size_t)(width * pixel_bytes(settings)));
            continue;
        }
        Run run = {.x = place->view.left + 0.5F,
                   .y = place->view.top + (float)y + 0.5F,
                   .vectors = (int)pieces(width, binding->image_kernels->lanes)};
        binding->image_kernels->load(resolved + y * TILE_PIXELS * PIXEL_FLOATS, pixels, width);
        stages_finish(binding, &run, pixels, out, width);
    }
}

static void draw_task(const Job *job, ptrdiff_t strip, int seat) {
    (void)seat;
    const MeshRender *render = (const MeshRender *)job;
    if (render->status) {
        return;
    }
    Place place = place_of(render, strip);
    Fragments fragments = {0};
    rasterise(render, &place, &fragments);
    if (fragments.count > 0) {
        shade(render, &fragments);
    }
    write_tile(render, &place, &fragments);
    free(fragments.items);
}

// Each strip rasterises its whole tile, which is little beside pixels that cost this much.
static int strip_height(const MeshRender *render) {
    ptrdiff_t cost = pixel_cost(&render->bindings->first.settings);
    int height = TILE_PIXELS;
    while (height > 1 && height * cost > (ptrdiff_t)TILE_PIXELS * TILE_COST) {
        height /= 2;
    }
    return height;
}

bool mesh_render_open(MeshRender *render) {
    Raster *raster = &render->raster;
    raster->width = render->window.width * render->window.across;
    raster->height = render->window.height * render->window.across;
    raster->tile_samples = TILE_PIXELS * render->window.across;
    render->columns = (int)pieces(render->window.width, TILE_PIXELS);
    render->strip_pixels = strip_height(render);
    atomic_init(&render->status, RASTER_OK);
    size_t chunks = (size_t)pieces(raster->triangle_count, CHUNK_TRIANGLES);
    raster->projected = malloc((size_t)raster->vertex_count * sizeof *raster->projected);
    raster->ranges = malloc((size_t)raster->triangle_count * sizeof *raster->ranges);
    raster->chunk_ranges = malloc(chunks * sizeof *raster->chunk_ranges);
    return raster->projected && raster->ranges && raster->chunk_ranges;
}

void mesh_render_prepare(MeshRender *render, MeshPhase phase) {
    const Raster *raster = &render->raster;
    if (phase == MESH_PROJECT) {
        job_init(&render->job, project_task, pieces(raster->vertex_count, TASK_VERTICES));
    } else if (phase == MESH_BOUND) {
        job_init(&render->job, bound_task,
                 pieces(raster->triangle_count, (ptrdiff_t)TASK_CHUNKS * CHUNK_TRIANGLES));
    } else {
        job_init(&render->job, draw_task,
                 render->columns * pieces(render->window.height, render->strip_pixels));
    }
}

void mesh_render_release(MeshRender *render) {
    free(render->raster.projected);
    free(render->raster.ranges);
    free(render->raster.chunk_ranges);
}
