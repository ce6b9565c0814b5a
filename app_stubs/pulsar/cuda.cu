#include "backend.h"

#include <boinc_api.h>
#include <stdio.h>

static float *series, *results;
static int length;

__global__ void fourier_power(const float *samples, int count, int first_bin, float *powers)
{
    int bin = blockIdx.x * blockDim.x + threadIdx.x;
    float real = 0, imaginary = 0;
    for (int i = 0; i < count; i++) {
        float turns = 2.0f * (i * (first_bin + bin) & (count - 1)) / count;
        real += samples[i] * cospif(turns);
        imaginary += samples[i] * sinpif(turns);
    }
    powers[bin] = (real * real + imaginary * imaginary) / count;
}

static int report(cudaError_t problem)
{
    if (problem)
        fprintf(stderr, "[ERROR] CUDA: %s\n", cudaGetErrorString(problem));
    return problem;
}

int backend_open(const float *samples, int count)
{
    APP_INIT_DATA init;
    boinc_get_init_data(init);
    int device = init.gpu_device_num < 0 ? 0 : init.gpu_device_num;
    fprintf(stderr, "[INFO ] Using CUDA device %d\n", device);
    length = count;
    cudaError_t problem = cudaSetDevice(device);
    if (!problem && !(problem = cudaMalloc(&series, count * sizeof(float))) &&
        !(problem = cudaMalloc(&results, CHUNK_BINS * sizeof(float))))
        problem = cudaMemcpy(series, samples, count * sizeof(float), cudaMemcpyHostToDevice);
    return report(problem);
}

int backend_powers(int first_bin, float *powers)
{
    fourier_power<<<CHUNK_BINS / 32, 32>>>(series, length, first_bin, results);
    cudaError_t problem = cudaGetLastError();
    return report(
        problem ? problem
                : cudaMemcpy(powers, results, CHUNK_BINS * sizeof(float), cudaMemcpyDeviceToHost));
}

void backend_close(void)
{
    cudaFree(series);
    cudaFree(results);
}
