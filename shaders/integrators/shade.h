// From a surface point to a linear, premultiplied pixel. Include a file of models/ first.
#pragma once

#include "integrators/environment_light.h"
#include "integrators/sampled.h"
#include "scene/lights.h"

// Under an environment, a lobe is at least a share of the normal's turn across the pixel wide. On a
// rim of a few pixels it is the whole turn, or a lamp would show there as a row of dots.
FUNCTION real min_alpha_at(Lighting lighting, SurfacePoint hit) {
    real turn = hit.normal_derivative;
    return min(turn * clamp(4.0 * turn, lighting.min_alpha_scale, 1.0), 1.0);
}

// What `shade` wants its Bsdf prepared from.
FUNCTION Parameters widened(Options o, Settings settings, Parameters p, Lighting lighting,
                            SurfacePoint hit) {
    if (settings.material.environment == ENVIRONMENT_PREFILTERED) {
        p = with_min_alpha(o, p, min_alpha_at(lighting, hit));
    }
    return p;
}

FUNCTION real3 direct_light(Options o, Settings settings, Bsdf b, View view, ShadingPoint at,
                            Constants lights, SurfacePoint hit) {
    // A highlight narrower than the pixel would flicker as it fell on or between pixel centres.
    Bsdf antialiased = regularize(o, b, hit.normal_derivative, real(0.0));
    real3 sum = grey(0.0);
    // A sampled environment still holds its suns.
    int first = settings.material.environment == ENVIRONMENT_SAMPLED ? settings.suns : 0;
    for (int index = first; index < settings.lights; index++) {
        Incident incident = incident_light(settings, lights, index, hit.position);
        Bsdf lit = antialiased;
        if (index < settings.suns) {
            lit = regularize(o, b, hit.normal_derivative, incident.alpha);
            incident.irradiance = scaled(incident.irradiance, at.surface.occlusion);
        }
        for (int side = 0; side <= o.volume; side++) {
            Geometry g = geometry_toward(o, at, incident.direction, side);
            if (outputs_term(settings)) {
                MicrofacetTerms terms =
                    microfacet_terms(o, specular_lobe(o, lit), g, fresnel_at(o, lit, g.v_dot_h));
                return select3(g.reflected, output_term(settings, terms), grey(0.0));
            } else if (any(is_lit(o, g))) {
                real3 f = projected(o, at, g, output_lobes(settings, bsdf_eval(o, lit, view, g)));
                sum = plus(sum, times(f, incident.irradiance));
            }
            LEAVE_IF(side == o.volume);
        }
        LEAVE_IF(index + 1 == settings.lights);
    }
    return sum;
}

// Glass in a scene shows the opaque things behind it, from a picture of them that was made first,
// blurred as in the Khronos sample renderer. Where they are, they hide the environment.
FUNCTION real4 seen_behind(Options o, Settings settings, Bsdf b, ShadingPoint at, Lighting lighting,
                           Table opaque_pass, SurfacePoint hit) {
    if (o.transmission == 0 || settings.material.reads_opaque_pass == 0) {
        return real4(0.0, 0.0, 0.0, 0.0);
    }
    real blur = sqrt(specular_lobe(o, b).alpha_y) * clamp01(2.0 * at.surface.ior - 2.0);
    real3 uv = plus(times(hit.pixel, lighting.opaque_pass_scale), grey(0.5));
    real level = max(blur - 0.01, 0.0) * lighting.opaque_pass_scale.z;
    TrilinearTaps taps = trilinear_taps(opaque_pass, level, clamp01(uv.x), clamp01(uv.y), 0);
    return read_trilinear(opaque_pass, taps, 0);
}

