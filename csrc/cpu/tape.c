#include "cpu/tape.h"

#include <stdlib.h>

void *tape_record(Tape *tape) {
    size_t bytes = (size_t)QUERY_NUMBERS * (size_t)tape->size;
    size_t needed = (tape->recorded + 1) * bytes;
    if (needed > tape->capacity) {
        char *grown = tape->out_of_memory ? NULL : realloc(tape->queries, 2 * needed);
        if (grown == NULL) {
            tape->out_of_memory = true;
            return NULL;
        }
        tape->queries = grown;
        tape->capacity = 2 * needed;
    }
    return tape->queries + tape->recorded++ * bytes;
}

const void *tape_replay(Tape *tape) {
    bool left = tape->position < tape->recorded;
    return left ? tape->answers + tape->position++ * 3 * (size_t)tape->size : NULL;
}
