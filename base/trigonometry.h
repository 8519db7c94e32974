/* The sine and cosine by their series, since libm's differ between platforms in the last bit. */
#ifndef SLUICE_BASE_TRIGONOMETRY_H
#define SLUICE_BASE_TRIGONOMETRY_H

#include <math.h>

#define PI 3.14159265358979323846

typedef struct sine_cosine {
    float sine, cosine;
} sine_cosine;

/* Right to a float's rounding for angles of up to many thousand radians. */
static inline sine_cosine sine_cosine_of(double angle) {
    if (fabs(angle) > PI) {
        angle -= 2 * PI * floor(angle / (2 * PI) + 0.5);
    }
    /* Of the half angle, for which seven terms are enough. */
    const double x = angle / 2, s = x * x;
    const double sine =
        x * (1 + s * (-1.0 / 6 +
                      s * (1.0 / 120 +
                           s * (-1.0 / 5040 + s * (1.0 / 362880 + s * (-1.0 / 39916800 +
                                                                       s * (1.0 / 6227020800)))))));
    const double cosine =
        1 + s * (-1.0 / 2 + s * (1.0 / 24 + s * (-1.0 / 720 +
                                                 s * (1.0 / 40320 + s * (-1.0 / 3628800 +
                                                                         s * (1.0 / 479001600))))));
    return (sine_cosine){(float)(2 * sine * cosine), (float)(1 - 2 * sine * sine)};
}

#endif
