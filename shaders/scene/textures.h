// A texture's value at a pixel.
#pragma once

#include "records.h"
#include "scene/mipmap.h"
#include "scene/surface_point.h"

FUNCTION real wrapped(real x, int wrap) {
    x = clamp(x, -1e6, 1e6);
    if (wrap == WRAP_U_REPEAT) {
        return x - floor(x);
    } else if (wrap == WRAP_U_MIRROR) {
        return abs(x - 2.0 * floor(0.5 * x + 0.5));
    } else {
        return clamp01(x);
    }
}

FUNCTION real3 transformed(Sampler s, real3 uv) {
    return real3(dot(s.to_u, uv), dot(s.to_v, uv), 0.0);
}

// The level whose texels have the pixel's area, or half its longest side if that is more.
FUNCTION real mip_level(Sampler s, TexturePoint uv) {
    real3 dx = times(transformed(s, uv.dx), s.size);
    real3 dy = times(transformed(s, uv.dy), s.size);
    real area = max(abs(dx.x * dy.y - dx.y * dy.x), 0.25 * max(dot(dx, dx), dot(dy, dy)));
    return clamp(0.5 * approximate_log2(max(area, 1.0)), 0.0, s.size.z);
}

FUNCTION TrilinearTaps texture_taps(Table table, TextureSettings settings, Sampler s, Hit hit) {
    TexturePoint uv = hit.uv;
    if (settings.second_uv != 0) {
        uv = hit.second_uv;
    }
    real3 at = transformed(s, real3(uv.at.x, uv.at.y, 1.0));
    return trilinear_taps(table, mip_level(s, uv), wrapped(at.x, settings.wrap_u),
                          wrapped(at.y, settings.wrap_v), settings.nearest);
}

// bias + factor x texel, where the factor is the parameter's own value. For a normal map, w is the
// slope variance that filtering took out.
FUNCTION real4 texture_value(Table table, TextureSettings settings, Sampler s, Constants parameters,
                             TrilinearTaps taps) {
    real4 texel = read_trilinear(table, taps, settings.content == CONTENT_NUMBER ? 1 : 0);
    if (settings.content == CONTENT_VECTOR) {
        // The vector turns with the texture's transform.
        real3 local = real3(texel.x, texel.y, 0.0);
        return real4(dot(s.to_x, local), dot(s.to_y, local), texel.z,
                     texel.w * (square(s.to_x.x) + square(s.to_x.y)));
    }
    if (settings.content == CONTENT_COVARIANCES) {
        real3 first = real3(texel.x, texel.z, 0.0);
        real3 second = real3(texel.z, texel.y, 0.0);
        real3 of_x = real3(dot(s.to_x, first), dot(s.to_x, second), 0.0);
        real3 of_y = real3(dot(s.to_y, first), dot(s.to_y, second), 0.0);
        return real4(dot(s.to_x, of_x), dot(s.to_y, of_y), dot(s.to_y, of_x), 0.0);
    }
    real3 factor = constant(parameters, settings.field);
    real3 value = max3(plus(s.bias, times(factor, xyz_of(texel))), grey(0.0));
    return real4(value.x, value.y, value.z, 0.0);
}
