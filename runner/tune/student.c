#include "tune/student.h"

#include <math.h>

/* For a whole number of degrees of freedom, the distribution is a finite series of cosines. */
double student_tail(double t, unsigned freedom)
{
    double angle = atan(t / sqrt(freedom)), cosine = cos(angle);
    double term = freedom % 2 ? cosine : 1, sum = 0;
    for (unsigned power = freedom % 2; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (power + 1) / (power + 2);
    }
    double within = freedom % 2 ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
    return (1 - within) / 2;
}

double student_bound(double chance, unsigned freedom)
{
    double low = 0, high = 1e6;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2;
        *(student_tail(middle, freedom) > chance ? &low : &high) = middle;
    }
    return high;
}
