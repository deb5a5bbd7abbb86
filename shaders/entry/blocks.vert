// A point over each block of pixels in which a binding may have samples. Branches and discards
// would not do, because llvmpipe runs all of a shader for every pixel that it is given.
uniform isampler2D pbr_blocks; // four texels each
uniform ivec3 pbr_block_range; // the first column, the first row, and the number of columns
uniform int pbr_binding;
uniform vec4 pbr_pixel_size;
flat out vec4 pbr_pixel_widths;
uniform vec2 pbr_tile_corner;
flat out vec2 pbr_corner;
flat out ivec2 pbr_width_and_binding;

vec4 row_to_relay(int row) { return stored_row(row); }

void main() {
    ivec2 block = pbr_block_range.xy;
    block += ivec2(gl_VertexID % pbr_block_range.z, gl_VertexID / pbr_block_range.z);
    int bindings = 0;
    for (int k = 0; k < 4; k++) {
        bindings |= texelFetch(pbr_blocks, 2 * block + ivec2(k & 1, k >> 1), 0).x;
    }
    bool shows = (bindings >> (pbr_binding & 31) & 1) != 0;
    // The viewport has a spare row of blocks past the target. A clipped point would cost far more.
    ivec2 size = textureSize(pbr_blocks, 0) / 2 + ivec2(0, 1);
    block.y = shows ? block.y : size.y - 1;
    gl_Position = vec4((2.0 * vec2(block) + 1.0) / vec2(size) - 1.0, 0.0, 1.0);
    gl_PointSize = float(BLOCK);
    relay_rows();
    pbr_pixel_widths = pbr_pixel_size;
    pbr_corner = pbr_tile_corner;
    pbr_width_and_binding = ivec2(BLOCK * size.x, pbr_binding);
}
