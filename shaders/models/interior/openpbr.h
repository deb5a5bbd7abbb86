// The interior of OpenPBR. Subsurface light enters and leaves diffusely, which keeps the colour
// that the medium was derived for. Chiang et al. 2016, "Practical and Controllable Subsurface
// Scattering for Production Path Tracing".
#pragma once

#include "models/interior/interior.h"

FUNCTION Interior interior_of(Options o, Parameters p, Surface s) {
    Interior interior = absorbing_interior(s.thickness > 0.0, s.ior, grey(0.0));
    if (o.volume != 0) {
        interior.clear = transmission_medium_of(p);
    }
    real weight = select(is_thin_walled(p), 0.0, p.subsurface_weight);
    if (any(weight > 0.0)) {
        real3 beneath = scaled(p.subsurface_color, weight);
        real3 color = add_scaled(beneath, p.base_color, (1.0 - weight) * p.base_weight);
        color = max3(color, grey(1e-20));
        interior.subsurface =
            subsurface_medium(p.subsurface_color, p.subsurface_radius_scale, p.subsurface_radius,
                              p.subsurface_scatter_anisotropy, p.geometry_thin_walled);
        interior.subsurface_share = over(beneath, color);
        interior.subsurface_gain = over(grey(weight), color);
    }
    return interior;
}

FUNCTION Parameters in_channel(Parameters p, real3 only) {
    real inverse_abbe = p.transmission_dispersion_scale / p.transmission_dispersion_abbe_number;
    p.specular_ior = dot(cauchy_ior(p.specular_ior, inverse_abbe), only);
    return p;
}
