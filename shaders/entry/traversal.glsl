// Walks a tree of csrc/cpu/bvh.h with four children to a node, so that each vector is one row.
#include "scene/intersect.h"

uniform samplerBuffer pbr_nodes, pbr_leaves;

int pbr_visits = 0;
bool pbr_was_cut = false; // by llvmpipe's limit on loops

#define COLUMN(x, y, z, k) vec3(x[k], y[k], z[k])

// Each is a distance and a child.
void put_further_first(inout vec2 a, inout vec2 b) {
    vec4 sorted = a.x < b.x ? vec4(b, a) : vec4(a, b);
    a = sorted.xy;
    b = sorted.zw;
}

// The triangle or -1, and the distance.
vec2 intersect(vec3 origin, vec3 direction, float near, float far, bool takes_any) {
    Probe probe = probe_of(origin, direction);
    ivec3 facing = 3 * ivec3(lessThan(probe.inverse, vec3(0.0)));
    vec2 found = vec2(-1.0, min(far, 0.5 * FAR_AWAY));
    int stack[BVH_STACK_4];
    int height = 0;
    int child = 0;
    bool goes_on = !is_nan(channel_sum(probe.offset + probe.shift));
    while (goes_on) {
        bool descends = false;
        if (child >= 0) {
            int at = 8 * child;
            vec4 x0 = fetch(pbr_nodes, at + facing.x), x1 = fetch(pbr_nodes, at + 3 - facing.x);
            vec4 y0 = fetch(pbr_nodes, at + 1 + facing.y), y1 = fetch(pbr_nodes, at + 4 - facing.y);
            vec4 z0 = fetch(pbr_nodes, at + 2 + facing.z), z1 = fetch(pbr_nodes, at + 5 - facing.z);
            vec4 children = fetch(pbr_nodes, at + 6);
#define BOX(k) COLUMN(x0, y0, z0, k), COLUMN(x1, y1, z1, k)
#define ENTRY(k) vec2(box_distance(probe, BOX(k), near, found.y), children[k])
            vec2 a = ENTRY(0), b = ENTRY(1), c = ENTRY(2), d = ENTRY(3);
            put_further_first(a, b);
            put_further_first(c, d);
            put_further_first(a, c);
            put_further_first(b, d);
            put_further_first(b, c);
            stack[height] = int(a.y);
            height += int(a.x < FAR_AWAY);
            stack[height] = int(b.y);
            height += int(b.x < FAR_AWAY);
            stack[height] = int(c.y);
            height += int(c.x < FAR_AWAY);
            descends = d.x < FAR_AWAY;
            child = int(d.y);
        } else {
            int at = 10 * ~child;
            vec4 rows[10];
            for (int row = 0; row < 10; row++) {
                rows[row] = fetch(pbr_leaves, at + row);
            }
#define CORNER(first, k) COLUMN(rows[first], rows[first + 1], rows[first + 2], k)
            for (int k = 0; k < 4; k++) {
                float t = triangle_distance(probe, CORNER(0, k), CORNER(3, k), CORNER(6, k), near, found.y);
                found = t < FAR_AWAY ? vec2(rows[9][k], t) : found;
            }
        }
        goes_on = (descends || height > 0) && !(takes_any && found.x >= 0.0);
        height -= int(goes_on && !descends);
        child = descends ? child : stack[height];
        pbr_visits++;
    }
    pbr_was_cut = pbr_was_cut || goes_on;
    return found;
}
