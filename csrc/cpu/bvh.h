// A bounding volume hierarchy whose nodes have a child for each lane, and its leaves a triangle.
#pragma once

// A node is eight vectors of `width` numbers, and a leaf ten.
enum {
    NODE_LOW = 0,      // x, y and z of each child's box
    NODE_HIGH = 3,     // likewise
    NODE_CHILDREN = 6, // a node's index, or -1 - a leaf's
    // Bits 4k to 4k + 3 list the children from far to near, for a direction whose negative axes are
    // the bits of k.
    NODE_ORDER = 7,
    NODE_VECTORS = 8,
    LEAF_TRIANGLES = 9, // their indices, after x, y and z of the three corners
    LEAF_VECTORS = 10,
};

// Node 0 is the root.
typedef struct {
    int width;
    int triangle_count;
    int node_count, leaf_count;
    float *nodes, *leaves;
} Bvh;
