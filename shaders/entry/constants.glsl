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
    int place = pbr_places[first + row];
    vec4 four = pbr_relayed[max(place, 0) >> 2];
    vec3 relayed = (place & 2) != 0 ? four.zww : four.xyz;
    relayed = (place & 1) != 0 ? vec3(relayed.yz, four.w) : relayed;
    return place < 0 ? stored_row(first + row).xyz : relayed;
}
