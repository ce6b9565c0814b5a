#include "backend.h"

#include <math.h>
#include <stdlib.h>

static const float *series;
static float *cosines;
static int length; /* It must be a power of two. */

int backend_open(const float *samples, int count)
{
    series = samples;
    length = count;
    cosines = malloc((size_t)count * sizeof *cosines);
    for (int i = 0; cosines && i < count; i++)
        cosines[i] = (float)cos(2 * M_PI * i / count);
    return cosines ? 0 : 1;
}

int backend_powers(int first_bin, float *powers)
{
    for (int bin = 0; bin < CHUNK_BINS; bin++) {
        float real = 0, imaginary = 0;
        for (int i = 0; i < length; i++) {
            int phase = i * (first_bin + bin);
            real += series[i] * cosines[phase & (length - 1)];
            imaginary += series[i] * cosines[(phase + length / 4) & (length - 1)];
        }
        powers[bin] = (real * real + imaginary * imaginary) / (float)length;
    }
    return 0;
}

void backend_close(void)
{
    free(cosines);
}
