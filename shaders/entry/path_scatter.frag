// Takes the paths that met one binding's materials a step further. The first binding's program also
// takes those that met none.
#include "integrators/path/scatter.h"

uniform int pbr_binding;
layout(location = 0) out vec4 pbr_rows[ROW_COUNT]; // from FIRST_ROW

Answer material_answer(int material, Contact c, Query query) {
    pbr_parameters_at = MATERIALS_AT + material * FIELD_COUNT;
    Parameters p = with_textures(read_parameters(PARAMETERS_AT, 0), c.hit);
    if (MATERIALS_AT > SAMPLERS_AT || SETTINGS.material.vertex_colors != VERTEX_COLORS_NONE) {
        p = at_surface_point(OPTIONS, SETTINGS.material, p, c.hit.color);
    }
    p = along_path(OPTIONS, p, query);
    return scatter(OPTIONS, SETTINGS, p, bsdf_prepare(undispersed(OPTIONS), p), c.hit.surface, query);
}

// The three kinds of contact share one copy of each long function.
Path after_contact(World w, Path path, vec4 found, int material) {
    bool is_shadow = PATH_SETTINGS.shadows_ask_materials != 0 && found.z == FOUND_BY_SHADOW;
    bool is_ground = PATH_SETTINGS.has_ground != 0 && found.z == FOUND_GROUND;
    Contact c;
    if (is_ground) {
        c = ground_contact(w, path);
        path = onto_ground(w, path, c);
    } else {
        vec3 direction = is_shadow ? path.shadow.direction : path.direction;
        c = contact_of(w, path.origin, direction, found, path.is_walking && !is_shadow);
    }
    Visit visit = visit_of(w, path, c);
    if (is_shadow) {
        visit.query = passing_query(c);
    }
    Answer answer;
    if (is_ground) {
        answer = ground_answer(c, visit.query);
    } else {
        answer = material_answer(material, c, visit.query);
    }
    if (is_shadow) {
        path = after_shadow_contact(path, c, answer);
    } else {
        path = after_surface(w, path, c, visit, answer);
    }
    if (is_ground) {
        path = off_ground(w, path, c);
    }
    return path;
}

void main() {
    vec4 found = stored(FOUND_PLANE);
    bool has_material = found.z >= FOUND_SURFACE;
    ivec2 material = has_material ? ivec2(group_of(found.x).xy) : ivec2(0);
    if (material.x != pbr_binding) {
        discard;
    }
    World w = the_world();
    Path path = stored_path();
    path.shadow.far = found.z == FOUND_BY_SHADOW ? path.shadow.far : 0.0;
    if (found.z != FOUND_NOTHING) {
        path = after_contact(w, path, found, material.y);
    }
    for (int row = 0; row < ROW_COUNT; row++) {
        pbr_rows[row] = path_row(path, FIRST_ROW + row);
    }
}
