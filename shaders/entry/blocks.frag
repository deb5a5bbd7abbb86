// For each square block of pixels, the bits of the bindings that have fragments in it.
uniform isampler2D pbr_fragments;
uniform ivec2 pbr_end; // of the pixels that have been written
out int pbr_bindings;

void main() {
    int bindings = 0;
    for (int y = 0; y < BLOCK; y++) {
        for (int x = 0; x < BLOCK; x++) {
            ivec2 pixel = BLOCK * ivec2(gl_FragCoord.xy) + ivec2(x, y);
            bindings |= texelFetch(pbr_fragments, min(pixel, pbr_end - 1), 0).w;
        }
    }
    pbr_bindings = bindings;
}
