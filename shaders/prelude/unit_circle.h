// (cos, sin, 0) of this many revolutions, within 2^-23: minimax polynomials on an eighth of the
// circle. GLSL promises no precision for sin and cos, and in C a call would spill every register.
FUNCTION real3 unit_circle(real revolutions) {
    real angle = revolutions - floor(revolutions + 0.5);
    real size = abs(angle);
    real folded = select(size > 0.25, 0.5 - size, size);
    real x = select(folded > 0.125, 0.25 - folded, folded);
    real x2 = x * x;
    real even = 1.0 + x2 * (-19.7391673 + x2 * (64.9232287 + x2 * -83.6659215));
    real odd = x * (6.28318529 + x2 * (-41.3416626 + x2 * (81.5925535 + x2 * -75.4020682)));
    real c = select(folded > 0.125, odd, even);
    real s = select(folded > 0.125, even, odd);
    return real3(select(size > 0.25, -c, c), select(angle < 0.0, -s, s), 0.0);
}
