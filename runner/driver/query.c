#include "driver/query.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_PLATFORMS = 16, MOST_DEVICES = 64, TEXT_BYTES = 256 };

typedef struct {
    char text[TEXT_BYTES];
} Text;

#define LOAD(pointer, library, name) (*(void **)&(pointer) = dlsym(library, name))
#define SEND(channel, ...) send_line(channel, (const char *[]){__VA_ARGS__, NULL})

static void send_line(FILE *channel, const char *const *fields)
{
    for (; *fields; fields++) {
        for (const char *at = *fields; *at; at++)
            putc(*at == '\t' || *at == '\n' ? ' ' : *at, channel);
        putc(fields[1] ? '\t' : '\n', channel);
    }
    fflush(channel);
}

static Text number_text(long number)
{
    Text result;
    snprintf(result.text, sizeof result.text, "%ld", number);
    return result;
}

enum { UUID_BYTES = 16 };

static Text uuid_text(const unsigned char *bytes)
{
    Text result = {""};
    for (int i = 0, length = 0; i < UUID_BYTES; i++)
        length += snprintf(result.text + length, 4, "%s%02x",
                           i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", bytes[i]);
    return result;
}

static Text cuda_uuid(void *driver, int device)
{
    int (*get_uuid)(unsigned char *, int);
    unsigned char bytes[UUID_BYTES];
    return LOAD(get_uuid, driver, "cuDeviceGetUuid") && get_uuid(bytes, device) == 0
               ? uuid_text(bytes)
               : (Text){""};
}

static long cuda_capability(void *driver, int device)
{
    enum { MAJOR = 75, MINOR };
    int (*get_attribute)(int *, int, int), major = 0, minor = 0;
    if (!LOAD(get_attribute, driver, "cuDeviceGetAttribute") ||
        get_attribute(&major, MAJOR, device) != 0 || get_attribute(&minor, MINOR, device) != 0)
        return 0;
    return 10L * major + minor;
}

static void ask_cuda(FILE *channel, void *driver)
{
    int (*init)(unsigned), (*get_device)(int *, int), (*get_version)(int *);
    int (*get_name)(char *, int, int), (*get_pci)(char *, int, int);
    int (*get_error_name)(int, const char **);
    if (!LOAD(init, driver, "cuInit") || !LOAD(get_device, driver, "cuDeviceGet") ||
        !LOAD(get_name, driver, "cuDeviceGetName") ||
        !LOAD(get_pci, driver, "cuDeviceGetPCIBusId")) {
        SEND(channel, "no-driver");
        return;
    }
    int code = init(0), version = 0;
    if (code != 0) {
        const char *name = NULL;
        if (LOAD(get_error_name, driver, "cuGetErrorName"))
            get_error_name(code, &name);
        SEND(channel, "refused", number_text(code).text, name ? name : "");
        return;
    }
    Text shown = {""};
    if (LOAD(get_version, driver, "cuDriverGetVersion") && get_version(&version) == 0)
        snprintf(shown.text, sizeof shown.text, "CUDA %d.%d", version / 1000, version % 1000 / 10);
    SEND(channel, "platform", "NVIDIA", shown.text);
    for (int i = 0, device; i < MOST_DEVICES && get_device(&device, i) == 0; i++) {
        Text name = {""}, pci = {""};
        get_name(name.text, TEXT_BYTES - 1, device);
        get_pci(pci.text, TEXT_BYTES - 1, device);
        SEND(channel, "device", "gpu", number_text(i).text, name.text, "0", "NVIDIA", pci.text, "",
             number_text(cuda_capability(driver, device)).text, cuda_uuid(driver, device).text);
    }
}

/* OpenCL's constants and functions are declared here so that building needs no OpenCL headers. */
enum { PLATFORM_VERSION = 0x901, PLATFORM_NAME, NO_PLATFORM = -1001, CPU = 2, GPU = 4 };
enum { VENDOR_ID = 0x1001, NAME = 0x102b, VENDOR, DRIVER_VERSION, UUID_KHR = 0x106a };
enum { PCI_KHR = 0x410f, BUS_NV = 0x4008, SLOT_NV, DOMAIN_NV, TOPOLOGY_AMD = 0x4037 };
typedef int GetInfo(void *object, unsigned name, size_t size, void *value, size_t *size_needed);

/* Each platform begins with a pointer to its table of functions, and that table begins so. */
typedef struct {
    int (*get_platforms)(unsigned, void **, unsigned *);
    GetInfo *platform_info;
    int (*get_devices)(void *, uint64_t, unsigned, void **, unsigned *);
    GetInfo *device_info;
} Functions;

/* Tries the standard extension first, and then those of NVIDIA and AMD. */
static Text pci_address(GetInfo *get_info, void *device)
{
    unsigned parts[4] = {0}; /* These are the domain, the bus, the device and the function. */
    unsigned char topology[24];
    Text address = {""};
    if (get_info(device, PCI_KHR, sizeof parts, parts, NULL) == 0) {
    } else if (get_info(device, BUS_NV, sizeof *parts, &parts[1], NULL) == 0) {
        get_info(device, DOMAIN_NV, sizeof *parts, &parts[0], NULL);
        get_info(device, SLOT_NV, sizeof *parts, &parts[2], NULL);
        parts[2] >>= 3;
    } else if (get_info(device, TOPOLOGY_AMD, sizeof topology, topology, NULL) == 0) {
        for (int i = 1; i < 4; i++)
            parts[i] = topology[20 + i];
    } else {
        return address;
    }
    snprintf(address.text, sizeof address.text, "%04x:%02x:%02x.%x", parts[0], parts[1],
             parts[2] & 0xff, parts[3] & 7);
    return address;
}

static Text info_text(GetInfo *get_info, void *object, unsigned name)
{
    Text result = {""};
    get_info(object, name, TEXT_BYTES - 1, result.text, NULL);
    return result;
}

static Text opencl_uuid(GetInfo *get_info, void *device)
{
    unsigned char bytes[UUID_BYTES];
    return get_info(device, UUID_KHR, sizeof bytes, bytes, NULL) == 0 ? uuid_text(bytes)
                                                                      : (Text){""};
}

static long position_among_all(const Functions *call, void *platform, void *device, long fallback)
{
    void *devices[MOST_DEVICES];
    unsigned count = 0;
    if (call->get_devices(platform, UINT32_MAX, MOST_DEVICES, devices, &count) != 0)
        return fallback;
    for (unsigned i = 0; i < count && i < MOST_DEVICES; i++)
        if (devices[i] == device)
            return i;
    return fallback;
}

static void describe_platform(FILE *channel, const Functions *call, void *platform)
{
    SEND(channel, "platform", info_text(call->platform_info, platform, PLATFORM_NAME).text,
         info_text(call->platform_info, platform, PLATFORM_VERSION).text);
    for (uint64_t kind = GPU; kind >= CPU; kind /= 2) {
        void *devices[MOST_DEVICES];
        unsigned count = 0;
        if (call->get_devices(platform, kind, MOST_DEVICES, devices, &count) != 0)
            continue;
        for (unsigned i = 0; i < count && i < MOST_DEVICES; i++) {
            GetInfo *info = call->device_info;
            unsigned vendor_id = 0;
            info(devices[i], VENDOR_ID, sizeof vendor_id, &vendor_id, NULL);
            SEND(channel, "device", kind == GPU ? "gpu" : "cpu", number_text(i).text,
                 info_text(info, devices[i], NAME).text, number_text(vendor_id).text,
                 info_text(info, devices[i], VENDOR).text, pci_address(info, devices[i]).text,
                 info_text(info, devices[i], DRIVER_VERSION).text, "",
                 opencl_uuid(info, devices[i]).text,
                 number_text(position_among_all(call, platform, devices[i], i)).text);
        }
    }
}

/* The count is asked for first, as a loader does it. */
static unsigned list_platforms(FILE *channel, const Functions *call, void **platforms)
{
    unsigned count = 0;
    int code = call->get_platforms(0, NULL, &count);
    count = count < MOST_PLATFORMS ? count : MOST_PLATFORMS;
    if (code == 0 && count)
        code = call->get_platforms(count, platforms, NULL);
    if (code != 0 && code != NO_PLATFORM)
        SEND(channel, "refused", number_text(code).text, "");
    return code == 0 ? count : 0;
}

static void ask_loader(FILE *channel, void *loader)
{
    Functions call;
    void *platforms[MOST_PLATFORMS];
    if (!LOAD(call.get_platforms, loader, "clGetPlatformIDs") ||
        !LOAD(call.platform_info, loader, "clGetPlatformInfo") ||
        !LOAD(call.get_devices, loader, "clGetDeviceIDs") ||
        !LOAD(call.device_info, loader, "clGetDeviceInfo")) {
        SEND(channel, "no-driver");
        return;
    }
    for (unsigned i = 0, count = list_platforms(channel, &call, platforms); i < count; i++)
        describe_platform(channel, &call, platforms[i]);
}

static void ask_driver(FILE *channel, void *driver)
{
    Functions call = {0};
    void *(*find)(const char *), *(*find_in_platform)(void *, const char *);
    void *platforms[MOST_PLATFORMS];
    if (!LOAD(find, driver, "clGetExtensionFunctionAddress") ||
        (!(*(void **)&call.get_platforms = find("clIcdGetPlatformIDsKHR")) &&
         !LOAD(call.get_platforms, driver, "clIcdGetPlatformIDsKHR"))) {
        SEND(channel, "no-driver");
        return;
    }
    *(void **)&find_in_platform = find("clIcdGetFunctionAddressForPlatformKHR");
    for (unsigned i = 0, count = list_platforms(channel, &call, platforms); i < count; i++) {
        call = **(const Functions **)platforms[i];
        /* A driver of the second generation may leave its table empty. */
        if (!call.platform_info && find_in_platform) {
            *(void **)&call.platform_info = find_in_platform(platforms[i], "clGetPlatformInfo");
            *(void **)&call.get_devices = find_in_platform(platforms[i], "clGetDeviceIDs");
            *(void **)&call.device_info = find_in_platform(platforms[i], "clGetDeviceInfo");
        }
        if (call.platform_info && call.get_devices && call.device_info)
            describe_platform(channel, &call, platforms[i]);
        else
            SEND(channel, "no-driver");
    }
}

static void load_and_ask(FILE *channel, const char *const *words)
{
    for (const char *const *library = words + 2; *library; library++)
        dlopen(*library, RTLD_LAZY | RTLD_GLOBAL);
    SEND(channel, "loading");
    void *driver = dlopen(words[1], RTLD_LAZY);
    if (!driver) {
        SEND(channel, "unloadable", dlerror());
        return;
    }
    struct link_map *map;
    if (dlinfo(driver, RTLD_DI_LINKMAP, (void *)&map) == 0)
        SEND(channel, "loaded", map->l_name);
    if (strcmp(words[0], QUERY_CUDA) == 0)
        ask_cuda(channel, driver);
    else if (strcmp(words[0], QUERY_OPENCL_LOADER) == 0)
        ask_loader(channel, driver);
    else
        ask_driver(channel, driver);
}

static void send_end(FILE *channel, int status, int printed)
{
    char tail[1024] = "";
    off_t size = lseek(printed, 0, SEEK_END), room = sizeof tail - 1;
    ssize_t length = pread(printed, tail, (size_t)room, size > room ? size - room : 0);
    while (length > 0 && tail[length - 1] == '\n')
        tail[--length] = '\0';
    /* LLVM ends with a line that says less than the one before it. */
    const char *line = strstr(tail, "CommandLine Error"), *newline = strrchr(tail, '\n');
    SEND(channel, "ended", number_text(status).text, line ? line : newline ? newline + 1 : tail);
}

/* The driver is loaded in a child, so that its end can be reported. */
int driver_query(const char *const *words)
{
    FILE *channel = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    int printed = memfd_create("printed", MFD_CLOEXEC), status = 0;
    if (!channel || printed < 0)
        return 1;
    dup2(printed, STDOUT_FILENO);
    dup2(printed, STDERR_FILENO);
    signal(SIGCHLD, SIG_DFL);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    pid_t parent = getpid(), child = fork();
    if (child == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() == parent)
            load_and_ask(channel, words);
        SEND(channel, "done");
        _exit(0);
    }
    if (child > 0 && waitpid(child, &status, 0) == child)
        send_end(channel, status, printed);
    /* A process that the driver has left behind must not keep the reader waiting. */
    shutdown(fileno(channel), SHUT_WR);
    fclose(channel);
    return 0;
}
