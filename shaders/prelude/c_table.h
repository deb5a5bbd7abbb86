// Tables: rows of four floats, from which each lane reads its own.
#pragma once

#define model_table(options) ((options).table)

#if defined(X86) && !PBR_DOUBLE

// Row `first` of each group of four lanes, side by side.
FUNCTION real every_fourth_row(const char *rows, const uint32_t *at, int first) {
#define ROW(group) _mm_loadu_ps((const float *)(rows + at[4 * (group) + first]))
#if LANES == 4
    return ROW(0);
#elif LANES == 8
    return _mm256_set_m128(ROW(1), ROW(0));
#else
    return _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_set_m128(ROW(1), ROW(0))),
                              _mm256_set_m128(ROW(3), ROW(2)), 1);
#endif
#undef ROW
}

FUNCTION real4 transposed(real a, real b, real c, real d) {
    real low_ab = X86(unpacklo)(a, b);
    real low_cd = X86(unpacklo)(c, d);
    real high_ab = X86(unpackhi)(a, b);
    real high_cd = X86(unpackhi)(c, d);
    return (real4){X86(shuffle)(low_ab, low_cd, 0x44), X86(shuffle)(low_ab, low_cd, 0xee),
                   X86(shuffle)(high_ab, high_cd, 0x44), X86(shuffle)(high_ab, high_cd, 0xee)};
}

// Loads and a transposition beat four gathers on every processor.
FUNCTION real4 rows_at(const char *rows, const uint32_t *at) {
    return transposed(every_fourth_row(rows, at, 0), every_fourth_row(rows, at, 1),
                      every_fourth_row(rows, at, 2), every_fourth_row(rows, at, 3));
}

#elif !PBR_DOUBLE

FUNCTION real4 rows_at(const char *rows, const uint32_t *at) {
#define ROW(lane) vld1q_f32((const float *)(rows + at[lane]))
    float32x4x2_t even = vzipq_f32(ROW(0), ROW(2));
    float32x4x2_t odd = vzipq_f32(ROW(1), ROW(3));
#undef ROW
    return (real4){vzip1q_f32(even.val[0], odd.val[0]), vzip2q_f32(even.val[0], odd.val[0]),
                   vzip1q_f32(even.val[1], odd.val[1]), vzip2q_f32(even.val[1], odd.val[1])};
}

#elif defined(NEON)

FUNCTION real4 rows_at(const char *rows, const uint32_t *at) {
    const float *a = (const float *)(rows + at[0]);
    const float *b = (const float *)(rows + at[1]);
    return (real4){{a[0], b[0]}, {a[1], b[1]}, {a[2], b[2]}, {a[3], b[3]}};
}

#else

FUNCTION real4 rows_at(const char *rows, const uint32_t *at) {
    real4 value = {0};
    for (int lane = 0; lane < LANES; lane++) {
        const float *row = (const float *)(rows + at[lane]);
        value.x[lane] = row[0];
        value.y[lane] = row[1];
        value.z[lane] = row[2];
        value.w[lane] = row[3];
    }
    return value;
}

#endif

typedef union {
    integer vector;
    uint32_t lanes[LANES];
} ByteOffsets;

// An index outside [0, last], as NaN gives, reads the last row.
FUNCTION ByteOffsets offsets_of(integer index, int last) {
#if defined(__AVX512F__) && !PBR_DOUBLE
    index = (integer)_mm512_min_epu32((__m512i)index, _mm512_set1_epi32(last));
#elif defined(__AVX2__) && !PBR_DOUBLE
    index = (integer)_mm256_min_epu32((__m256i)index, _mm256_set1_epi32(last));
#else
    integer inside = (index >= 0) & (index < last);
    index = (index & inside) | (last & ~inside);
#endif
    typedef uint32_t unsigned_lanes __attribute__((vector_size(sizeof index)));
    ByteOffsets at = {(integer)((unsigned_lanes)index * ROW_BYTES)};
    // Lanes come back from memory faster than they come out of a register.
    __asm__("" : "+m"(at));
    return at;
}

FUNCTION real4 fetch(Table table, integer index) {
    return rows_at((const char *)table.rows, offsets_of(index, table.count - 1).lanes);
}

STRUCT(RowPair) {
    real4 first;
    real4 second;
};

// The rows at `index` and `gap` further on, for little more than the price of one.
FUNCTION RowPair fetch_pair(Table table, integer index, int gap) {
    gap = gap < table.count ? gap : 0;
    ByteOffsets at = offsets_of(index, table.count - 1 - gap);
    const char *rows = (const char *)table.rows;
    return (RowPair){rows_at(rows, at.lanes), rows_at(rows + (size_t)gap * ROW_BYTES, at.lanes)};
}

// One row for all the lanes.
FUNCTION real4 fetch_uniform(Table table, int index) {
    const float *row = table.rows + 4 * (size_t)(index >= 0 && index < table.count ? index : 0);
    return real4((scalar)row[0], (scalar)row[1], (scalar)row[2], (scalar)row[3]);
}

// As fetch_pair with a gap of 1, for an index that is mostly the same in every lane.
FUNCTION RowPair fetch_pair_coherent(Table table, integer index) {
    if (any(__builtin_convertvector(index != index[0], mask))) {
        return fetch_pair(table, index, 1);
    }
    return (RowPair){fetch_uniform(table, index[0]), fetch_uniform(table, index[0] + 1)};
}

// Starts to load rows that a later fetch will want.
FUNCTION void prefetch(Table table, integer index) {
    ByteOffsets at = offsets_of(index, table.count - 1);
    for (int lane = 0; lane < LANES; lane++) {
        __builtin_prefetch((const char *)table.rows + at.lanes[lane]);
    }
}
