// `Constants` is an offset into one array of rows: the scene, the parameters, the samplers, then the
// lights. pbrpy/backends/gl/render_program.py says which of them are relayed.
#define Constants int

#if HAS_MATERIAL_TABLE
uniform samplerBuffer pbr_parameters;
int pbr_material;
#endif

vec3 constant(Constants first, int row) {
#if HAS_MATERIAL_TABLE
    if (first == PARAMETERS_AT) {
        return texelFetch(pbr_parameters, pbr_material * (SAMPLERS_AT - PARAMETERS_AT) + row).xyz;
    }
#endif
    if (first == LIGHTS_AT) {
        return light_row(row);
    }
    // A number's y and z are those of the rows after it, and nothing reads them.
    ivec3 at = clamp(pbr_places[first + row] + ivec3(0, 1, 2), 0, 4 * pbr_relayed.length() - 1);
    vec3 relayed = vec3(pbr_relayed[at.x >> 2][at.x & 3], pbr_relayed[at.y >> 2][at.y & 3],
                        pbr_relayed[at.z >> 2][at.z & 3]);
    return pbr_places[first + row] < 0 ? stored_row(first + row).xyz : relayed;
}
