// For each quarter of a block of pixels, the bits of the bindings that have samples in it. Whole
// blocks would make so small a picture that llvmpipe gave all of it to one thread.
#include "entry/sample_codes.glsl"

uniform samplerBuffer pbr_visible; // four samples of a row to a texel
uniform int pbr_columns;           // of quarters
out int pbr_bindings;

void main() {
    const int rows = BLOCK / 2 * ACROSS, texels = rows / 4;
    int stride = pbr_columns * texels;
    int first = int(gl_FragCoord.y) * rows * stride + int(gl_FragCoord.x) * texels;
    int bits = 0, y = 0;
    do {
        ivec4 row = ivec4(0);
        for (int x = 0; x < texels; x++) {
            ivec4 codes = floatBitsToInt(texelFetch(pbr_visible, first + y * stride + x));
            row |= HAS_BINDINGS != 0 ? binding_bits(codes) : codes;
        }
        bits |= row.x | row.y | row.z | row.w;
    } while (++y < rows && (HAS_BINDINGS != 0 || bits == 0));
    pbr_bindings = HAS_BINDINGS != 0 ? bits : binding_bits(bits);
}
