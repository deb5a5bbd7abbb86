// Wald 2007, "On Fast Construction of SAH-based Bounding Volume Hierarchies".
#include "cpu/bvh_build.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "cpu/stages.h"

#define HUGE_PAGE (2L << 20)
#define BINS 16
#define TASK_TRIANGLES 16384
#define TASK_LEAVES 1024
// More than a ray's rounding, in a scene whose coordinates are below 2.
#define MARGIN 2e-6F
// Halvings by the heuristic. The rest are even, which bounds a ray's stack: see schema.BVH_STACK.
#define FREE_DEPTH 28

typedef float Point __attribute__((vector_size(16)));
typedef int32_t Cell __attribute__((vector_size(16)));

struct BvhBox {
    Point low, high; // low[3] is the triangle
};

struct BvhRange {
    BvhBox bounds;
    int first, count;
};

static const BvhBox EMPTY = {{1e9F, 1e9F, 1e9F, 0}, {-1e9F, -1e9F, -1e9F, 0}};

static inline BvhBox joined(BvhBox a, BvhBox b) {
#ifdef __SSE2__
    return (BvhBox){__builtin_ia32_minps(a.low, b.low), __builtin_ia32_maxps(a.high, b.high)};
#else
    for (int axis = 0; axis < 4; axis++) {
        a.low[axis] = fminf(a.low[axis], b.low[axis]);
        a.high[axis] = fmaxf(a.high[axis], b.high[axis]);
    }
    return a;
#endif
}

static float half_area(BvhBox box) {
    Point size = box.high - box.low;
    return size[0] * size[1] + size[1] * size[2] + size[2] * size[0];
}

static void bound_triangles(const Job *job, ptrdiff_t task, int seat) {
    (void)seat;
    const BvhBuild *build = (const BvhBuild *)job;
    const Raster *mesh = &build->geometry;
    int first = (int)task * TASK_TRIANGLES;
    for (int k = first; k < first + TASK_TRIANGLES && k < mesh->triangle_count; k++) {
        BvhBox box = EMPTY;
        for (int corner = 0; corner < 3; corner++) {
            Point point;
            memcpy(&point, vertex_position(mesh, corner_index(mesh, k, corner)), sizeof point);
            box = joined((BvhBox){point, point}, box);
        }
        box.low[3] = (float)k;
        box.high[3] = 0;
        build->boxes[k] = box;
    }
}

static BvhRange range_of(const BvhBox *boxes, int first, int count) {
    BvhRange range = {EMPTY, first, count};
    for (int k = first; k < first + count; k++) {
        range.bounds = joined(range.bounds, boxes[k]);
    }
    return range;
}

// Maps a box's centre to its bin on each axis.
typedef struct {
    Point start, scale;
} Binning;

static inline Cell bins_of(BvhBox box, Binning binning) {
    Point place = (box.low + box.high - binning.start) * binning.scale;
    return __builtin_convertvector(place, Cell) & (BINS - 1);
}

static Binning binning_of(const BvhBox *boxes, int count) {
    BvhBox centres = EMPTY;
    for (int k = 0; k < count; k++) {
        Point twice = boxes[k].low + boxes[k].high;
        centres = joined(centres, (BvhBox){twice, twice});
    }
    Point scale = 0.9999F * BINS / (centres.high - centres.low + 1e-12F);
    scale[3] = 0;
    return (Binning){centres.low, scale};
}

typedef struct {
    int axis, bin; // the first of the second part; 0 if nothing parts them
    BvhBox parts[2];
} Split;

// The cost counts whole leaves, so that they come out nearly full.
static Split best_split(const BvhBox *boxes, int count, Binning binning, int width) {
    BvhBox bins[3][BINS];
    int counts[3][BINS] = {0};
    for (int k = 0; k < 3 * BINS; k++) {
        bins[k / BINS][k % BINS] = EMPTY;
    }
    for (int k = 0; k < count; k++) {
        Cell cell = bins_of(boxes[k], binning);
        for (int axis = 0; axis < 3; axis++) {
            bins[axis][cell[axis]] = joined(bins[axis][cell[axis]], boxes[k]);
            counts[axis][cell[axis]]++;
        }
    }
    Split best = {0};
    float least = INFINITY;
    int shift = __builtin_ctz((unsigned)width);
    for (int axis = 0; axis < 3; axis++) {
        BvhBox after[BINS + 1];
        after[BINS] = EMPTY;
        for (int bin = BINS - 1; bin > 0; bin--) {
            after[bin] = joined(after[bin + 1], bins[axis][bin]);
        }
        BvhBox before = EMPTY;
        for (int bin = 1, left = 0; bin < BINS; bin++) {
            before = joined(before, bins[axis][bin - 1]);
            left += counts[axis][bin - 1];
            float cost = half_area(before) * (float)((left + width - 1) >> shift)
                         + half_area(after[bin]) * (float)((count - left + width - 1) >> shift);
            if (left > 0 && left < count && cost < least) {
                least = cost;
                best = (Split){axis, bin, {before, after[bin]}};
            }
        }
    }
    return best;
}

