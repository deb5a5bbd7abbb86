// For each square block of pixels, the bits of the bindings that have samples in it.
#include "entry/sample_codes.glsl"

uniform samplerBuffer pbr_visible; // four samples of a row to a texel
uniform int pbr_columns;           // of blocks
out int pbr_bindings;

void main() {
    const int rows = BLOCK * ACROSS, texels = rows / 4;
    int stride = pbr_columns * texels;
    int first = int(gl_FragCoord.y) * rows * stride + int(gl_FragCoord.x) * texels;
    ivec4 bits = ivec4(0);
    for (int y = 0; y < rows; y++) {
        for (int x = 0; x < texels; x++) {
            ivec4 codes = floatBitsToInt(texelFetch(pbr_visible, first + y * stride + x));
            bits |= HAS_BINDINGS != 0 ? binding_bits(codes) : codes;
        }
    }
    int all_bits = bits.x | bits.y | bits.z | bits.w;
    pbr_bindings = HAS_BINDINGS != 0 ? all_bits : binding_bits(all_bits);
}
