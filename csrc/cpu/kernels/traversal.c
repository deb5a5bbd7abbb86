// Finds what rays hit. Compiled once per instruction set, in float32.
//
// One ray meets a whole node or leaf at once, and keeps the children in order without sorting.
// Fuetterling et al. 2017, "Accelerated Single Ray Tracing for Wide Vector Units". Many rays take
// turns, a visit each, so that no branch depends on a hit and their cache misses overlap.
#include "cpu/kernels/streams.h"

#include "cpu/paths.h"
#include "prelude/c_logic.h"
#include "scene/intersect.h"

#define GROUP_RAYS 128
#if LANES == 16
#define STACK_SIZE (BVH_STACK_16 + 2 * LANES)
#elif LANES == 8
#define STACK_SIZE (BVH_STACK_8 + 3 * LANES)
#else
#define STACK_SIZE (BVH_STACK_4 + 2 * LANES)
#endif
#define CACHED_TRIANGLES 30000
#define AHEAD 4 // turns
// At the bottom of every stack.
#define FINISHED 0x1p30

typedef struct {
    Probe probes[GROUP_RAYS / LANES];
    _Alignas(MAX_REGISTER_BYTES) float near[GROUP_RAYS], far[GROUP_RAYS], triangle[GROUP_RAYS];
    int32_t octant[GROUP_RAYS];
    float entries[GROUP_RAYS * STACK_SIZE], children[GROUP_RAYS * STACK_SIZE]; // the stacks
} Group;

// A mark is a ray's number, times 2^16, plus the place above the top of its stack. With all that
// an address needs in one word, one turn need not wait for another.
#define RAY_OF(mark) ((unsigned)(mark) >> 16)
#define TOP_OF(mark) ((unsigned)(mark) & 0xffff)
#define EMPTY_MARK(ray) ((int32_t)(ray) * (0x10000 + STACK_SIZE) + 1)
_Static_assert(GROUP_RAYS *STACK_SIZE <= 0x10000, "a mark must hold a place");

// Rays that wait for a node, or for a leaf.
typedef struct {
    int32_t marks[GROUP_RAYS + LANES];
    int32_t children[GROUP_RAYS + LANES];
    int count;
} Turns;

FUNCTION unsigned lane_bits(mask condition) {
#if LANES == 16
    return _mm512_movepi32_mask((__m512i)condition);
#elif defined(X86)
    return (unsigned)X86(movemask)((real)condition);
#else
    return vaddvq_u32((uint32x4_t)(condition & (mask){1, 2, 4, 8}));
#endif
}

FUNCTION real permuted(real x, integer from) {
#if LANES == 16
    return _mm512_permutexvar_ps((__m512i)from, x);
#elif LANES == 8
    return _mm256_permutevar8x32_ps(x, (__m256i)from);
#else
    return (real){x[from[0] & 3], x[from[1] & 3], x[from[2] & 3], x[from[3] & 3]};
#endif
}

#if LANES == 8
// Entry b lists the bits that are set in b, four bits to each.
#define RANK(b, k) __builtin_popcount((b) & ((1U << (k)) - 1))
#define LISTED(b, k) (((b) >> (k) & 1U) * (k) << 4 * RANK(b, k))
#define LIST(b)                                                                                    \
    (LISTED(b, 1) | LISTED(b, 2) | LISTED(b, 3) | LISTED(b, 4) | LISTED(b, 5) | LISTED(b, 6)       \
     | LISTED(b, 7))
#define LISTS4(b) LIST(b), LIST((b) + 1), LIST((b) + 2), LIST((b) + 3)
#define LISTS16(b) LISTS4(b), LISTS4((b) + 4), LISTS4((b) + 8), LISTS4((b) + 12)
#define LISTS64(b) LISTS16(b), LISTS16((b) + 16), LISTS16((b) + 32), LISTS16((b) + 48)
static const uint32_t SET_BITS[256] = {LISTS64(0), LISTS64(64), LISTS64(128), LISTS64(192)};
#endif

// Writes the lanes that `kept` names side by side, and may write others after them.
FUNCTION int store_kept(void *to, real x, unsigned kept) {
#if LANES == 16
    store1((char *)to, 0, _mm512_mask_compress_ps(x, (__mmask16)kept, x));
    return __builtin_popcount(kept);
#elif LANES == 8
    store1((char *)to, 0,
           permuted(x, (int32_t)SET_BITS[kept] >> (integer){0, 4, 8, 12, 16, 20, 24, 28}));
    return __builtin_popcount(kept);
#else
    int count = 0;
    for (int lane = 0; lane < LANES; lane++) {
        memcpy((float *)to + count, (const float *)&x + lane, sizeof(float));
        count += (int)(kept >> lane & 1);
    }
    return count;
#endif
}

