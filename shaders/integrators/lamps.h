// The light that an environment's lamps send through a model's true lobes. Include a file of
// models/ first.
//
// pbrpy/environments/lamps.py makes the tree of lights, which follows the prefiltered levels in
// their table. A node stands for its whole branch wherever the lobe changes little across it.
// `lamps` is the tree's first row and its number of nodes, as in the Lighting record.
// Walter et al. 2005, "Lightcuts: A Scalable Approach to Illumination".
#pragma once

#include "models/model.h"
#include "scene/environment.h"
#include "terms/fresnel.h"

// A node gives way to its children as its variance, over the square of the distance in which the
// lobe changes, goes from the first of these to the second. So no pixel differs in a step.
#define STARTS_TO_OPEN 0.05
#define FULLY_OPEN 0.09
// A narrower lobe would show the leaves as dots.
#define LAMP_LEAF_ALPHA 0.004

STRUCT(Lamp) {
    real3 direction; // the mean, which is shorter the more the light is spread
    real3 irradiance;
    real3 variances;
    real3 covariances; // xy, xz and yz
    real radius;       // how far its light reaches from its direction
    real brightness;   // the sum of its irradiance's channels
    int depth;
    int next; // the first node beyond its branch
};

FUNCTION Lamp lamp_at(Table table, int root_row, int node) {
    int row = root_row + LAMP_ROWS * node;
    real4 first = fetch_uniform(table, row);
    real4 second = fetch_uniform(table, row + 1);
    real4 third = fetch_uniform(table, row + 2);
    real4 fourth = fetch_uniform(table, row + 3);
    Lamp lamp;
    lamp.direction = xyz_of(first);
    lamp.irradiance = xyz_of(second);
    lamp.variances = xyz_of(third);
    lamp.covariances = xyz_of(fourth);
    lamp.radius = third.w;
    lamp.brightness = fourth.w;
    lamp.depth = first_lane(second.w);
    lamp.next = first_lane(first.w);
    return lamp;
}

FUNCTION real3 mixed_products(real3 d) { return real3(d.x * d.y, d.x * d.z, d.y * d.z); }

// The mean of max(n.l, 0) over a lamp that the horizon may cut.
FUNCTION real visible_height(real height, real radius) {
    real above = clamp(height + radius, 0.0, 2.0 * radius);
    return max(height - radius, 0.0) + square(above) * (0.25 / radius);
}

// Sums of irradiance times D V n.l.
STRUCT(LampSums) {
    real3 light;
    real3 grazing; // times Schlick's weight
    real3 cosines; // with the channels added, times 1, v.h and its square
};

// For a GGX lobe along the frame's tangent. The frame is in the environment's space, and `v` in the
// frame's. Each lane's sums are multiplied by its `share`.
OUT_OF_LINE LampSums glossy_lamp_sums(Table table, real3 lamps, int masking, Frame frame, real3 v,
                                      real alpha_x, real alpha_y, real share) {
    alpha_x = max(alpha_x, LAMP_LEAF_ALPHA);
    alpha_y = max(alpha_y, LAMP_LEAF_ALPHA);
    // For h = v + l, D is (h.h / spread)^2 / (pi alpha_x alpha_y), where `spread` is quadratic.
    real3 sharpness = real3(1.0 / square(alpha_x) - 1.0, 1.0 / square(alpha_y) - 1.0, 0.0);
    real3 curvatures = add_scaled(scaled(times(frame.t, frame.t), sharpness.x),
                                  times(frame.b, frame.b), sharpness.y);
    real3 twists = add_scaled(scaled(mixed_products(frame.t), 2.0 * sharpness.x),
                              mixed_products(frame.b), 2.0 * sharpness.y);
    real area_v = projected_area_ggx_anisotropic(v, alpha_x, alpha_y);
    real shares[LAMP_DEPTH + 1]; // what the nodes above leave to each depth
    shares[0] = share * INV_PI / (alpha_x * alpha_y);
    LampSums sums;
    sums.light = grey(0.0);
    sums.grazing = grey(0.0);
    sums.cosines = grey(0.0);
    int root_row = first_lane(lamps.x);
    int nodes = first_lane(lamps.y);
    int node = 0;
    do {
        Lamp lamp = lamp_at(table, root_row, node);
        int next = lamp.next;
        real height = dot(frame.n, lamp.direction);
        real weight = select(height > -lamp.radius, shares[lamp.depth], 0.0);
        if (any(weight > 0.0)) {
            real3 l = real3(dot(frame.t, lamp.direction), dot(frame.b, lamp.direction), height);
            real length2 = max(2.0 + 2.0 * dot(v, l), 1e-6);
            real3 pull = times(plus(v, l), sharpness);
            real inverse = 1.0 / (length2 + pull.x * (v.x + l.x) + pull.y * (v.y + l.y));
            real3 slope = add_scaled(scaled(frame.t, pull.x), frame.b, pull.y);
            real size = (dot(curvatures, lamp.variances) + dot(twists, lamp.covariances)) * inverse;
            if (next > node + 1 && any(both(weight > 0.0, size > STARTS_TO_OPEN))) {
                real open =
                    clamp01((size - STARTS_TO_OPEN) * (1.0 / (FULLY_OPEN - STARTS_TO_OPEN)));
                shares[lamp.depth + 1] = weight * open;
                weight *= 1.0 - open;
                next = node + 1;
            }
            // D's mean over the node, to second order, which a leaf may be too large for.
            real along = dot(times(slope, slope), lamp.variances)
                         + 2.0 * dot(mixed_products(slope), lamp.covariances);
            real change = 12.0 * along * square(inverse) - 2.0 * size;
            change *= clamp01(1.5 - 5.0 * size);
            l.z = max(visible_height(height, lamp.radius), MIN_COSINE);
            real area_l = projected_area_ggx_anisotropic(l, alpha_x, alpha_y);
            real visibility = masking == MASKING_SMITH_SEPARABLE
                                  ? v_smith_separable(v.z, l.z, area_v, area_l)
                                  : v_smith_correlated(v.z, l.z, area_v, area_l);
            weight *= (1.0 + change) * square(length2 * inverse) * l.z * visibility;
            real cosine = min(0.5 * sqrt(length2), 1.0);
            sums.light = add_scaled(sums.light, lamp.irradiance, weight);
            sums.grazing =
                add_scaled(sums.grazing, lamp.irradiance, weight * schlick_weight(cosine));
            sums.cosines = add_scaled(sums.cosines, real3(1.0, cosine, square(cosine)),
                                      weight * lamp.brightness);
        }
        node = next;
    } while (node < nodes);
    return sums;
}

