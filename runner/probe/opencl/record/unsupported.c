/* Names each part of OpenCL that a recording cannot hold, when the app first uses it. */
#include "probe/opencl/record/objects.h"

#include <stdio.h>
#include <string.h>

typedef struct {
    const char *word; /* The name of each of the feature's functions holds this word. */
    const char *name;
} Feature;

static const Feature features[] = {
    {"SVM", "shared virtual memory, SVM"},
    {"GL", "objects shared with OpenGL"},
    {"Image", "images"},
    {"CreateSampler", "samplers"},
    {"Pipe", "pipes"},
    {"SubBuffer", "sub-buffers"},
    {"WithIL", "programs in an intermediate language, IL"},
    {"Specialization", "specialization constants"},
    {"BuiltInKernels", "built-in kernels"},
    {"UserEvent", "user events"},
    {"NativeKernel", "native kernels"},
    {"KernelExecInfo", "further settings of a kernel"},
    {"DefaultDeviceCommandQueue", "queues on the device"},
    {"SetCommandQueueProperty", "changes to a queue's properties"},
};

static bool only_asks(const char *function)
{
    return strncmp(function, "clGet", strlen("clGet")) == 0 ||
           strncmp(function, "clIcd", strlen("clIcd")) == 0;
}

static const Feature *feature_of(const char *function)
{
    FOR_EACH_ROW (feature, features)
        if (!only_asks(function) && strstr(function, feature->word))
            return feature;
    return NULL;
}

static void note_use(const char *function)
{
    static bool is_noted[COUNT_OF(features)];
    SCOPED_LOCK(is_locked);
    const Feature *feature = feature_of(function);
    if (!is_locked || !feature)
        return;
    session.is_incomplete = true;
    if (is_noted[feature - features])
        return;
    is_noted[feature - features] = true;
    char text[160];
    snprintf(text, sizeof text, "%s (%s)", feature->name, function);
    note_unsupported(text);
}

static void *left_out(void *handle, const char *function)
{
    SCOPED_LOCK(is_locked);
    if (is_locked && strncmp(function, "clCreate", strlen("clCreate")) == 0)
        object_left_out(handle);
    return handle;
}

#define NOTED(Result, name, result, ...)                                                           \
    static Result noted_##name(PARAMETERS(__VA_ARGS__))                                            \
    {                                                                                              \
        note_use(#name);                                                                           \
        Result returned = onward.name(ARGUMENTS(__VA_ARGS__));                                     \
        return result;                                                                             \
    }
#define NOTE_STATUS(kind, name, ...) NOTED(cl_int, name, returned, __VA_ARGS__)
#define NOTE_OBJECT(kind, name, Made, ...) NOTED(Made, name, left_out(returned, #name), __VA_ARGS__)
#define NOTE_ADDRESS(kind, name, ...) NOTED(void *, name, returned, __VA_ARGS__)

OPENCL_FUNCTIONS(NOTE_STATUS, NOTE_OBJECT, NOTE_ADDRESS)

/* Libraries look up many functions of extensions that the app never calls, so each gets a wrapper.
 * OpenCL passes only integers and pointers, and those that a function lacks do it no harm. */
#define WORDS4 uintptr_t, uintptr_t, uintptr_t, uintptr_t
#define WORDS14 WORDS4, WORDS4, WORDS4, uintptr_t, uintptr_t
typedef uintptr_t AnyFunction(WORDS14);

typedef union {
    void *address;
    AnyFunction *call;
} FunctionAddress;

static struct {
    FunctionAddress function;
    char text[128];
} extensions[64];

static void note_extension(const char *text)
{
    SCOPED_LOCK(is_locked);
    if (is_locked)
        note_unsupported(text);
}

#define EIGHT(F, high)                                                                             \
    F(high##0) F(high##1) F(high##2) F(high##3) F(high##4) F(high##5) F(high##6) F(high##7)
#define EACH_PLACE(F)                                                                              \
    EIGHT(F, 00)                                                                                   \
    EIGHT(F, 01) EIGHT(F, 02) EIGHT(F, 03) EIGHT(F, 04) EIGHT(F, 05) EIGHT(F, 06) EIGHT(F, 07)
#define WRAP_EXTENSION(place)                                                                      \
    static uintptr_t extension_##place(PARAMETERS(WORDS14))                                        \
    {                                                                                              \
        note_extension(extensions[place].text);                                                    \
        return extensions[place].function.call(ARGUMENTS(WORDS14));                                \
    }
#define WRAPPER_OF(place) {.call = extension_##place},

EACH_PLACE(WRAP_EXTENSION)

static void *wrapped(void *address, const char *name)
{
    static const FunctionAddress wrappers[] = {EACH_PLACE(WRAPPER_OF)};
    if (!address || !name || only_asks(name))
        return address;
    SCOPED_LOCK(is_locked);
    if (!is_locked)
        return address;
    char text[sizeof extensions->text];
    snprintf(text, sizeof text, "an extension's function (%s)", name);
    FOR_EACH_ROW (extension, extensions) {
        if (!extension->function.address) {
            extension->function.address = address;
            memcpy(extension->text, text, sizeof text);
        }
        if (extension->function.address == address)
            return wrappers[extension - extensions].address;
    }
    note_unsupported("more than 64 functions of extensions");
    return address;
}

static void *find_extension(const char *name)
{
    return wrapped(onward.clGetExtensionFunctionAddress(name), name);
}

static void *find_extension_of(cl_platform_id platform, const char *name)
{
    return wrapped(onward.clGetExtensionFunctionAddressForPlatform(platform, name), name);
}

#define INSTALL(kind, name, ...)                                                                   \
    if (feature_of(#name))                                                                         \
        REPLACE(table, name, noted_##name);

void record_unsupported(cl_icd_dispatch *table)
{
    OPENCL_FUNCTIONS(INSTALL, INSTALL, INSTALL)
    REPLACE(table, clGetExtensionFunctionAddress, find_extension);
    REPLACE(table, clGetExtensionFunctionAddressForPlatform, find_extension_of);
}