FUNCTION real4 shade_channel(Options o, Settings settings, Parameters p, Bsdf b, Lighting lighting,
                             Constants lights, Table prefiltered, Table opaque_pass,
                             SurfacePoint hit) {
    ShadingPoint at = shading_point(o, settings.material, p, hit);
    if (settings.material.environment == ENVIRONMENT_PREFILTERED) {
        b = regularize(o, b, min_alpha_at(lighting, hit), real(0.0));
    }
    b = bsdf_at(o, b, at);
    View view = view_at(o, b, at);
    real4 behind = seen_behind(o, settings, b, at, lighting, opaque_pass, hit);
    real3 passed = times(xyz_of(behind), at.attenuation);
    at.attenuation = scaled(at.attenuation, 1.0 - behind.w);
    real3 radiance = direct_light(o, settings, b, view, at, lights, hit);
    if (o.transmission != 0 && settings.material.reads_opaque_pass != 0) {
        // It hides ambient light too.
        passed = add_scaled(passed, lighting.ambient, -behind.w * at.surface.occlusion);
        Albedos a = lobe_albedos(o, b, view);
        radiance = plus(radiance, times(passed, plus(a.transmission, a.diffuse_transmission)));
    }
    real3 indirect = grey(0.0);
    if (settings.aov == AOV_NONE) {
        radiance = plus(radiance, emission(o, p, view));
        indirect = times(lighting.ambient, ambient_albedo(o, p, b, view));
    }
    if (settings.material.environment == ENVIRONMENT_PREFILTERED) {
        Scattering light = environment_light(o, b, view, at, prefiltered, lighting);
        indirect = add_scaled(indirect, output_lobes(settings, light), lighting.intensity);
    }
    radiance = add_scaled(radiance, indirect, at.surface.occlusion);
    if (settings.aov == AOV_NORMAL) {
        radiance = from_environment(lighting.object_rotation, at.frame.n);
    }
    return premultiplied(scaled(radiance, lighting.gain), hit.coverage * at.surface.opacity);
}

FUNCTION real4 sample_channel(Options o, Settings settings, Parameters p, Lighting lighting,
                              Table panorama, Table samples, Table opaque_pass, int first, int end,
                              SurfacePoint hit) {
    ShadingPoint at = shading_point(o, settings.material, p, hit);
    real min_alpha = min_alpha_at(lighting, hit);
    if (any(min_alpha > 0.0)) {
        p = with_min_alpha(o, p, min_alpha);
    }
    Bsdf b = regularize(o, bsdf_prepare(o, p), min_alpha, real(0.0));
    real4 behind = seen_behind(o, settings, b, at, lighting, opaque_pass, hit);
    at.attenuation = scaled(at.attenuation, 1.0 - behind.w);
    b = bsdf_at(o, b, at);
    real3 sum = sampled_light(o, settings, b, at, panorama, samples, lighting, first, end);
    real scale =
        lighting.gain * lighting.intensity * at.surface.occlusion / to_real(settings.pairs);
    return premultiplied(scaled(sum, scale), hit.coverage * at.surface.opacity);
}

// With dispersion a pixel is shaded once for each channel. Without, the first round gives them all.
FUNCTION real4 with_channel(real4 pixel, real4 shaded, int channel) {
    return real4(channel == 0 ? shaded.x : pixel.x, channel <= 1 ? shaded.y : pixel.y, shaded.z,
                 shaded.w);
}

// Everything but a sampled environment's light. `b` is prepared from `p`, once it is `widened`.
FUNCTION real4 shade(Options o, Settings settings, Parameters p, Bsdf b, Lighting lighting,
                     Constants lights, Table prefiltered, Table opaque_pass, SurfacePoint hit) {
    real4 pixel = real4(0.0, 0.0, 0.0, 0.0);
    do {
        real4 shaded =
            shade_channel(o, settings, p, b, lighting, lights, prefiltered, opaque_pass, hit);
        pixel = with_channel(pixel, shaded, settings.material.channel);
        settings.material.channel++;
    } while (o.dispersion != 0 && settings.material.channel < 3);
    return pixel;
}

// What some of the environment's samples add to the pixel that `shade` gives, and its alpha.
FUNCTION real4 shade_samples(Options o, Settings settings, Parameters p, Lighting lighting,
                             Table panorama, Table samples, Table opaque_pass, int first, int end,
                             SurfacePoint hit) {
    real4 pixel = real4(0.0, 0.0, 0.0, 0.0);
    do {
        real4 shaded = sample_channel(o, settings, p, lighting, panorama, samples, opaque_pass,
                                      first, end, hit);
        pixel = with_channel(pixel, shaded, settings.material.channel);
        settings.material.channel++;
    } while (o.dispersion != 0 && settings.material.channel < 3);
    return pixel;
}
