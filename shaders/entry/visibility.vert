// A mesh's triangles. On llvmpipe, fetching corners from the tables is as fast as attributes, and
// needs no other copy of the mesh. An index buffer would need gl_PrimitiveID, which makes the pass
// half as long again.
#include "entry/sample_codes.glsl"

uniform samplerBuffer pbr_vertices, pbr_triangles, pbr_materials, pbr_group_flags;
uniform mat4 pbr_clip_matrix;
flat out float pbr_code;
#if PEELS
flat out vec2 pbr_id; // the triangle's index plus 1, and whether what lies behind it can show
#endif

void main() {
    int index = gl_VertexID / 3;
    int corner = gl_VertexID - 3 * index;
    vec4 triangle = texelFetch(pbr_triangles, index);
    int vertex = int(corner == 0 ? triangle.x : corner == 1 ? triangle.y : triangle.z);
    vec3 position = texelFetch(pbr_vertices, VERTEX_ROWS * vertex + VERTEX_POSITION_U).xyz;
    gl_Position = pbr_clip_matrix * vec4(position, 1.0);
    int group = int(triangle.w);
    pbr_code = sample_code(index, HAS_BINDINGS != 0 ? int(texelFetch(pbr_materials, group).x) : 0);
#if PEELS
    pbr_id = vec2(index + 1, (int(texelFetch(pbr_group_flags, group).x) & GROUP_BLENDED) != 0);
#endif
}
