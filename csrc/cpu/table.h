// Rows of four floats that the shaders read with fetch().
#pragma once

// As the shaders declare a struct.
#define STRUCT(name)                                                                               \
    typedef struct name name;                                                                      \
    struct name

#define ROW_BYTES 16U
#define MAX_TABLE_ROWS (1 << 28) // so that a byte offset fits in 32 bits

typedef struct {
    const float *rows;
    int count; // at least 1
} Table;
