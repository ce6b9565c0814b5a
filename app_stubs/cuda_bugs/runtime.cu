// This uses CUDA's runtime as stock apps do, so it needs a real card. It writes result.txt, and
// ends with status 1 if a call fails or a result is wrong.
#include <cstdio>
#include <cstdlib>

enum { COUNT = 1024, BLOCK = 128 };

__device__ unsigned *numbers;
__constant__ unsigned factor;
static __device__ unsigned rounds = 7;

template <unsigned STEP> __global__ void multiply(unsigned *data, unsigned addend)
{
    unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
    data[index] = data[index] * factor + addend * STEP + index;
}

__global__ void count_round()
{
    numbers[0] += ++rounds;
}

#define CHECK(call) check(call, #call)
static void check(cudaError_t error, const char *call)
{
    if (error != cudaSuccess) {
        fprintf(stderr, "%s: %s\n", call, cudaGetErrorString(error));
        exit(1);
    }
}

static void launch_round(unsigned *data, cudaStream_t stream)
{
    multiply<3><<<COUNT / BLOCK, BLOCK, 0, stream>>>(data, 5);
    count_round<<<1, 1, 0, stream>>>();
    CHECK(cudaGetLastError());
}

static void launch_graph_twice(unsigned *data)
{
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    CHECK(cudaDeviceSynchronize());
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    launch_round(data, stream);
    CHECK(cudaStreamEndCapture(stream, &graph));
    CHECK(cudaGraphInstantiateWithFlags(&executable, graph, 0));
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaGraphLaunch(executable, stream));
    CHECK(cudaStreamSynchronize(stream));
}

static bool run(unsigned chosen_factor, FILE *result)
{
    unsigned *data, *received, expected[COUNT] = {0};
    CHECK(cudaMalloc(&data, sizeof expected));
    CHECK(cudaMallocHost(&received, sizeof expected));
    CHECK(cudaMemset(data, 0, sizeof expected));
    CHECK(cudaMemcpyToSymbol(numbers, &data, sizeof data));
    CHECK(cudaMemcpyToSymbol(factor, &chosen_factor, sizeof chosen_factor));
    launch_round(data, 0);
    launch_round(data, cudaStreamLegacy);
    launch_graph_twice(data);
    CHECK(cudaMemcpyAsync(received, data, sizeof expected, cudaMemcpyDeviceToHost));
    CHECK(cudaStreamSynchronize(0));
    bool is_right = true;
    for (unsigned i = 0; i < COUNT; i++) {
        for (unsigned round = 8; round < 12; round++)
            expected[i] = expected[i] * chosen_factor + 15 + i + (i ? 0 : round);
        is_right &= received[i] == expected[i];
    }
    fprintf(result, "%08x %08x\n", received[0], received[COUNT - 1]);
    CHECK(cudaDeviceReset());
    return is_right;
}

int main()
{
    FILE *result = fopen("result.txt", "w");
    return !(result && run(3, result) && run(11, result) && !fclose(result));
}