// Leaves the first part in `range`, and returns the second.
static BvhRange divide(BvhBox *all, BvhRange *range, int width, bool evenly) {
    BvhBox *boxes = all + range->first;
    int count = range->count;
    Binning binning = binning_of(boxes, count);
    Split split = evenly ? (Split){0} : best_split(boxes, count, binning, width);
    if (split.bin == 0) {
        *range = range_of(all, range->first, count / 2);
        return range_of(all, range->first + count / 2, count - count / 2);
    }
    int left = 0;
    for (int k = 0; k < count; k++) {
        BvhBox box = boxes[k];
        boxes[k] = boxes[left];
        boxes[left] = box;
        left += bins_of(box, binning)[split.axis] < split.bin;
    }
    *range = (BvhRange){split.parts[0], range->first, left};
    return (BvhRange){split.parts[1], range->first + left, count - left};
}

static void write_order(const BvhRange *children, int width, float *node) {
    uint32_t order[16] = {0};
    for (int octant = 0; octant < 4; octant++) {
        Point toward = {octant & 1 ? -1.0F : 1.0F, octant & 2 ? -1.0F : 1.0F, 1, 0};
        float depths[16];
        for (int k = 0; k < width; k++) {
            Point centre = (children[k].bounds.low + children[k].bounds.high) * toward;
            depths[k] = centre[0] + centre[1] + centre[2];
        }
        for (int k = 0; k < width; k++) {
            int further = 0;
            for (int other = 0; other < width; other++) {
                further += depths[other] > depths[k] || (depths[other] == depths[k] && other < k);
            }
            order[further] |= (uint32_t)k << 4 * octant;
            // NOLINTNEXTLINE(*ArrayBound): no child is further than itself.
            order[width - 1 - further] |= (uint32_t)k << 4 * (7 - octant);
        }
    }
    memcpy(node + (ptrdiff_t)NODE_ORDER * width, order, (size_t)width * sizeof *order);
}

// Its largest part is divided until it has a child for each lane.
static void divide_node(const Job *job, ptrdiff_t task, int seat) {
    (void)seat;
    const BvhBuild *build = (const BvhBuild *)job;
    int width = build->bvh.width;
    bool evenly = (build->round - 2) * __builtin_ctz((unsigned)width) >= FREE_DEPTH;
    BvhRange *children = build->ranges + task * width;
    for (int count = 1; count < width; count++) {
        int chosen = -1;
        float largest = -1;
        for (int k = 0; k < count; k++) {
            float size = evenly ? (float)children[k].count : half_area(children[k].bounds);
            if (children[k].count > width && size > largest) {
                chosen = k;
                largest = size;
            }
        }
        children[count] = chosen < 0 ? (BvhRange){EMPTY, 0, 0}
                                     : divide(build->boxes, &children[chosen], width, evenly);
    }
    float *node = build->bvh.nodes + (build->first_node + task) * NODE_VECTORS * width;
    for (int k = 0; k < width; k++) {
        for (int axis = 0; axis < 3; axis++) {
            node[(NODE_LOW + axis) * width + k] = children[k].bounds.low[axis] - MARGIN;
            node[(NODE_HIGH + axis) * width + k] = children[k].bounds.high[axis] + MARGIN;
        }
    }
    write_order(children, width, node);
}

// A spare lane repeats the leaf's last triangle.
static void write_leaves(const Job *job, ptrdiff_t task, int seat) {
    (void)seat;
    const BvhBuild *build = (const BvhBuild *)job;
    const Raster *mesh = &build->geometry;
    int width = build->bvh.width;
    ptrdiff_t first = task * TASK_LEAVES;
    for (ptrdiff_t index = first; index < first + TASK_LEAVES && index < build->bvh.leaf_count;
         index++) {
        const int *range = build->leaf_ranges[index];
        float *leaf = build->bvh.leaves + index * LEAF_VECTORS * width;
        for (int k = 0; k < width; k++) {
            float triangle = build->boxes[range[0] + (k < range[1] ? k : range[1] - 1)].low[3];
            leaf[LEAF_TRIANGLES * width + k] = triangle;
            for (int corner = 0; corner < 3; corner++) {
                const float *point =
                    vertex_position(mesh, corner_index(mesh, (int)triangle, corner));
                for (int axis = 0; axis < 3; axis++) {
                    leaf[(3 * corner + axis) * width + k] = point[axis];
                }
            }
        }
    }
}

