// The C side of shaders/integrators/path/state.h: where a World's tables are.
#pragma once

#include "cpu/kernels/streams.h"
#include "cpu/paths.h"
#include "prelude/c_logic.h"

typedef struct {
    ENVIRONMENT_TABLES(DECLARE_TABLE)
    MESH_TABLES(DECLARE_TABLE)
    LIGHT_TABLES(DECLARE_TABLE)
} Tables;

#define table_of(world, name) ((world).tables.name)
