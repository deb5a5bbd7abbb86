#include "cpu/fragments.h"

#include <stdlib.h>
#include <string.h>

#include "prelude/c_scalar.h"
#include "scene/face.h"

#define MAX_SAMPLES (SAMPLES_ACROSS * SAMPLES_ACROSS)

// The centre comes first, so that a surface which holds it is shaded there.
static const int VISITING_ORDER[MAX_SAMPLES] = {4, 1, 3, 5, 7, 0, 2, 6, 8};

static real3 corner_of(const Raster *raster, int triangle, int corner) {
    const float *position = vertex_position(raster, corner_index(raster, triangle, corner));
    return (real3){position[0], position[1], position[2]};
}

static Face face_of(const Raster *raster, int triangle) {
    return face_through((float)group_index(raster, triangle), corner_of(raster, triangle, 0),
                        corner_of(raster, triangle, 1), corner_of(raster, triangle, 2));
}

// In the scene.
static float pixel_size_at(const Raster *raster, const TileView *view, real3 p) {
    const double *to_w = raster->matrix[3];
    return (float)(view->pixel_size * (to_w[0] * p.x + to_w[1] * p.y + to_w[2] * p.z + to_w[3]));
}

static inline Fragment fragment_at(const TileView *view, int x, int y, int sample, int triangle,
                                   int group) {
    int right = sample % SAMPLES_ACROSS;
    int down = sample / SAMPLES_ACROSS;
    const float spacing = 1.0F / SAMPLES_ACROSS;
    return (Fragment){{view->left + (float)x + 0.5F + (float)(right - 1) * spacing,
                       view->top + (float)y + 0.5F + (float)(down - 1) * spacing, (float)triangle,
                       1},
                      group,
                      0,
                      (uint16_t)(y * TILE_PIXELS + x),
                      0};
}

// Returns how many fragments it wrote.
static __attribute__((noinline)) int split_pixel(const Raster *raster, const TileView *view, int x,
                                                 int y, const int32_t *corner,
                                                 Fragment *fragments) {
    Face faces[MAX_SAMPLES];
    int seen[MAX_SAMPLES];
    int owners[MAX_SAMPLES];
    int distinct = 0;
    int count = 0;
    for (int k = 0; k < MAX_SAMPLES; k++) {
        int sample = VISITING_ORDER[k];
        int triangle = corner[sample / SAMPLES_ACROSS * TILE_STRIDE + sample % SAMPLES_ACROSS];
        if (triangle < 0 || triangle >= raster->triangle_count) {
            continue;
        }
        int known = 0;
        while (known < distinct && seen[known] != triangle) {
            known++;
        }
        if (known == distinct) {
            faces[count] = face_of(raster, triangle);
            int owner = 0;
            while (owner < count
                   && !continues(faces[owner], faces[count],
                                 pixel_size_at(raster, view, faces[owner].middle))) {
                owner++;
            }
            if (owner == count) {
                fragments[count++] =
                    fragment_at(view, x, y, sample, triangle, (int)faces[owner].group);
            }
            seen[distinct] = triangle;
            owners[distinct++] = owner;
        }
        fragments[owners[known]].samples |= (uint16_t)(1U << sample);
    }
    return count;
}

static int add_pixel(const Raster *raster, const TileView *view, int x, int y,
                     const int32_t *corner, Fragment *fragments) {
    int triangle = corner[0];
    if (view->across > 1) {
        // Two samples at a time.
        uint64_t twice = (uint32_t)triangle * 0x100000001U;
        uint64_t differs = 0;
#pragma GCC unroll 3
        for (ptrdiff_t row = 0; row < SAMPLES_ACROSS; row++) {
            uint64_t pair = 0;
            memcpy(&pair, corner + row * TILE_STRIDE, sizeof pair);
            differs |= (pair ^ twice) | (uint32_t)(corner[row * TILE_STRIDE + 2] ^ triangle);
        }
        if (differs) {
            return split_pixel(raster, view, x, y, corner, fragments);
        }
    }
    if (triangle < 0 || triangle >= raster->triangle_count) {
        return 0;
    }
    *fragments =
        fragment_at(view, x, y, VISITING_ORDER[0], triangle, group_index(raster, triangle));
    fragments->samples = (1U << MAX_SAMPLES) - 1;
    return 1;
}

static bool make_room(Fragments *fragments, int more) {
    if (fragments->count + more > fragments->capacity) {
        int capacity = 2 * (fragments->count + more);
        Fragment *grown = realloc(fragments->items, (size_t)capacity * sizeof *grown);
        if (grown == NULL) {
            return false;
        }
        fragments->items = grown;
        fragments->capacity = capacity;
    }
    return true;
}

bool fragments_add_layer(Fragments *fragments, const Raster *raster, const TileView *view,
                         const int32_t *triangles) {
    // Copies, which the compiler knows that no fragment overwrites.
    const TileView tile = *view;
    view = &tile;
    for (int y = 0; y < view->height; y++) {
        if (!make_room(fragments, TILE_PIXELS * MAX_SAMPLES)) {
            return false;
        }
        const int32_t *corner = triangles + (ptrdiff_t)y * view->across * TILE_STRIDE;
        Fragment *next = fragments->items + fragments->count;
        for (int x = 0; x < view->width; x++, corner += view->across) {
            next += add_pixel(raster, view, x, y, corner, next);
        }
        fragments->count = (int)(next - fragments->items);
    }
    fragments->layers++;
    return true;
}

typedef float Color __attribute__((vector_size(16)));

// A lone sample at the centre stands for all of its pixel's.
void fragments_resolve(const Fragments *fragments, float *pixels) {
    float hidden[TILE_PIXELS * TILE_PIXELS][MAX_SAMPLES];
    bool layered = fragments->layers > 1;
    memset(pixels, 0, sizeof(float) * 4 * TILE_PIXELS * TILE_PIXELS);
    if (layered) {
        memset(hidden, 0, sizeof hidden);
    }
    for (const Fragment *f = fragments->items; f < fragments->items + fragments->count; f++) {
        float weight = 1;
        if (layered || f->samples != (1U << MAX_SAMPLES) - 1) {
            weight = 0;
            for (int sample = 0; sample < MAX_SAMPLES; sample++) {
                float open = (float)(f->samples >> sample & 1);
                if (layered) {
                    open *= 1 - hidden[f->pixel][sample];
                    hidden[f->pixel][sample] += open * f->values[3];
                }
                weight += open;
            }
            weight /= MAX_SAMPLES;
        }
        Color color;
        Color sum;
        float *pixel = pixels + 4L * f->pixel;
        memcpy(&color, f->values, sizeof color);
        memcpy(&sum, pixel, sizeof sum);
        sum += weight * color;
        memcpy(pixel, &sum, sizeof sum);
        // Ninths do not add up to exactly 1.
        if (weight < 1 && sum[3] > 0.999999F) {
            pixel[3] = 1;
        }
    }
}
