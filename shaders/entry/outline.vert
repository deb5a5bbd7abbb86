// Triangles over a convex polygon, so that no fragment runs where there is no shape.
// A stack has a polygon for each image, one below the other.

uniform vec2 pbr_outline[OUTLINE_SIDES]; // in one image's clip coordinates
uniform vec2 pbr_tile_corner;
flat out vec2 pbr_corner;
#if IS_STACK
uniform ivec2 pbr_stack;              // its number of images, and their height
uniform samplerBuffer pbr_stack_rows; // each image's first parameters
#endif

int image_index() { return gl_VertexID / (3 * (OUTLINE_SIDES - 2)); }

vec4 row_to_relay(int row) {
#if IS_STACK
    if (row >= PARAMETERS_AT && row < PARAMETERS_AT + STACK_ROWS) {
        return texelFetch(pbr_stack_rows, image_index() * STACK_ROWS + row - PARAMETERS_AT);
    }
#endif
    return stored_row(row);
}

// Each triangle halves an arc of the polygon. Drivers shade the pixels along an inner edge twice,
// and these edges are shorter than a fan's.
int corner_of(int triangle, int vertex) {
    int node = triangle + 2;
    int arc = OUTLINE_SIDES;
    for (int parent = node; parent > 1; parent /= 2) {
        arc /= 2;
    }
    return (node * arc + vertex * arc / 2) % OUTLINE_SIDES;
}

void main() {
    int triangle = gl_VertexID / 3 % (OUTLINE_SIDES - 2);
    gl_Position = vec4(pbr_outline[corner_of(triangle, gl_VertexID % 3)], 0.0, 1.0);
    relay_rows();
    pbr_corner = pbr_tile_corner;
#if IS_STACK
    int image = image_index();
    pbr_corner.y -= float(image * pbr_stack.y);
    gl_Position.y = (gl_Position.y + float(2 * image + 1)) / float(pbr_stack.x) - 1.0;
#endif
}
