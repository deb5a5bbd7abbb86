// Written by buildtools/facet_fits.py. The errors are those of an albedo.
#pragma once

// How far the cosine at which Fresnel has its mean lies above mu, over alpha. Within 0.003.
STRUCT(FacetCosineFit) {
    real4 row0;
    real4 row1;
};

FUNCTION FacetCosineFit facet_cosine_fit_prepare(real r, real s) {
    FacetCosineFit fit;
    fit.row0 = real4(
        r * -2.813
            + s * (3.42786 + s * (-13.4016 + r * r * -12.0411 + s * (22.1056 + s * -13.1465))),
        s * s * 12.6957 + r * (-13.0117 + r * 19.0703),
        0.615365 + s * (8.54357 + s * -9.01954 + r * (-18.2507 + s * 20.2617 + r * 10.5892)),
        53.6327 + r * -63.0723);
    fit.row1 = real4(8.35254 + r * -43.75, 45.7293, -8.22129 + r * 45.7824, 0.0);
    return fit;
}

FUNCTION real facet_cosine_fit_value(FacetCosineFit fit, real q, real mu) {
    return fit.row0.x
           + q
                 * (fit.row0.z + mu * fit.row0.y
                    + q * (fit.row1.x + mu * fit.row0.w + q * (fit.row1.z + mu * fit.row1.y)));
}

// What the mean gains above the highest index of that fit, over q t (1 - t). Within 0.007.
FUNCTION real facet_high_ior_fit(real q, real r, real t, real f) {
    return r
               * (-28.4517 + t * 17.1843 + r * (10.3454 + t * -7.07477)
                  + f
                        * (57.1646 + f * (f * -23.3896 + t * -50.4121)
                           + r * (-14.4692 + r * 2.38609)))
           + q
                 * (15.7019 + t * (-16.8129 + t * 0.743643)
                    + q * (0.356077 + t * 1.34187 + r * (2.45952 + r * -1.63865))
                    + f
                          * (-27.7541 + f * 6.08698 + t * 25.1866 + q * (-14.6005 + f * 19.9909)
                             + r * (-6.57707 + f * 2.64876 + t * 5.96371)));
}

// Below an index of 1, the relative change in the refracted cosine, over the root of w. Within
// 0.04.
FUNCTION real facet_low_ior_fit(real t, real w, real r, real f, real c) {
    return -1.13614 + w * (w * (w * (4.2295 + w * -3.76939))) + t * (0.860483 + t * t * 0.624528)
           + c
                 * (-1.71356 + c * (w * -0.813484 + c * (7.8899 + c * -5.36985))
                    + t
                          * (3.01781 + w * 3.80583 + c * (-9.33095 + c * 2.43643)
                             + t * (w * -0.792413 + t * 2.38152)))
           + f
                 * (t * (c * (-4.91706 + c * 4.07555))
                    + f
                          * (-7.39791 + f * (3.29843 + c * -2.33773)
                             + t * (6.08972 + c * 2.68479 + f * -5.16677))
                    + w
                          * (21.2809 + c * 4.19608 + f * 13.6739
                             + w * (-22.2933 + c * -2.55206 + f * -7.82656)
                             + t * (-7.76932 + c * -1.77604 + w * 6.1653 + t * -14.1904)))
           + r
                 * (c * (-7.32466 + c * c * 1.18936) + r * (13.5834 + r * (-6.1319 + r * 1.60142))
                    + f * (-27.0579 + c * 24.9347 + f * (40.2545 + c * -39.4951 + f * 12.3881))
                    + t
                          * (c * c * 5.38324 + t * t * -6.15862 + f * (c * 3.86229 + f * -5.53111)
                             + r * (10.4266 + c * -4.60439 + r * -1.04316))
                    + w
                          * (f * (35.8928 + f * -9.65738) + t * (-5.61289 + t * -1.86892)
                             + r * (-15.7057 + r * 1.8252 + w * 5.56986 + t * -4.04975)
                             + c
                                   * (13.3917 + c * -5.03036 + f * -31.0889 + r * 0.931815
                                      + w * -5.04429 + t * -1.24776)));
}

