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
// At the bottom of every stack.
#define FINISHED 0x1p30

typedef struct {
    Probe probes[GROUP_RAYS / LANES];
    _Alignas(MAX_REGISTER_BYTES) float near[GROUP_RAYS], far[GROUP_RAYS], triangle[GROUP_RAYS];
    int32_t octant[GROUP_RAYS], height[GROUP_RAYS];
    float entries[GROUP_RAYS][STACK_SIZE], children[GROUP_RAYS][STACK_SIZE];
} Group;

typedef struct {
    int32_t ray, child;
} Turn;

typedef struct {
    Turn *nodes, *leaves;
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
FUNCTION int store_kept(float *to, real x, unsigned kept) {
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
        to[count] = x[lane];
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

// Takes the top of a ray's stack, and gives it a turn among the nodes, the leaves or neither.
FUNCTION Turns with_next_turn(Turns turns, Group *group, int ray, int height) {
    group->height[ray] = --height;
    Turn turn = {ray, (int32_t)group->children[ray][height]};
    *turns.nodes = turn;
    *turns.leaves = turn;
    turns.nodes += (uint32_t)turn.child < (uint32_t)FINISHED;
    turns.leaves += turn.child < 0;
    return turns;
}

FUNCTION int visit_node(Group *group, const real *node, int ray) {
    int octant = group->octant[ray];
    int x = 3 * (octant & 1);
    int y = 3 * (octant >> 1 & 1);
    int z = 3 * (octant >> 2);
    real entries = box_distance(probe_at(group, ray), (real3){node[x], node[1 + y], node[2 + z]},
                                (real3){node[3 - x], node[4 - y], node[5 - z]},
                                real(group->near[ray]), real(group->far[ray]));
    integer order = (integer)node[NODE_ORDER] >> 4 * octant;
    entries = permuted(entries, order);
    unsigned kept = lane_bits(entries < FAR_AWAY);
    int height = group->height[ray];
    store_kept(&group->entries[ray][height], entries, kept);
    return height
           + store_kept(&group->children[ray][height], permuted(node[NODE_CHILDREN], order), kept);
}

FUNCTION int visit_leaf(Group *group, const real *leaf, int ray, bool takes_any) {
    const real3 *corners = (const real3 *)leaf;
    real distances = triangle_distance(probe_at(group, ray), corners[0], corners[1], corners[2],
                                       real(group->near[ray]), real(group->far[ray]));
    int height = group->height[ray];
    if (takes_any) {
        int is_hit = lane_bits(distances < FAR_AWAY) != 0;
        group->triangle[ray] = (float)(is_hit - 1);
        return 1 + ((height - 1) & (is_hit - 1));
    }
    real nearest = least_of(distances);
    const float *named[] = {&group->triangle[ray],
                            (const float *)&leaf[LEAF_TRIANGLES]
                                + __builtin_ctz(lane_bits(distances <= nearest))};
    group->triangle[ray] = *named[nearest[0] < FAR_AWAY];
    real far = min(nearest, group->far[ray]);
    group->far[ray] = far[0];

    // What lies beyond the hit leaves the top of the stack.
    int base = height > LANES ? height - LANES : 0;
    float *entries = &group->entries[ray][base];
    float *children = &group->children[ray][base];
    real top = load_vector((const char *)entries);
    unsigned kept = lane_bits(top <= far) & ((1U << (height - base)) - 1);
    store_kept(entries, top, kept);
    return base + store_kept(children, load_vector((const char *)children), kept);
}

FUNCTION void prepare_group(Group *group, const RayList *rays, int first, int count) {
    for (int i = 0; i * LANES < count; i++) {
        integer places = (integer)load_vector((const char *)(rays->places + first + i * LANES));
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
        store1((char *)group->height, i, (real)((mask){0} + 1));
    }
}

FUNCTION void traverse(const Bvh *bvh, Group *restrict group, int count, bool takes_any) {
    const real *nodes = (const real *)bvh->nodes;
    const real *leaves = (const real *)bvh->leaves;
    Turn lists[2][2][GROUP_RAYS + 1];
    for (int ray = 0; ray < count; ray++) {
        lists[0][0][ray] = (Turn){ray, 0};
    }
    Turns ends = {lists[0][0] + count, lists[0][1]};
    for (int side = 0; ends.nodes > lists[side][0] || ends.leaves > lists[side][1]; side ^= 1) {
        Turns next = {lists[!side][0], lists[!side][1]};
        for (const Turn *turn = lists[side][0]; turn < ends.nodes; turn++) {
            int height =
                visit_node(group, nodes + (ptrdiff_t)turn->child * NODE_VECTORS, turn->ray);
            group->height[turn->ray] = height;
        }
        for (const Turn *turn = lists[side][1]; turn < ends.leaves; turn++) {
            const real *leaf = leaves + (ptrdiff_t)~turn->child * LEAF_VECTORS;
            group->height[turn->ray] = visit_leaf(group, leaf, turn->ray, takes_any);
        }
        for (const Turn *turn = lists[side][0]; turn < ends.nodes; turn++) {
            next = with_next_turn(next, group, turn->ray, group->height[turn->ray]);
        }
        for (const Turn *turn = lists[side][1]; turn < ends.leaves; turn++) {
            next = with_next_turn(next, group, turn->ray, group->height[turn->ray]);
        }
        ends = next;
    }
}

KERNEL void kernel_intersect(const Bvh *bvh, const RayList *rays) {
    Group group;
    for (int ray = 0; ray < GROUP_RAYS && ray < rays->count; ray++) {
        store1((char *)group.entries[ray], 0, real(-1.0));
        store1((char *)group.children[ray], 0, real(FINISHED));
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
