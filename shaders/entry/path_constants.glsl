// `Constants` is an offset into one table: the scene, the lights, the Tracing, the samplers, then
// each material's parameters.
#include "prelude/logic.glsl"

#define Constants int
#define Tables int
#define table_of(world, name) pbr_##name

uniform samplerBuffer pbr_vertices, pbr_triangles, pbr_materials, pbr_panorama;
uniform samplerBuffer pbr_environment_grid, pbr_emitter_grid, pbr_emitters;
uniform samplerBuffer pbr_constant_rows;
int pbr_parameters_at;
#define PARAMETERS_AT pbr_parameters_at

vec3 constant(Constants first, int row) { return texelFetch(pbr_constant_rows, first + row).xyz; }
