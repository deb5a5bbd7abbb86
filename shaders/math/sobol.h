// Sobol points, shuffled and scrambled anew for each use. Burley 2020, "Practical Hash-based Owen
// Scrambling".
#pragma once

#include "math/common.h"

// Each run of 2^12 points is scrambled on its own.
#define SOBOL_BITS 12

// Wellons's "lowbias32".
FUNCTION word hashed(word x) {
    x = (x ^ (x >> 16)) * 0x7feb352dU;
    x = (x ^ (x >> 15)) * 0x846ca68bU;
    return x ^ (x >> 16);
}

FUNCTION word reversed(word x) {
    x = ((x >> 1) & 0x55555555U) | ((x & 0x55555555U) << 1);
    x = ((x >> 2) & 0x33333333U) | ((x & 0x33333333U) << 2);
    x = ((x >> 4) & 0x0f0f0f0fU) | ((x & 0x0f0f0f0fU) << 4);
    x = ((x >> 8) & 0x00ff00ffU) | ((x & 0x00ff00ffU) << 8);
    return (x >> 16) | (x << 16);
}

// Each bit is flipped by a hash of those below it. Vegdahl 2021, "Building a Better LK Hash".
FUNCTION word scrambled(word x, word seed) {
    x ^= x * 0x3d20adeaU;
    x = (x + seed) * ((seed >> 16) | 1U);
    x ^= x * 0x05526c56U;
    return x ^ (x * 0x53a22864U);
}

// `digits` has the first binary place in its lowest bit.
FUNCTION real scrambled_fraction(word digits, word seed) {
    return word_to_real(reversed(scrambled(digits, seed)) >> 8) * (1.0 / 16777216.0);
}

// Point `index` of the sequence that `key` and `use` name, in [0, 1)^3. All are whole numbers.
FUNCTION real3 sobol_point(real key, real use, real index) {
    word count = to_word(index);
    word seed = hashed(to_word(key) * 0x9e3779b1U + to_word(use) * 0x85ebca6bU
                       + (count >> SOBOL_BITS) * 0xc2b2ae35U);
    word first = reversed(scrambled(reversed(count), seed)) & ((1U << SOBOL_BITS) - 1U);
    word second = word(0U);
    word third = word(0U);
    // The direction numbers, by the recurrences of x + 1 and x^2 + x + 1.
    word pascal = word(1U);
    word present = word(1U);
    word following = word(3U);
    for (int bit = 0; bit < SOBOL_BITS; bit++) {
        word is_set = word(0U) - ((first >> bit) & 1U);
        second ^= pascal & is_set;
        third ^= present & is_set;
        pascal ^= pascal << 1;
        word later = following ^ present ^ (present << 2);
        present = following;
        following = later;
    }
    word other = hashed(seed + 1U);
    return real3(scrambled_fraction(first, other), scrambled_fraction(second, hashed(other + 1U)),
                 scrambled_fraction(third, other * 0x2c1b3c6dU + seed));
}
