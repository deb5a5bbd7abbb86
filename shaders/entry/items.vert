// One triangle over a chunk of an array.
uniform int pbr_stream_width;
uniform int pbr_stream_height;
noperspective out vec2 pbr_item_place; // gl_FragCoord, whose y costs llvmpipe two uniforms
flat out int pbr_item_stride;

vec4 row_to_relay(int row) { return pbr_constant_rows[row]; }

void main() {
    vec2 corner = vec2(gl_VertexID == 1 ? 2.0 : 0.0, gl_VertexID == 2 ? 2.0 : 0.0);
    gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);
    pbr_item_place = corner * vec2(pbr_stream_width, pbr_stream_height);
    pbr_item_stride = pbr_stream_width;
    relay_rows();
}
