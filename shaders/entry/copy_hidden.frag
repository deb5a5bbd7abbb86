// Carries what the layers so far hide of each sample over to the next layer.
uniform sampler2D pbr_hidden0, pbr_hidden1, pbr_hidden2;
layout(location = 0) out vec4 pbr_copies[3];

void main() {
    pbr_copies[0] = texelFetch(pbr_hidden0, ivec2(gl_FragCoord.xy), 0);
    pbr_copies[1] = texelFetch(pbr_hidden1, ivec2(gl_FragCoord.xy), 0);
    pbr_copies[2] = texelFetch(pbr_hidden2, ivec2(gl_FragCoord.xy), 0);
}