// The sums are exact for Schlick's Fresnel. What the model's own adds to that, such as a film's
// colour, is taken at two angles with the mean and the variance of the light's.
FUNCTION real3 with_fresnel(Options o, Bsdf b, View view, int lobe, LampSums sums) {
    real3 head_on = facet_weight(o, b, view, lobe, real(1.0));
    real3 rise = minus(facet_weight(o, b, view, lobe, real(MIN_COSINE)), head_on);
    real3 means = scaled(sums.cosines, 1.0 / max(sums.cosines.x, TINY));
    real deviation = sqrt(max(means.z - square(means.y), 0.0));
    real3 excess = grey(0.0);
    for (int side = -1; side <= 1; side += 2) {
        real cosine = clamp(means.y + to_real(side) * deviation, MIN_COSINE, 1.0);
        excess = plus(excess, add_scaled(facet_weight(o, b, view, lobe, cosine), rise,
                                         -schlick_weight(cosine)));
    }
    return max3(plus(times(sums.light, scaled(excess, 0.5)), times(sums.grazing, rise)), grey(0.0));
}

// Through the lobes that are not glossy, for which the roots of the tree are fine enough, or with
// an `opening` of 1 their children.
FUNCTION Scattering broad_lamp_light(Options o, Bsdf b, View view, Table table, real3 lamps,
                                     Frame frame, real3 v, int side, real opening) {
    Frame local = frame_around(real3(0.0, 0.0, 1.0));
    Scattering sum = scattering(grey(0.0), grey(0.0));
    int root_row = first_lane(lamps.x);
    int nodes = first_lane(lamps.y);
    int node = 0;
    do {
        Lamp lamp = lamp_at(table, root_row, node);
        real3 l = to_local(frame, lamp.direction);
        int next = lamp.next;
        real weight = lamp.depth == 0 ? real(1.0) : opening;
        if (lamp.depth == 0 && next > node + 1 && any(both(opening > 0.0, l.z > -lamp.radius))) {
            weight = 1.0 - opening;
            next = node + 1;
        }
        if (any(both(weight > 0.0, l.z > -lamp.radius))) {
            real height = weight * visible_height(l.z, lamp.radius);
            // The middle of the part that shows.
            l.z = max(l.z, 0.5 * max(l.z + lamp.radius, 1e-3));
            Geometry g = geometry_of(o, local, v, normalize(side == 1 ? flip_z(l) : l));
            Scattering f = broad_eval(o, b, view, g);
            real3 irradiance = scaled(lamp.irradiance, height);
            sum.diffuse = plus(sum.diffuse, times(f.diffuse, irradiance));
            sum.specular = plus(sum.specular, times(f.specular, irradiance));
        }
        node = next;
    } while (node < nodes);
    return sum;
}
