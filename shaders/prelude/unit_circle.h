// (cos, sin, 0) of this many revolutions, within 2e-7: minimax polynomials on a quarter of the
// circle. GLSL promises no precision for sin and cos, and in C a call would spill every register.
FUNCTION real3 unit_circle(real revolutions) {
    real angle = revolutions - floor(revolutions + 0.5);
    real x = min(abs(angle), 0.5 - abs(angle));
    real x2 = x * x;
    real c = 1.0 + x2 * (-19.7391821 + x2 * (64.9352342 + x2 * (-85.2544866 + x2 * 56.3452352)));
    real tail = 81.602248 + x2 * (-76.575403 + x2 * 39.7141185);
    real s = x * (6.28318527 + x2 * (-41.3416777 + x2 * tail));
    return real3(select(abs(angle) > 0.25, -c, c), select(angle < 0.0, -s, s), 0.0);
}