#define PARTNER(distance, i) ((i) ^ (distance))

// In every lane.
FUNCTION real least_of(real x) {
    x = min(x, SHUFFLE(x, x, PARTNER, 1));
    x = min(x, SHUFFLE(x, x, PARTNER, 2));
#if LANES >= 8
    x = min(x, SHUFFLE(x, x, PARTNER, 4));
#endif
#if LANES == 16
    x = min(x, SHUFFLE(x, x, PARTNER, 8));
#endif
    return x;
}

FUNCTION real3 spread(const real3 *vectors, ptrdiff_t lane) {
    const float *x = (const float *)vectors + lane;
    return real3(x[0], x[LANES], x[2L * LANES]);
}

// One ray's, in every lane.
FUNCTION Probe probe_at(const Group *group, unsigned ray) {
    const Probe *p = &group->probes[ray / LANES];
    unsigned lane = ray % LANES;
    return (Probe){
        spread(&p->inverse, lane),
        spread(&p->offset, lane),
        {spread(&p->frame.t, lane), spread(&p->frame.b, lane), spread(&p->frame.n, lane)},
        spread(&p->shift, lane)};
}

// These two return the ray's new mark.
FUNCTION int32_t visit_node(Group *group, const real *node, int32_t mark) {
    unsigned ray = RAY_OF(mark);
    size_t octant = (size_t)group->octant[ray];
    static const uint8_t FACING[8][4] = {{0, 1, 2}, {3, 1, 2}, {0, 4, 2}, {3, 4, 2},
                                         {0, 1, 5}, {3, 1, 5}, {0, 4, 5}, {3, 4, 5}};
    const uint8_t *facing = FACING[octant];
    const uint8_t *opposite = FACING[7 - octant];
    real entries = box_distance(probe_at(group, ray),
                                (real3){node[facing[0]], node[facing[1]], node[facing[2]]},
                                (real3){node[opposite[0]], node[opposite[1]], node[opposite[2]]},
                                real(group->near[ray]), real(group->far[ray]));
    integer order = (integer)node[NODE_ORDER] >> (int)(4 * octant);
    entries = permuted(entries, order);
    unsigned kept = lane_bits(entries < FAR_AWAY);
    store_kept(group->entries + TOP_OF(mark), entries, kept);
    real children = permuted(node[NODE_CHILDREN], order);
    return mark + store_kept(group->children + TOP_OF(mark), children, kept);
}

FUNCTION int32_t visit_leaf(Group *group, const real *leaf, int32_t mark, bool takes_any) {
    unsigned ray = RAY_OF(mark);
    const real3 *corners = (const real3 *)leaf;
    real distances = triangle_distance(probe_at(group, ray), corners[0], corners[1], corners[2],
                                       real(group->near[ray]), real(group->far[ray]));
    if (takes_any) {
        int32_t missed = (lane_bits(distances < FAR_AWAY) != 0) - 1;
        group->triangle[ray] = (float)missed;
        return EMPTY_MARK(ray) + ((mark - EMPTY_MARK(ray)) & missed);
    }
    real nearest = least_of(distances);
    real triangle = least_of(select(distances <= nearest, leaf[LEAF_TRIANGLES], FAR_AWAY));
    group->triangle[ray] = select(nearest < FAR_AWAY, triangle, group->triangle[ray])[0];
    real far = min(nearest, group->far[ray]);
    group->far[ray] = far[0];

    // What lies beyond the hit leaves the top of the stack.
    int32_t count = mark - EMPTY_MARK(ray) < LANES ? mark - EMPTY_MARK(ray) : LANES;
    mark -= count;
    float *entries = group->entries + TOP_OF(mark);
    float *children = group->children + TOP_OF(mark);
    real top = load_vector((const char *)entries);
    real named = load_vector((const char *)children);
    unsigned kept = lane_bits(top <= far) & ((1U << count) - 1);
    store_kept(entries, top, kept);
    return mark + store_kept(children, named, kept);
}

FUNCTION void prepare_group(Group *group, const RayList *rays, int first, int count) {
    for (int i = 0; i * LANES < count; i++) {
        integer places = (integer)load_vector((const char *)&rays->places[first + i * LANES]);
        real4 origin = fetch((Table){*rays->origins, WAVE_PLACES}, places);
        real4 direction = fetch((Table){*rays->directions, WAVE_PLACES}, places);
        Probe probe = group->probes[i] = probe_of(xyz_of(origin), xyz_of(direction));
        real near = origin.w;
        if (rays->nears != rays->origins) {
            near = fetch((Table){*rays->nears, WAVE_PLACES}, places).w;
        }
        // A direction that is not a number meets nothing.
        mask is_lost = is_nan(channel_sum(plus(probe.offset, probe.shift)));
        store1((char *)group->near, i, select(is_lost, FAR_AWAY, max(near, 0.0)));
        store1((char *)group->far, i, min(direction.w, 0.5 * FAR_AWAY));
        store1((char *)group->triangle, i, real(-1.0));
        mask octant = ((probe.inverse.x < 0.0) & 1) | ((probe.inverse.y < 0.0) & 2)
                      | ((probe.inverse.z < 0.0) & 4);
        store1((char *)group->octant, i, (real)octant);
    }
}

