// Lets a BRDF outside C stand in for a kernel's own.
//
// Each task runs twice. The first run records the directions that it asks about, the caller
// answers them all at once, and the second run reads the answers in the same order.
#pragma once

#include <stdbool.h>
#include <stddef.h>

// n, v, l and the tangent, then the index of the model in its stack.
#define QUERY_NUMBERS 13

typedef struct Tape {
    char *queries;
    size_t capacity;     // in bytes
    const char *answers; // three numbers each; null while recording
    size_t position;     // of the next answer
    size_t recorded;
    int size; // bytes in a number
    bool out_of_memory;
} Tape;

// Where to write the next query, or null.
void *tape_record(Tape *tape);

// The next answer, or null.
const void *tape_replay(Tape *tape);
