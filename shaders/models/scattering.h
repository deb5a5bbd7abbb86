// What bsdf_eval returns.
#pragma once

// f, in two parts. `specular` holds every lobe but diffuse reflection.
STRUCT(Scattering) {
    real3 diffuse;
    real3 specular;
};

FUNCTION Scattering scattering(real3 diffuse, real3 specular) {
    Scattering f;
    f.diffuse = diffuse;
    f.specular = specular;
    return f;
}

FUNCTION real3 total_scattering(Scattering f) { return plus(f.diffuse, f.specular); }
