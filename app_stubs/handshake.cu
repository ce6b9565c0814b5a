/* This stand-in app is correct by itself, and hangs under anything that makes launches synchronous.
 *
 * Its fourth kernel waits for a flag that the host sets as soon as the launch call returns. The
 * wait ends by itself after 20 s, so no card is left stuck. With an argument, the host takes that
 * many seconds to set the flag and another thread busy-waits in the driver meanwhile. */
#include <boinc_api.h>
#include <stdio.h>
#include <stdlib.h>
#include <thread>

__global__ void step(int *counter)
{
    ++*counter;
}

__device__ unsigned long long nanoseconds()
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

__global__ void wait_for_host(volatile int *flag, int *counter)
{
    for (unsigned long long end = nanoseconds() + 20000000000ULL; !*flag && nanoseconds() < end;)
        continue;
    *counter += *flag;
}

int main(int argc, char **argv)
{
    boinc_init();
    int *flag, *counter, steps = 0;
    if (cudaHostAlloc(&flag, sizeof *flag, cudaHostAllocMapped) ||
        cudaMalloc(&counter, sizeof *counter) || cudaMemset(counter, 0, sizeof *counter))
        boinc_finish(1);
    *flag = 0;
    for (int launch = 1; launch <= 3; launch++) {
        step<<<1, 1>>>(counter);
        boinc_fraction_done(launch / 10.0);
    }
    wait_for_host<<<1, 1>>>(flag, counter);
    std::thread reader([&] { cudaMemcpy(&steps, counter, sizeof steps, cudaMemcpyDeviceToHost); });
    std::this_thread::sleep_for(std::chrono::seconds(argc > 1 ? atoi(argv[1]) : 0));
    *(volatile int *)flag = 1;
    reader.join();
    boinc_finish(steps == 4 ? 0 : 2);
}
