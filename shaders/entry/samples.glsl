// A pixel's samples of a mesh. A set of them is a bit for each, in the order in which
// csrc/cpu/fragments.c visits them: the centre, the sides, then the corners.
uniform samplerBuffer pbr_visible; // three samples of a row to a texel, or else one
uniform int pbr_width;             // in pixels

#define ALL_SAMPLES 511

// Its column and its row, from 0 to 2. Each takes two bits of a constant.
ivec2 sample_place(int index) { return (ivec2(0x22185, 0x28251) >> (2 * index)) & 3; }

int first_sample(int samples) { return (floatBitsToInt(float(samples & -samples)) >> 23) - 127; }

// The triangles in a row of the pixel's samples, with -1 for none.
ivec3 sample_row(int row) {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    int line = ANTIALIAS != 0 ? 3 * pixel.y + row : pixel.y;
    vec3 ids = texelFetch(pbr_visible, line * pbr_width + pixel.x).xyz;
    return ivec3(ANTIALIAS != 0 ? ids : ids.xxx) - 1;
}
