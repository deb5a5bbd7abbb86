// A cosine-power highlight: Phong's or Blinn's, as the `highlight` option says.
#pragma once

#include "lobes/lobe.h"
#include "terms/distribution.h"

STRUCT(Phong) {
    real3 color;
    real shininess;
};

FUNCTION real phong_normalization(Options o, real shininess) {
    if (o.normalized == 0) {
        return real(1.0);
    } else if (o.highlight == HIGHLIGHT_PHONG) {
        // Lafortune and Willems 1994, "Using the Modified Phong Reflectance Model".
        return (shininess + 2.0) * 0.5 * INV_PI;
    } else {
        // Akenine-Moeller, Haines and Hoffman 2008, "Real-Time Rendering".
        return (shininess + 8.0) * 0.125 * INV_PI;
    }
}

FUNCTION Phong phong_prepare(Options o, real3 color, real shininess) {
    Phong p;
    p.color = scaled(color, phong_normalization(o, shininess));
    p.shininess = shininess;
    return p;
}

// The highlight gets lower as it gets wider, and keeps its energy.
FUNCTION Phong phong_regularize(Phong p, real min_alpha) {
    real shininess = min(p.shininess, 2.0 / max(min_alpha * min_alpha, 1e-9));
    p.color = scaled(p.color, (shininess + 2.0) / (p.shininess + 2.0));
    p.shininess = shininess;
    return p;
}

// 1 - cos of the angle from v to the mirror image of l, as half their squared distance.
FUNCTION real mirror_versine(Geometry g) {
    return 0.5 * square(g.n_dot_l - g.n_dot_v) + 2.0 * square(g.v_dot_h) * g.sin2_h;
}

FUNCTION real highlight(Options o, real shininess, Geometry g) {
    if (o.highlight == HIGHLIGHT_PHONG) {
        // Phong 1975, "Illumination for Computer Generated Pictures".
        real gap = mirror_versine(g);
        real lobe = cosine_power(max(square(1.0 - gap), TINY), gap * (2.0 - gap), shininess);
        return select(gap < 1.0, lobe, select(shininess > 0.0, 0.0, 1.0));
    } else {
        // Blinn 1977, "Models of Light Reflection for Computer Synthesized Pictures".
        return cosine_power(square(g.n_dot_h), g.sin2_h, shininess);
    }
}

FUNCTION real3 phong_eval(Options o, Phong p, Geometry g) {
    real f = highlight(o, p.shininess, g);
    return scaled(p.color, select(g.reflected, f, 0.0));
}

FUNCTION LobeSample phong_sample(Options o, Phong p, real3 v, RandomSample u) {
    real3 incident = negate(upper_hemisphere(v));
    real3 l;
    if (o.highlight == HIGHLIGHT_PHONG) {
        l = to_world(frame_around(flip_z(incident)), sample_cosine_power(p.shininess, u));
    } else {
        l = reflect(incident, sample_cosine_power(p.shininess + 1.0, u));
    }
    return reflection_sample(o, v, l, real(LOBE_GLOSSY));
}

FUNCTION real phong_pdf(Options o, Phong p, Geometry g) {
    real lobe = select(g.reflected, 0.5 * INV_PI * highlight(o, p.shininess, g), 0.0);
    if (o.highlight == HIGHLIGHT_PHONG) {
        return select(mirror_versine(g) < 1.0, (p.shininess + 1.0) * lobe, 0.0);
    } else {
        return pdf_reflected((p.shininess + 2.0) * lobe, g);
    }
}

// About the highlight's width.
FUNCTION real phong_alpha(Phong p) { return inversesqrt(p.shininess + 2.0); }

// An estimate: its height times its solid angle, which narrows at a grazing view.
FUNCTION real3 phong_albedo(Options o, Phong p, real3 v) {
    real cosine = mix(abs_cos_theta(v), 1.0, phong_alpha(p));
    real solid_angle = 2.0 * PI / (p.shininess + 2.0);
    if (o.highlight == HIGHLIGHT_BLINN) {
        solid_angle = 8.0 * PI * cosine / (p.shininess + 8.0);
    }
    return scaled(p.color, solid_angle * cosine);
}
