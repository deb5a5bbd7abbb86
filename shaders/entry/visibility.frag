// The nearest triangle at each sample, or the next one behind the last layer's.
// Everitt 2001, "Interactive Order-Independent Transparency", with the index to break ties.
flat in float pbr_code;
layout(location = 0) out vec4 pbr_visible;

#if PEELS
flat in vec2 pbr_id;
uniform samplerBuffer pbr_last_keys;
uniform int pbr_last_width; // 0 for the first layer
layout(location = 1) out vec4 pbr_key; // the depth and the id, or zeros to hide all behind
#endif

void main() {
    pbr_visible = vec4(pbr_code);
#if PEELS
    // Every layer runs this one program, so a triangle has exactly the same depth in each.
    vec2 key = vec2(clamp(gl_FragCoord.z, 0.0, 1.0), pbr_id.x);
    int index = (int(gl_FragCoord.y) * pbr_last_width + int(gl_FragCoord.x)) * sign(pbr_last_width);
    vec2 last = texelFetch(pbr_last_keys, index).xy;
    bool is_behind = key.x > last.x || (key.x == last.x && key.y > last.y);
    if (pbr_last_width > 0 && !(last.y > 0.0 && is_behind)) {
        discard;
    }
    gl_FragDepth = key.x;
    pbr_key = vec4(key * pbr_id.y, 0.0, 0.0);
#endif
}
