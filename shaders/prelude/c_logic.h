// What the path tracer adds to the subset in C: unsigned words, with C's operators, and more logic.
#pragma once

#include "prelude/c.h"

typedef bits word;

#define word(x) ((x) + (word){0})
#define to_word(x) ((word)to_integer(x))
#define word_to_real(x) integer_to_real((integer)(x))
#define differ(a, b) ((a) ^ (b))
#define negation(condition) (~(condition))
