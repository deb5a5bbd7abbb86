// Keeps the pixels that have samples left.
uniform sampler2D pbr_rest;
uniform int pbr_samples;
layout(location = 0) out vec4 pbr_flag;

void main() {
    if (texelFetch(pbr_rest, ivec2(gl_FragCoord.xy), 0).w >= float(pbr_samples)) {
        discard;
    }
    pbr_flag = vec4(1.0);
}