FUNCTION void add_turns(Turns *turns, integer marks, integer children, unsigned kept) {
    store_kept(turns->marks + turns->count, (real)marks, kept);
    turns->count += store_kept(turns->children + turns->count, (real)children, kept);
}

// Takes the top of each ray's stack, and gives it a turn among the nodes, the leaves or neither.
FUNCTION void pop(const Group *group, const int32_t *marks, int count, Turns *nodes,
                  Turns *leaves) {
    float tops[GROUP_RAYS + LANES];
    for (int k = 0; k < count; k++) {
        // NOLINTNEXTLINE(*ArrayBound): each stack begins with FINISHED, which ends its turns.
        tops[k] = group->children[TOP_OF(marks[k]) - 1];
    }
    store1((char *)(tops + count), 0, real(FINISHED));
    nodes->count = leaves->count = 0;
    for (int k = 0; k < count; k += LANES) {
        real top = load_vector((const char *)(tops + k));
        integer lower = (integer)load_vector((const char *)(marks + k)) - 1;
        unsigned is_leaf = lane_bits(top < 0.0);
        add_turns(nodes, lower, to_integer(top), lane_bits(top < FINISHED) & ~is_leaf);
        add_turns(leaves, lower, ~to_integer(top), is_leaf);
    }
}

// Of a later turn.
FUNCTION void prefetch_vectors(const real *all, const Turns *turns, int k, int vectors,
                               bool is_large) {
    const char *start =
        (const char *)all + (size_t)turns->children[k + AHEAD] * vectors * sizeof(real);
    for (size_t at = 0; is_large && k + AHEAD < turns->count && at < vectors * sizeof(real);
         at += 64) {
        __builtin_prefetch(start + at);
    }
}

FUNCTION void traverse(const Bvh *bvh, Group *restrict group, int count, bool takes_any) {
    const real *node_vectors = (const real *)bvh->nodes;
    const real *leaf_vectors = (const real *)bvh->leaves;
    bool is_large = bvh->triangle_count > CACHED_TRIANGLES;
    Turns nodes = {.count = count};
    Turns leaves = {0};
    int32_t marks[GROUP_RAYS + LANES] = {0};
    for (int ray = 0; ray < count; ray++) {
        nodes.marks[ray] = EMPTY_MARK(ray);
    }
    while (nodes.count + leaves.count > 0) {
        for (int k = 0; k < nodes.count; k++) {
            prefetch_vectors(node_vectors, &nodes, k, NODE_VECTORS, is_large);
            const real *node = node_vectors + (ptrdiff_t)nodes.children[k] * NODE_VECTORS;
            marks[k] = visit_node(group, node, nodes.marks[k]);
        }
        for (int k = 0; k < leaves.count; k++) {
            prefetch_vectors(leaf_vectors, &leaves, k, LEAF_VECTORS, is_large);
            const real *leaf = leaf_vectors + (ptrdiff_t)leaves.children[k] * LEAF_VECTORS;
            marks[nodes.count + k] = visit_leaf(group, leaf, leaves.marks[k], takes_any);
        }
        pop(group, marks, nodes.count + leaves.count, &nodes, &leaves);
    }
}

KERNEL void kernel_intersect(const Bvh *bvh, const RayList *rays) {
    Group group;
    for (int ray = 0; ray < GROUP_RAYS && ray < rays->count; ray++) {
        group.children[TOP_OF(EMPTY_MARK(ray)) - 1] = FINISHED;
    }
    for (int first = 0; first < rays->count; first += GROUP_RAYS) {
        int count = rays->count - first < GROUP_RAYS ? rays->count - first : GROUP_RAYS;
        prepare_group(&group, rays, first, count);
        if (rays->takes_any) {
            traverse(bvh, &group, count, true);
        } else {
            traverse(bvh, &group, count, false);
        }
        for (int ray = 0; ray < count; ray++) {
            float *found = rays->found[rays->places[first + ray]];
            found[0] = group.triangle[ray];
            found[1] = group.far[ray];
        }
    }
}

const TraversalKernels KERNELS = {LANES, kernel_intersect};
