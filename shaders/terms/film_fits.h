// Written by buildtools/film_fits.py.
#pragma once

STRUCT(MomentFit) {
    real4 row0;
    real4 row1;
    real4 row2;
    real4 row3;
    real4 row4;
    real4 row5;
    real4 row6;
    real4 row7;
    real4 row8;
    real4 row9;
    real4 row10;
};

FUNCTION MomentFit moment_fit_prepare(real a, real k) {
    MomentFit fit;
    fit.row0 = real4(
        -5.16757 + a * (7.03297 + k * -8.1588 + a * (k * -9.99574 + a * (-12.1144 + a * 9.49228))),
        a * k * 2.83663,
        14.372 + k * 7.12866
            + a * (-26.7719 + k * 59.0759 + a * (38.0054 + k * 11.4456 + a * -19.4347)),
        k * -1.46307);
    fit.row1 = real4(-26.6142 + k * (-44.8633 + a * -87.3262),
                     47.1171 + k * (69.4701 + a * 34.3104), -39.731 + k * -30.9393, 1.73856);
    fit.row2 = real4(12.8419, a * a * k * -1.98473, a * k * -0.821504, -0.0476609);
    fit.row3 = real4(2.19511, -1.66867, 14.1164, a * -2.785);
    fit.row4 = real4(-20.4305, 21.8473, -16.3416, -33.4708);
    fit.row5 = real4(24.0376, 48.1748, -20.4746, -23.7303);
    fit.row6 = real4(
        1.13653
            + a
                  * (-8.8358 + k * (5.27994 + k * k * -0.106776)
                     + a * (26.4613 + a * (-35.1171 + a * 16.9803))),
        a * (k * (k * (-2.97797 + k * 2.30187))), k * k * k * 0.109734 + a * a * a * -0.840765,
        7.5833 + k * -3.90455 + a * (-27.3964 + k * -11.4712 + a * (38.4822 + a * -19.0514)));
    fit.row7 =
        real4(k * (8.73925 + a * 7.38197), k * -5.65745,
              -0.567654 + a * (1.17097 + k * (k * (8.08033 + k * -8.50173))), a * a * a * 4.50878);
    fit.row8 =
        real4(a * a * 2.00127, -0.284698, a * a * -0.411224 + k * (k * (-3.78679 + k * 5.08215)),
              1.31908 + a * a * -3.0996);
    fit.row9 = real4(k * -0.352065, a * (k * -2.3888 + a * -4.35115), a * -6.2618, a * k * 3.05025);
    fit.row10 = real4(-0.608661 + a * 8.76267, a * -6.22066, 0.0, 0.0);
    return fit;
}

FUNCTION real moment_fit_grazing(MomentFit fit, real x, real s, real mu) {
    return fit.row0.x + mu * fit.row0.y
           + s
                 * (fit.row0.z + mu * fit.row0.w
                    + s
                          * (fit.row1.x
                             + s
                                   * (fit.row1.y
                                      + s * (fit.row1.z + mu * fit.row1.w + s * fit.row2.x))))
           + x
                 * (fit.row2.y + mu * (mu * (fit.row2.z + mu * mu * fit.row2.w))
                    + s * (fit.row3.x + s * s * s * fit.row3.y)
                    + x
                          * (fit.row3.z + mu * fit.row3.w
                             + s * (fit.row4.x + s * (fit.row4.y + s * fit.row4.z))
                             + x
                                   * (fit.row4.w + s * fit.row5.x
                                      + x * (fit.row5.y + s * fit.row5.z + x * fit.row5.w))));
}

FUNCTION real moment_fit_head_on(MomentFit fit, real x, real s, real mu) {
    return fit.row6.x + mu * (fit.row6.y + mu * fit.row6.z)
           + s * (fit.row6.w + s * (fit.row7.x + s * fit.row7.y))
           + x
                 * (fit.row7.z + s * fit.row8.z
                    + x * (fit.row9.y + s * fit.row9.w + x * (fit.row10.x + x * fit.row10.y))
                    + mu
                          * (fit.row7.w + s * fit.row8.w + x * fit.row9.z
                             + mu * (fit.row8.x + mu * mu * fit.row8.y + s * fit.row9.x)));
}

FUNCTION real mean_grazing_fit(real a, real k) {
    return 0.16425
           + a
                 * (-0.0414326 + k * (-0.459049 + k * 0.365079)
                    + a
                          * (-0.941812 + k * (1.38908 + k * -1.06635)
                             + a
                                   * (2.87013 + k * (-1.21683 + k * 0.884177)
                                      + a * (-3.38962 + a * 1.51208))));
}

FUNCTION real mean_head_on_fit(real a, real k) {
    return 0.501335
           + a
                 * (k * (k * (0.145128 + k * -0.201676))
                    + a
                          * (1.80626 + k * (0.627085 + k * (-0.234062 + k * 0.238122))
                             + a
                                   * (-5.55173 + k * -1.39034
                                      + a * (7.01554 + k * 1.00169 + a * -3.27437))));
}
