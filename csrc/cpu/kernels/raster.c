// The rasteriser. Compiled once per instruction set.
//
// Corners snap to 1/256 of a sample, and each edge's crossing of a row comes from its two corners
// alone, top one first. Triangles that share an edge therefore leave no gap and do not overlap.
#include <math.h>
#include <stdlib.h>

#include "cpu/kernels/streams.h"
#include "cpu/raster.h"

#define SUBSAMPLES 256
// Only a triangle that reaches this many windows from the centre is cut at the sides.
#define GUARD 4
#define PLANES 5

typedef struct {
    double at[4];
} Clip;

FUNCTION Clip to_clip(const Raster *raster, int vertex) {
    const float *p = vertex_position(raster, vertex);
    Clip clip;
    for (int k = 0; k < 4; k++) {
        const double *m = raster->matrix[k];
        clip.at[k] = m[0] * p[0] + m[1] * p[1] + m[2] * p[2] + m[3];
    }
    return clip;
}

// Positive inside. Plane 0 is the near one.
FUNCTION double clearance(Clip c, int plane) {
    double side = c.at[(plane - 1) / 2];
    return plane == 0 ? c.at[3] + c.at[2] : GUARD * c.at[3] + (plane % 2 ? side : -side);
}

FUNCTION int32_t snap(double device, int samples) {
    double inside = device > -2 * GUARD ? (device < 2 * GUARD ? device : 2 * GUARD) : -2 * GUARD;
    return (int32_t)__builtin_floor((inside + 1) * samples * (SUBSAMPLES >> 1) + 0.5)
           - SUBSAMPLES / 2;
}

FUNCTION Projected to_screen(const Raster *raster, Clip c) {
    double inverse = 1 / c.at[3];
    return (Projected){snap(c.at[0] * inverse, raster->width),
                       snap(c.at[1] * inverse, raster->height), (float)(c.at[2] * inverse), 0};
}

KERNEL void project(const Raster *raster, int first, int end) {
    for (int vertex = first; vertex < end; vertex++) {
        Clip clip = to_clip(raster, vertex);
        Projected p = to_screen(raster, clip);
        for (int plane = 0; plane < PLANES; plane++) {
            p.outside |= !(clearance(clip, plane) >= 0) << plane;
        }
        raster->projected[vertex] = p;
    }
}

// Each plane can add one corner.
typedef struct {
    int count;
    Projected corners[3 + PLANES];
} Polygon;

// Sutherland and Hodgman 1974, "Reentrant Polygon Clipping".
static int cut(const Clip *from, int count, int plane, Clip *to) {
    int kept = 0;
    for (int k = 0; k < count && kept < 3 + PLANES; k++) {
        Clip a = from[k];
        Clip b = from[(k + 1) % count];
        bool a_inside = clearance(a, plane) >= 0;
        if (a_inside) {
            to[kept++] = a;
        }
        if (a_inside != (clearance(b, plane) >= 0) && kept < 3 + PLANES) {
            // Always from the inner end, so that the neighbour gets the same point.
            Clip inner = a_inside ? a : b;
            Clip outer = a_inside ? b : a;
            double t =
                clearance(inner, plane) / (clearance(inner, plane) - clearance(outer, plane));
            for (int c = 0; c < 4; c++) {
                to[kept].at[c] = inner.at[c] + t * (outer.at[c] - inner.at[c]);
            }
            kept++;
        }
    }
    return kept;
}

static __attribute__((noinline)) void clip_triangle(const Raster *raster, int triangle,
                                                    Polygon *polygon) {
    Clip corners[2][3 + PLANES];
    int count = 3;
    for (int k = 0; k < 3; k++) {
        corners[0][k] = to_clip(raster, corner_index(raster, triangle, k));
    }
    for (int plane = 0; plane < PLANES; plane++) {
        count = cut(corners[plane % 2], count, plane, corners[1 - plane % 2]);
    }
    for (int k = 0; k < count; k++) {
        polygon->corners[k] = to_screen(raster, corners[PLANES % 2][k]);
    }
    polygon->count = count;
}

FUNCTION void polygon_of(const Raster *raster, int triangle, Polygon *polygon) {
    Projected *p = polygon->corners;
    for (int k = 0; k < 3; k++) {
        p[k] = raster->projected[corner_index(raster, triangle, k)];
    }
    polygon->count = p[0].outside & p[1].outside & p[2].outside ? 0 : 3;
    if (polygon->count && (p[0].outside | p[1].outside | p[2].outside)) {
        clip_triangle(raster, triangle, polygon);
    }
}

// Twice the area. With y down, it is negative for a front face.
FUNCTION int64_t area_of(Projected a, Projected b, Projected c) {
    return (int64_t)(b.x - a.x) * (c.y - a.y) - (int64_t)(c.x - a.x) * (b.y - a.y);
}