// What anisotropy adds to the energy loss, over ax - ay. Within 0.003.
FUNCTION real anisotropic_loss_fit(real z, real d, real ax, real ay) {
    return ay * (ay * (-0.0295878 + ay * 0.0250862))
           + ax
                 * (ax * (ax * (ax * (0.0352887 + ax * -0.0196145)))
                    + d
                          * (ay * (-0.0949244 + d * -0.0222908)
                             + ax * (0.0807131 + ay * 0.0795858 + ax * (-0.150283 + ax * 0.05726))))
           + z
                 * (ay * (ay * -0.218894 + d * (-0.958875 + ay * (0.0674193 + d * 0.153914)))
                    + z
                          * (-0.327707 + ay * ay * 0.315515 + d * (0.987156 + d * d * -0.0789872)
                             + z * (0.511108 + d * -1.26482 + z * -0.178797))
                    + ax
                          * (0.735617 + ax * (-0.595498 + ay * 0.0648889 + ax * ax * 0.0411731)
                             + z
                                   * (-0.515745 + ay * -0.208546 + ax * 0.395793
                                      + z * (-0.114296 + ay * 0.095419))
                             + d
                                   * (-1.38443 + ay * 1.77348 + d * -0.184147
                                      + z * (ay * 0.115363 + z * 0.783996)
                                      + ax
                                            * (1.63055 + ay * -0.855939 + ax * -0.423937
                                               + d * 0.10322 + z * -0.478642))));
}

// What anisotropy adds to the cosine, over a (1 - k). Within 0.007.
STRUCT(AnisotropicCosineFit) {
    real4 row0;
    real4 row1;
    real4 row2;
    real4 row3;
    real4 row4;
    real4 row5;
};

FUNCTION AnisotropicCosineFit anisotropic_cosine_fit_prepare(real r, real k, real s) {
    AnisotropicCosineFit fit;
    fit.row0 =
        real4(1.56917 + k * (-6.10469 + k * 2.18244)
                  + s * (-0.773064 + s * (2.94567 + s * (-5.87843 + s * 4.03936)))
                  + r
                        * (-2.27828 + s * (1.39444 + s * -1.48926)
                           + k * (18.9972 + s * 0.847909 + k * -4.58806)
                           + r
                                 * (1.23868 + s * (-1.72564 + s * 1.72975)
                                    + k * (-15.2262 + r * -5.92205))),
              -0.0987206,
              -2.95928 + s * (-0.406072 + s * 0.745206) + k * (4.5437 + k * -1.54953)
                  + r
                        * (12.1606 + s * -1.16068 + k * (-15.1722 + s * -0.776228 + k * 3.17066)
                           + r * (-16.1823 + s * 1.12524 + k * 15.77 + r * 6.89643)),
              k * (7.12449 + k * -2.12102)
                  + r
                        * (-2.29609 + s * (-0.721197 + s * 0.684966) + k * (-19.3802 + k * 4.58651)
                           + r * (3.88214 + k * 19.3081 + r * -1.11413)));
    fit.row1 = real4(1.12861 + k * -1.47298 + r * (-2.89737 + k * 2.63577 + r * 1.28778), 0.472801,
                     -1.49892 + k * -2.63335 + r * (5.10227 + r * -3.84273), -0.545968);
    fit.row2 = real4(s * 0.130004 + k * 1.53101 + r * -0.666218,
                     -7.44007 + s * s * s * -1.1575 + k * -2.19898
                         + r
                               * (13.431 + s * 1.20095 + r * -3.24021
                                  + k * (13.0651 + s * -1.50146 + r * 5.19882)),
                     s * 0.936039 + k * 2.7516
                         + r * (-7.64672 + s * -1.36905 + k * -15.1932 + r * 3.33936),
                     -1.39214);
    fit.row3 = real4(8.28438 + r * -5.95541,
                     r * (k * -9.52767 + r * -4.11652)
                         + s * (2.96057 + s * -0.789917 + k * 1.22304 + r * -2.91042),
                     0.492527, -4.83327 + k * -4.15877 + s * (-1.51989 + s * 1.88332));
    fit.row4 = real4(-1.43398, 6.25647 + k * 3.49042, -1.07377, 6.69537 + k * 1.20086);
    fit.row5 = real4(-0.933949, -3.04708, r * 0.903435, r * 2.51087);
    return fit;
}

FUNCTION real anisotropic_cosine_fit_value(AnisotropicCosineFit fit, real z, real d, real a) {
    return fit.row0.x + d * (fit.row0.z + d * fit.row0.y)
           + z
                 * (fit.row0.w + d * (fit.row1.x + d * fit.row1.y)
                    + z * (fit.row1.z + d * d * fit.row1.w + z * fit.row2.x))
           + a
                 * (fit.row2.y + d * (fit.row3.y + d * fit.row5.z)
                    + z * (fit.row2.z + d * fit.row5.w + z * (fit.row3.x + z * fit.row2.w))
                    + a
                          * (fit.row3.w + a * a * fit.row3.z + z * (fit.row4.y + a * fit.row4.x)
                             + d
                                   * (fit.row4.w + a * fit.row4.z + d * fit.row5.x
                                      + z * fit.row5.y)));
}

// The cosine-weighted mean of Fresnel less e, over e (1 - e), where e is the root of f0. Within
// 0.0003.
FUNCTION real hemispherical_fresnel_fit(real e) {
    return -0.392984
           + e * (-2.40477 + e * (7.40952 + e * (-15.4698 + e * (15.7442 + e * -6.48364))));
}