// Rays read a large tree at random, so huge pages spare them many misses of the TLB.
static float *allocate_vectors(ptrdiff_t count, int width) {
    ptrdiff_t bytes = count * width * (ptrdiff_t)sizeof(float);
    ptrdiff_t alignment = bytes < HUGE_PAGE ? 64 : HUGE_PAGE;
    size_t size = (size_t)(pieces(bytes, alignment) * alignment);
    float *vectors = aligned_alloc((size_t)alignment, size);
    if (vectors != NULL && alignment == HUGE_PAGE) {
        madvise(vectors, size, MADV_HUGEPAGE);
    }
    return vectors;
}

// Makes room for a level of `count` nodes, and returns their ranges.
static BvhRange *add_level(BvhBuild *build, int count) {
    Bvh *bvh = &build->bvh;
    float *nodes =
        allocate_vectors((ptrdiff_t)(bvh->node_count + count) * NODE_VECTORS, bvh->width);
    if (nodes == NULL) {
        return NULL;
    }
    if (bvh->nodes != NULL) {
        memcpy(nodes, bvh->nodes,
               (size_t)bvh->node_count * NODE_VECTORS * bvh->width * sizeof *nodes);
    }
    free(bvh->nodes);
    bvh->nodes = nodes;
    return malloc((size_t)(count + 1) * (size_t)bvh->width * sizeof(BvhRange));
}

// Each child of the level just divided becomes a leaf, or a node of the next.
static bool descend(BvhBuild *build) {
    Bvh *bvh = &build->bvh;
    int width = bvh->width;
    ptrdiff_t children = (ptrdiff_t)(bvh->node_count - build->first_node) * width;
    int count = 0;
    for (ptrdiff_t k = 0; k < children; k++) {
        count += build->ranges[k].count > width;
    }
    BvhRange *next = add_level(build, count);
    if (next == NULL) {
        return false;
    }
    count = 0;
    for (ptrdiff_t k = 0; k < children; k++) {
        BvhRange range = build->ranges[k];
        int child = -1;
        if (range.count > width) {
            next[(ptrdiff_t)count * width] = range;
            child = bvh->node_count + count++;
        } else if (range.count > 0) {
            build->leaf_ranges[bvh->leaf_count][0] = range.first;
            build->leaf_ranges[bvh->leaf_count][1] = range.count;
            child = -1 - bvh->leaf_count++;
        }
        ptrdiff_t node = build->first_node + k / width;
        bvh->nodes[(node * NODE_VECTORS + NODE_CHILDREN) * width + k % width] = (float)child;
    }
    free(build->ranges);
    build->ranges = next;
    build->first_node = bvh->node_count;
    bvh->node_count += count;
    return true;
}

BvhStatus bvh_next_round(BvhBuild *build) {
    Bvh *bvh = &build->bvh;
    int triangles = bvh->triangle_count = build->geometry.triangle_count;
    if (build->has_leaves) {
        return BVH_DONE;
    }
    if (++build->round == 1) {
        build->boxes = (BvhBox *)allocate_vectors(triangles, sizeof(BvhBox) / sizeof(float));
        build->leaf_ranges = malloc((size_t)triangles * sizeof *build->leaf_ranges);
        job_init(&build->job, bound_triangles, pieces(triangles, TASK_TRIANGLES));
        return build->boxes && build->leaf_ranges ? BVH_WORKING : BVH_OUT_OF_MEMORY;
    }
    if (build->round == 2) {
        build->ranges = add_level(build, 1);
        if (build->ranges == NULL) {
            return BVH_OUT_OF_MEMORY;
        }
        build->ranges[0] = range_of(build->boxes, 0, triangles);
        bvh->node_count = 1;
    } else if (!descend(build)) {
        return BVH_OUT_OF_MEMORY;
    }
    if (bvh->node_count > build->first_node) {
        job_init(&build->job, divide_node, bvh->node_count - build->first_node);
        return BVH_WORKING;
    }
    build->has_leaves = true;
    bvh->leaves = allocate_vectors((ptrdiff_t)bvh->leaf_count * LEAF_VECTORS, bvh->width);
    job_init(&build->job, write_leaves, pieces(bvh->leaf_count, TASK_LEAVES));
    return bvh->leaves ? BVH_WORKING : BVH_OUT_OF_MEMORY;
}

void bvh_release_build(BvhBuild *build) {
    free(build->boxes);
    free(build->ranges);
    free(build->leaf_ranges);
}

void bvh_release(Bvh *bvh) {
    free(bvh->nodes);
    free(bvh->leaves);
}
