// Builds a Bvh, the same for any number of threads.
#pragma once

#include "cpu/bvh.h"
#include "cpu/pool.h"
#include "cpu/raster.h"

typedef struct BvhBox BvhBox;
typedef struct BvhRange BvhRange;

// Each round is a job: the triangles' boxes, then one level of nodes at a time, then the leaves.
typedef struct {
    Job job;
    Bvh bvh;
    Raster geometry; // only its vertices and triangles
    int round;
    bool has_leaves;
    BvhBox *boxes;
    BvhRange *ranges; // of boxes: `width` for each node of this level
    int first_node;   // of this level
    int (*leaf_ranges)[2];
} BvhBuild;

typedef enum { BVH_WORKING, BVH_DONE, BVH_OUT_OF_MEMORY } BvhStatus;

// Makes `job` ready for the next round. The caller has set `bvh.width` and the geometry.
BvhStatus bvh_next_round(BvhBuild *build);

// Frees all but `bvh`.
void bvh_release_build(BvhBuild *build);
void bvh_release(Bvh *bvh);
