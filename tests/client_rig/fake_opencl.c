/* A mock libOpenCL.so that only answers queries: one platform, two NVIDIA GPUs.
 * The variable FAKE_GPU_VENDOR gives them another vendor.
 * The client refuses plan classes containing "opencl" unless it detects such a
 * device, and a <coproc> entry in cc_config.xml does not count. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes" /* the client finds these by name */

static char platform, gpus[2];

static int text(const char *s, size_t cap, void *out, size_t *len)
{
    if (len)
        *len = strlen(s) + 1;
    if (out && cap > strlen(s))
        memcpy(out, s, strlen(s) + 1);
    return 0;
}

static const char *vendor(void)
{
    const char *chosen = getenv("FAKE_GPU_VENDOR");
    return chosen ? chosen : "NVIDIA Corporation";
}

int clGetPlatformIDs(uint32_t cap, void **out, uint32_t *n)
{
    if (out && cap)
        out[0] = &platform;
    if (n)
        *n = 1;
    return 0;
}

int clGetPlatformInfo(void *p, uint32_t what, size_t cap, void *out, size_t *len)
{
    (void)p;
    return text(what == 0x0901 ? "OpenCL 3.0 mock" : vendor(), cap, out, len);
}

int clGetDeviceIDs(void *p, uint64_t type, uint32_t cap, void **out, uint32_t *n)
{
    uint32_t count = type & 4 ? 2 : 0; /* bit 2 asks for GPUs */
    (void)p;
    for (uint32_t i = 0; out && i < count && i < cap; i++)
        out[i] = &gpus[i];
    if (n)
        *n = count;
    return count ? 0 : -1;
}

int clGetDeviceInfo(void *d, uint32_t what, size_t cap, void *out, size_t *len)
{
    uint64_t v = 1;
    (void)d;
    switch (what) {
    case 0x102B:
        return text("Mock GPU", cap, out, len);
    case 0x102C:
        return text(vendor(), cap, out, len);
    case 0x102D:
        return text("550.00", cap, out, len);
    case 0x102F:
        return text("OpenCL 3.0 mock", cap, out, len);
    case 0x1030:
        return text("cl_khr_fp64", cap, out, len);
    case 0x1002:
        v = 16;
        break; /* compute units */
    case 0x100C:
        v = 1000;
        break; /* MHz */
    case 0x101F:
        v = 8ULL << 30;
        break; /* memory */
    }
    if (out) {
        memset(out, 0, cap);
        memcpy(out, &v, cap < 8 ? cap : 8);
    } /* little-endian */
    return 0;
}