FUNCTION int lesser(int a, int b) { return a < b ? a : b; }
FUNCTION int greater(int a, int b) { return a > b ? a : b; }
FUNCTION int next_sample(int32_t coordinate) { return (coordinate + SUBSAMPLES - 1) >> 8; }

static const TileRange NO_TILES = {UINT8_MAX, UINT8_MAX, 0, 0};

FUNCTION TileRange tiles_of(const Raster *raster, int triangle) {
    int flags = raster->group_flags[group_index(raster, triangle)];
    Polygon polygon;
    polygon_of(raster, triangle, &polygon);
    if (!(flags & GROUP_DRAWN) || polygon.count < 3) {
        return NO_TILES;
    }
    const Projected *p = polygon.corners;
    int64_t area = 0;
    Projected low = p[0];
    Projected high = p[0];
    for (int k = 1; k < polygon.count; k++) {
        area += area_of(p[0], p[k - 1], p[k]);
        low = (Projected){.x = lesser(low.x, p[k].x), .y = lesser(low.y, p[k].y)};
        high = (Projected){.x = greater(high.x, p[k].x), .y = greater(high.y, p[k].y)};
    }
    int left = greater(next_sample(low.x), 0);
    int top = greater(next_sample(low.y), 0);
    int right = lesser(high.x >> 8, raster->width - 1);
    int bottom = lesser(next_sample(high.y), raster->height) - 1;
    if (left > right || top > bottom || area == 0 || (area > 0 && !(flags & GROUP_DOUBLE_SIDED))) {
        return NO_TILES;
    }
    int side = raster->tile_samples;
    return (TileRange){(uint8_t)(left / side), (uint8_t)(top / side), (uint8_t)(right / side),
                       (uint8_t)(bottom / side)};
}

KERNEL void bound(const Raster *raster, int chunk) {
    TileRange all = NO_TILES;
    int end = lesser((chunk + 1) * CHUNK_TRIANGLES, raster->triangle_count);
    for (int triangle = chunk * CHUNK_TRIANGLES; triangle < end; triangle++) {
        TileRange r = raster->ranges[triangle] = tiles_of(raster, triangle);
        all = (TileRange){(uint8_t)lesser(all.left, r.left), (uint8_t)lesser(all.top, r.top),
                          (uint8_t)greater(all.right, r.right),
                          (uint8_t)greater(all.bottom, r.bottom)};
    }
    raster->chunk_ranges[chunk] = all;
}

typedef struct {
    int left, top, side; // in samples
    bool is_blended;     // the triangle that is being drawn
    Layers *layers;
} Tile;

typedef struct {
    double base, run, inverse;
} Edge;

FUNCTION Edge edge_of(Projected top, Projected bottom) {
    double fall = bottom.y - top.y;
    double run = bottom.x - top.x;
    return (Edge){top.x * fall - run * top.y, run * SUBSAMPLES, 1 / (fall * SUBSAMPLES)};
}

// The first sample at or after the edge. The sum is of whole numbers, and exact.
FUNCTION int crossing(Edge edge, int row) {
    return (int)__builtin_ceil((edge.base + edge.run * row) * edge.inverse);
}

#define LANE_INDEX(unused, i) (i)

FUNCTION void clear(Layer *layer, int rows) {
    for (int at = 0; at < rows * TILE_STRIDE; at++) {
        layer->depth[at] = INFINITY;
        layer->triangle[at] = -1;
    }
}

static __attribute__((noinline)) bool add_layer(Layers *layers, int rows) {
    Layer *layer =
        layers->count < MAX_LAYERS ? aligned_alloc(_Alignof(Layer), sizeof *layer) : NULL;
    if (layer == NULL) {
        layers->status = layers->count < MAX_LAYERS ? RASTER_OUT_OF_MEMORY : RASTER_TOO_MANY_LAYERS;
        return false;
    }
    clear(layer, rows);
    layers->items[layers->count++] = layer;
    return true;
}

// Of two at one depth, the earlier triangle is in front.
FUNCTION mask is_in_front(const Layer *layer, int at, real z, mask triangle) {
    real depth = *(const real *)&layer->depth[at];
    return (z < depth) | ((z == depth) & (triangle < *(const mask *)&layer->triangle[at]));
}

// A step of an insertion sort, in the lanes where z is finite. Bavoil et al. 2007, "Multi-Fragment
// Effects on the GPU using the k-Buffer".
FUNCTION void insert(Tile tile, int at, real z, mask triangle) {
    Layers *layers = tile.layers;
    for (int k = 0; any(z < INFINITY) && (k < layers->count || add_layer(layers, tile.side)); k++) {
        real *depths = (real *)&layers->items[k]->depth[at];
        mask *triangles = (mask *)&layers->items[k]->triangle[at];
        mask wins = is_in_front(layers->items[k], at, z, triangle);
        real further = select(wins, *depths, z);
        mask swapped = wins & (triangle ^ *triangles);
        *depths = select(wins, z, *depths);
        *triangles ^= swapped;
        triangle ^= swapped;
        z = further;
    }
}

