// The textbook microfacet model, with a choice for each of its terms.
#pragma once

#include "lobes/diffuse.h"
#include "models/model.h"

STRUCT(Bsdf) {
    Parameters p;
    Diffuse diffuse;
    Microfacet specular;
    ComplexIor red;
    ComplexIor green;
    ComplexIor blue;
};

#define View real3
#define Probabilities real // the specular lobe's

FUNCTION ComplexIor conductor_of(Options o, real color, real eta, real k) {
    if (o.fresnel == FRESNEL_EXACT && o.conductor == CONDUCTOR_FITTED) {
        return complex_ior_from_color(color);
    } else {
        return complex_ior(eta, k);
    }
}

FUNCTION Bsdf bsdf_prepare(Options o, Parameters p) {
    Bsdf b;
    b.p = p;
    b.diffuse = diffuse_prepare(p.base_color, p.roughness);
    b.specular = microfacet_prepare(p.roughness);
    b.red = conductor_of(o, p.base_color.x, p.eta.x, p.k.x);
    b.green = conductor_of(o, p.base_color.y, p.eta.y, p.k.y);
    b.blue = conductor_of(o, p.base_color.z, p.eta.z, p.k.z);
    return b;
}

FUNCTION View bsdf_view(Options o, Bsdf b, real3 v) { return v; }

STRUCT(Fresnel) {
    real3 reflected;
    real3 transmitted;           // 1 - F, formed so that it keeps its digits where F is near 1
    real dielectric_transmitted; // 1 - F if metallic were 0
};

FUNCTION Fresnel exact_fresnel(Bsdf b, real cosine) {
    Parameters p = b.p;
    Fresnel f;
    f.dielectric_transmitted = real(0.0);
    f.reflected = grey(0.0);
    f.transmitted = grey(0.0);
    if (any(p.metallic < 1.0)) {
        FresnelSplit dielectric = f_dielectric(cosine, p.ior);
        f.dielectric_transmitted = dielectric.transmitted;
        f.reflected = grey(dielectric.reflected);
        f.transmitted = grey(dielectric.transmitted);
    }
    if (any(p.metallic > 0.0)) {
        FresnelSplit x = f_conductor(cosine, b.red);
        FresnelSplit y = f_conductor(cosine, b.green);
        FresnelSplit z = f_conductor(cosine, b.blue);
        f.reflected = mix3(f.reflected, real3(x.reflected, y.reflected, z.reflected), p.metallic);
        f.transmitted =
            mix3(f.transmitted, real3(x.transmitted, y.transmitted, z.transmitted), p.metallic);
    }
    return f;
}

FUNCTION real3 mixed_f0(Parameters p) { return mix3(grey(p.f0), p.base_color, p.metallic); }

FUNCTION Fresnel schlick_fresnel(Parameters p, real weight) {
    Fresnel f;
    f.dielectric_transmitted = (1.0 - p.f0) * (1.0 - weight);
    f.reflected = plus(scaled(mixed_f0(p), 1.0 - weight), grey(weight));
    real3 head_on = mix3(grey(1.0 - p.f0), complement(p.base_color), p.metallic);
    f.transmitted = scaled(head_on, 1.0 - weight);
    return f;
}

FUNCTION Fresnel fresnel_term(Options o, Bsdf b, real cosine) {
    if (o.fresnel == FRESNEL_SCHLICK) {
        return schlick_fresnel(b.p, schlick_weight(cosine));
    } else if (o.fresnel == FRESNEL_SPHERICAL_GAUSSIAN) {
        return schlick_fresnel(b.p, spherical_gaussian_weight(cosine));
    } else if (o.fresnel == FRESNEL_EXACT) {
        return exact_fresnel(b, cosine);
    } else {
        return schlick_fresnel(b.p, real(1.0));
    }
}

