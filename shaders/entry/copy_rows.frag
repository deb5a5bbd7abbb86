// A table's rows, as an image one pixel high.
uniform samplerBuffer pbr_rows;
out vec4 pbr_row;

void main() { pbr_row = texelFetch(pbr_rows, int(gl_FragCoord.x)); }
