#include "reproducer/fixed_text/declarations.h"

/* ---- Choosing the device ---- */

enum { MOST_DEVICES = 64, TEXT_SIZE = 1024 };

char chosen_platform[TEXT_SIZE];
cl_device_id device;
cl_context context;
cl_command_queue queue;

/* Takes the first GPU that is wanted, or else the first other device that is. */
static void consider_platform(cl_platform_id platform, cl_uint number, char *chosen, size_t room)
{
    static bool has_gpu;
    char platform_name[TEXT_SIZE] = "";
    cl_device_id devices[MOST_DEVICES];
    cl_uint count = 0;
    clGetPlatformInfo(platform, CL_PLATFORM_NAME, TEXT_SIZE, platform_name, NULL);
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count) != CL_SUCCESS)
        return;
    for (cl_uint i = 0; i < count && i < MOST_DEVICES; i++) {
        char name[TEXT_SIZE] = "", version[TEXT_SIZE] = "";
        cl_device_type type = 0;
        clGetDeviceInfo(devices[i], CL_DEVICE_NAME, TEXT_SIZE, name, NULL);
        clGetDeviceInfo(devices[i], CL_DRIVER_VERSION, TEXT_SIZE, version, NULL);
        clGetDeviceInfo(devices[i], CL_DEVICE_TYPE, sizeof type, &type, NULL);
        if (settings.lists)
            printf("--platform %u --device %u   %s: %s\n", number, i, platform_name, name);
        if (!is_wanted(settings.platform, number, platform_name) ||
            !is_wanted(settings.device, i, name) ||
            (device && (has_gpu || !(type & CL_DEVICE_TYPE_GPU))))
            continue;
        device = devices[i];
        memcpy(chosen_platform, platform_name, TEXT_SIZE);
        has_gpu = type & CL_DEVICE_TYPE_GPU;
        snprintf(chosen, room, "%s (%s, driver %s)", name, platform_name, version);
    }
}

void open_device(void)
{
    cl_platform_id platforms[MOST_DEVICES];
    cl_uint count = 0;
    char chosen[4 * TEXT_SIZE] = "";
    allow_time(10);
    if (clGetPlatformIDs(MOST_DEVICES, platforms, &count) != CL_SUCCESS)
        count = 0;
    for (cl_uint i = 0; i < count && i < MOST_DEVICES; i++)
        consider_platform(platforms[i], i, chosen, sizeof chosen);
    if (!device)
        printf("There is no %sOpenCL device.\n",
               settings.platform || settings.device ? "such " : "");
    if (!device || settings.lists)
        finish(COULD_NOT_TRY);
    printf("Device: %s\n", chosen);
    context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");
}
