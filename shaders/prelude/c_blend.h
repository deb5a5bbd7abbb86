// Weighted sums of a table's rows, taken in neighbouring pairs: the inside of every filtered read.
#pragma once

#if defined(__AVX2__) && !PBR_DOUBLE

// The sum stays as the rows lie in memory, so that it is transposed once and not once a row.
// `low` holds the first half of the lanes; its k-th register has lanes k, k + 4 and so on.
STRUCT(Blend) { real low[4], high[4]; };

// These pick among the groups of four lanes of two registers.
#if LANES == 8
#define EVEN_GROUPS(a, b) _mm256_permute2f128_ps(a, b, 0x20)
#define ODD_GROUPS(a, b) _mm256_permute2f128_ps(a, b, 0x31)
#define ZIP_LOW_GROUPS EVEN_GROUPS
#define ZIP_HIGH_GROUPS ODD_GROUPS
#define PAIRS_AT(rows, at) _mm256_loadu_ps((const float *)((rows) + (at)[0]))
#else
#define EVEN_GROUPS(a, b) _mm512_shuffle_f32x4(a, b, 0x88)
#define ODD_GROUPS(a, b) _mm512_shuffle_f32x4(a, b, 0xdd)
#define ZIP_GROUPS(a, b, ...)                                                                      \
    (real) _mm512_permutex2var_pd((__m512d)(a), _mm512_setr_epi64(__VA_ARGS__), (__m512d)(b))
#define ZIP_LOW_GROUPS(a, b) ZIP_GROUPS(a, b, 0, 1, 8, 9, 2, 3, 10, 11)
#define ZIP_HIGH_GROUPS(a, b) ZIP_GROUPS(a, b, 4, 5, 12, 13, 6, 7, 14, 15)
#define PAIRS_AT(rows, at)                                                                         \
    _mm512_insertf32x8(_mm512_castps256_ps512(_mm256_loadu_ps((const float *)((rows) + (at)[0]))), \
                       _mm256_loadu_ps((const float *)((rows) + (at)[4])), 1)
#endif

FUNCTION void blend_half(real *sum, const char *rows, const uint32_t *at, real weights) {
    sum[0] += PAIRS_AT(rows, at) * X86(permute)(weights, 0x00);
    sum[1] += PAIRS_AT(rows, at + 1) * X86(permute)(weights, 0x55);
    sum[2] += PAIRS_AT(rows, at + 2) * X86(permute)(weights, 0xaa);
    sum[3] += PAIRS_AT(rows, at + 3) * X86(permute)(weights, 0xff);
}

FUNCTION Blend blend_pair(Blend sum, Table table, integer index, real first, real second) {
    static const float nothing[8];
    int has_pair = table.count > 1;
    const char *rows = (const char *)(has_pair ? table.rows : nothing);
    ByteOffsets at = offsets_of(index, table.count - 1 - has_pair);
    blend_half(sum.low, rows, at.lanes, ZIP_LOW_GROUPS(first, second));
    blend_half(sum.high, rows, at.lanes + LANES / 2, ZIP_HIGH_GROUPS(first, second));
    return sum;
}

FUNCTION real4 blended(Blend sum) {
#define TOTAL(k) (EVEN_GROUPS(sum.low[k], sum.high[k]) + ODD_GROUPS(sum.low[k], sum.high[k]))
    return transposed(TOTAL(0), TOTAL(1), TOTAL(2), TOTAL(3));
#undef TOTAL
}

#else

typedef real4 Blend;

FUNCTION Blend blend_pair(Blend sum, Table table, integer index, real first, real second) {
    RowPair rows = fetch_pair(table, index, 1);
#define ADDED(c) (sum.c + rows.first.c * first + rows.second.c * second)
    return (Blend){ADDED(x), ADDED(y), ADDED(z), ADDED(w)};
#undef ADDED
}

FUNCTION real4 blended(Blend sum) { return sum; }

#endif

#define EMPTY_BLEND ((Blend){0})