FUNCTION real3 diffuse_weight(Options o, Parameters p, Fresnel f) {
    if (o.balance == BALANCE_GLTF) {
        return grey((1.0 - p.metallic) * f.dielectric_transmitted);
    } else if (o.balance == BALANCE_FRESNEL) {
        return scaled(f.transmitted, 1.0 - p.metallic);
    } else if (o.balance == BALANCE_NONE) {
        return grey(1.0 - p.metallic);
    } else {
        return grey(1.0 - p.balance);
    }
}

FUNCTION real3 specular_weight(Options o, Parameters p, Fresnel f) {
    if (o.balance == BALANCE_FIXED) {
        return scaled(f.reflected, p.balance);
    } else {
        return f.reflected;
    }
}

// Cook and Torrance 1982, with the 4 of Walter et al. 2007 in place of their pi.
FUNCTION Scattering bsdf_eval(Options o, Bsdf b, View v, Geometry g) {
    Fresnel f = fresnel_term(o, b, g.v_dot_h);
    real3 diffuse = times(diffuse_weight(o, b.p, f), diffuse_eval(o, b.diffuse, g));
    real3 specular = scaled(specular_weight(o, b.p, f), microfacet_eval(o, b.specular, g));
    return scattering(diffuse, specular);
}

// Estimates what each lobe reflects. A rough lobe meets the view less obliquely, and masks itself.
FUNCTION Probabilities bsdf_probabilities(Options o, Bsdf b, View v) {
    real diffuse = channel_sum(b.p.base_color) * (1.0 - b.p.metallic);
    if (o.balance == BALANCE_FIXED) {
        diffuse = channel_sum(b.p.base_color) * (1.0 - b.p.balance);
    }
    bool has_no_diffuse = o.diffuse == DIFFUSE_NONE
                          || (o.fresnel == FRESNEL_NONE
                              && (o.balance == BALANCE_GLTF || o.balance == BALANCE_FRESNEL));
    if (o.distribution == DISTRIBUTION_NONE) {
        return real(0.0);
    } else if (has_no_diffuse || !any(diffuse > 0.0)) {
        return real(1.0);
    }
    Fresnel f = fresnel_term(o, b, mix(min(abs_cos_theta(v), 1.0), 1.0, 0.5 * b.p.roughness));
    real specular = channel_sum(specular_weight(o, b.p, f)) * (1.0 - 0.6 * b.specular.alpha_y);
    return first_probability(specular, diffuse);
}

FUNCTION Probabilities constant_probabilities(Options o, Bsdf b, View v) {
    return even_probability(bsdf_probabilities(o, b, v));
}

FUNCTION LobeSample bsdf_sample(Options o, Bsdf b, View v, Probabilities p, RandomSample u) {
    return select_sample(u.lobe < p, microfacet_sample(o, b.specular, v, u),
                         cosine_sample(o, v, u));
}

FUNCTION real bsdf_pdf(Options o, Bsdf b, Probabilities p, Geometry g) {
    return pdf_with_diffuse(microfacet_pdf(o, b.specular, g), p, g);
}

FUNCTION Microfacet specular_lobe(Options o, Bsdf b) { return b.specular; }

FUNCTION Bsdf regularize(Options o, Bsdf b, real min_alpha, real light_alpha) {
    b.specular = microfacet_regularize(b.specular, min_alpha, light_alpha);
    return b;
}

// Of the default terms, which alone are prefiltered.
FUNCTION Albedos lobe_albedos(Options o, Bsdf b, View v) {
    Fresnel mean = schlick_fresnel(b.p, mean_schlick_weight(min(abs_cos_theta(v), 1.0)));
    return base_albedos(times(diffuse_albedo(b.diffuse), diffuse_weight(o, b.p, mean)),
                        dfg_albedo(microfacet_albedo(o, b.specular, v), mixed_f0(b.p), real(1.0)));
}

FUNCTION real3 fresnel_at(Options o, Bsdf b, real cosine) {
    return fresnel_term(o, b, cosine).reflected;
}

#include "models/classic.h"
#include "models/quadrature.h"