FUNCTION void fill_span(Tile tile, int row, int start, int end, float depth, float slope,
                        int triangle) {
    Layer *opaque = &tile.layers->opaque;
    for (int x = start & -LANES; x < end; x += LANES) {
        int at = row * TILE_STRIDE + x;
        mask column = (mask){EACH_LANE(LANE_INDEX, 0)} + x;
        real z = depth + slope * integer_to_real(column);
        mask inside = (column >= start) & (column < end);
        if (tile.is_blended) {
            inside &= is_in_front(opaque, at, z, (mask){0} + triangle);
            insert(tile, at, select(inside, z, INFINITY), ~inside | triangle);
        } else {
            real *depths = (real *)&opaque->depth[at];
            mask *triangles = (mask *)&opaque->triangle[at];
            mask wins = inside & (z < *depths);
            *depths = select(wins, z, *depths);
            *triangles = (wins & triangle) | (~wins & *triangles);
        }
    }
}

FUNCTION void order(Projected *upper, Projected *lower) {
    Projected a = *upper;
    Projected b = *lower;
    *upper = a.y <= b.y ? a : b;
    *lower = a.y <= b.y ? b : a;
}

FUNCTION void fill(Tile tile, Projected a, Projected b, Projected c, int triangle) {
    order(&a, &b);
    order(&b, &c);
    order(&a, &b);
    int64_t area = area_of(a, b, c);
    int top = greater(next_sample(a.y), tile.top);
    int end = lesser(next_sample(c.y), tile.top + tile.side);
    if (area == 0 || top >= end) {
        return;
    }
    double to_b = (double)b.depth - a.depth;
    double to_c = (double)c.depth - a.depth;
    double scale = SUBSAMPLES / (double)area;
    double slope_x = (to_b * (c.y - a.y) - to_c * (b.y - a.y)) * scale;
    double slope_y = (to_c * (b.x - a.x) - to_b * (c.x - a.x)) * scale;
    double at_left = a.depth + slope_x * (tile.left - (double)a.x / SUBSAMPLES);

    Edge whole_height = edge_of(a, c);
    int middle = next_sample(b.y);
    Edge part = top < middle ? edge_of(a, b) : edge_of(b, c);
    for (int row = top; row < end; row++) {
        if (row == middle && row > top) {
            part = edge_of(b, c);
        }
        int first = crossing(whole_height, row) - tile.left;
        int second = crossing(part, row) - tile.left;
        int start = greater(lesser(first, second), 0);
        int stop = lesser(greater(first, second), tile.side);
        if (start < stop) {
            double depth = at_left + slope_y * (row - (double)a.y / SUBSAMPLES);
            fill_span(tile, row - tile.top, start, stop, (float)depth, (float)slope_x, triangle);
        }
    }
}

FUNCTION bool holds(TileRange r, int column, int row) {
    return (r.top <= row) & (row <= r.bottom) & (r.left <= column) & (column <= r.right);
}

// Draws the opaque triangles or the blended ones. Returns the flags of all that come near the tile.
FUNCTION int draw_pass(const Raster *raster, int column, int row, Tile tile) {
    int met = 0;
    for (int first = 0; first < raster->triangle_count; first += CHUNK_TRIANGLES) {
        if (!holds(raster->chunk_ranges[first / CHUNK_TRIANGLES], column, row)) {
            continue;
        }
        int end = lesser(first + CHUNK_TRIANGLES, raster->triangle_count);
        for (int triangle = first; triangle < end; triangle++) {
            if (!holds(raster->ranges[triangle], column, row)) {
                continue;
            }
            if (!met && !tile.is_blended) {
                clear(&tile.layers->opaque, tile.side);
            }
            int flags = raster->group_flags[group_index(raster, triangle)];
            met |= flags;
            if (((flags & GROUP_BLENDED) != 0) != tile.is_blended || tile.layers->status) {
                continue;
            }
            Polygon p;
            polygon_of(raster, triangle, &p);
            for (int k = 2; k < p.count; k++) {
                fill(tile, p.corners[0], p.corners[k - 1], p.corners[k], triangle);
            }
        }
    }
    return met;
}

KERNEL void draw(const Raster *raster, int column, int row, Layers *layers) {
    int side = raster->tile_samples;
    Tile tile = {column * side, row * side, side, false, layers};
    layers->count = 0;
    layers->status = RASTER_OK;
    int met = draw_pass(raster, column, row, tile);
    if (met & GROUP_BLENDED) {
        tile.is_blended = true;
        draw_pass(raster, column, row, tile);
        for (int at = 0; at < side * TILE_STRIDE; at += LANES) {
            insert(tile, at, *(real *)&layers->opaque.depth[at],
                   *(mask *)&layers->opaque.triangle[at]);
        }
    } else if (met) {
        layers->items[layers->count++] = &layers->opaque;
    }
}

const RasterKernels KERNELS = {project, bound, draw};
