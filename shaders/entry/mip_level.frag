// One level of a mip chain with its clamped border, averaged by area as in csrc/cpu/mips.h.
uniform sampler2D pbr_source;
uniform bool pbr_halves; // otherwise the source is the picture itself, which has no border
out vec4 pbr_texel;

// Texel i of the half takes three from 2i. An odd size leaves it parts of its two neighbours.
vec3 shares(int size, int i) {
    return size % 2 == 0 ? vec3(0.5, 0.5, 0.0) : vec3(size / 2 - i, size / 2, i + 1) / float(size);
}

void main() {
    ivec2 size = textureSize(pbr_source, 0) - (pbr_halves ? 2 : 0);
    ivec2 at = clamp(ivec2(gl_FragCoord.xy) - 1, ivec2(0), max(pbr_halves ? size / 2 : size, 1) - 1);
    pbr_texel = texelFetch(pbr_source, at, 0);
    if (pbr_halves) {
        vec3 across = shares(size.x, at.x), down = shares(size.y, at.y);
        pbr_texel = vec4(0.0);
        for (int k = 0; k < 9; k++) {
            ivec2 from = min(2 * at + ivec2(k % 3, k / 3), size - 1) + 1;
            pbr_texel += texelFetch(pbr_source, from, 0) * (across[k % 3] * down[k / 3]);
        }
    }
}
