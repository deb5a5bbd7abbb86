// `Constants` is an offset into one array of rows: the scene, the parameters, the samplers, then the
// lights.
#define Constants int

// llvmpipe reads a flat input several times faster than a uniform, so the vertex shader relays
// the first rows. The lights are left out, because a loop would index them.
flat in vec3 pbr_relayed_rows[RELAYED_ROWS];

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
    bool relayed = first < LIGHTS_AT && first + row < RELAYED_ROWS;
    return relayed ? pbr_relayed_rows[first + row] : stored_row(first + row);
}
