/* Lists OpenCL's functions, each with the kind of call that it is and the types of its
 * parameters. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_0_APIS
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#define CL_USE_DEPRECATED_OPENCL_2_0_APIS
#define CL_USE_DEPRECATED_OPENCL_2_2_APIS
#include <CL/cl_icd.h>

typedef cl_command_queue Queue;
typedef const size_t *Sizes;
typedef const cl_event *Events;
typedef void ContextCallback(const char *, const void *, size_t, void *);
typedef void ContextDestructor(cl_context, void *);
typedef void ProgramCallback(cl_program, void *);
typedef void MemoryCallback(cl_mem, void *);
typedef void EventCallback(cl_event, cl_int, void *);
typedef void SvmFreeCallback(Queue, cl_uint, void **, void *);
typedef void NativeKernel(void *);

/* A STATUS function returns its status, an OBJECT function gives it through its last parameter, and
 * an ADDRESS function has none. clUnloadCompiler and clSVMFree fit none of the three, so they are
 * passed on without being timed. */
#define OPENCL_FUNCTIONS(STATUS, OBJECT, ADDRESS)                                                  \
    STATUS(CALL_CONTEXT, clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *)                   \
    STATUS(CALL_CONTEXT, clGetDeviceIDs, cl_platform_id, cl_device_type, cl_uint, cl_device_id *,  \
           cl_uint *)                                                                              \
    STATUS(CALL_CONTEXT, clCreateSubDevices, cl_device_id, const cl_device_partition_property *,   \
           cl_uint, cl_device_id *, cl_uint *)                                                     \
    OBJECT(CALL_CONTEXT, clCreateContext, cl_context, const cl_context_properties *, cl_uint,      \
           const cl_device_id *, ContextCallback *, void *, cl_int *)                              \
    OBJECT(CALL_CONTEXT, clCreateContextFromType, cl_context, const cl_context_properties *,       \
           cl_device_type, ContextCallback *, void *, cl_int *)                                    \
    STATUS(CALL_CONTEXT, clReleaseContext, cl_context)                                             \
    OBJECT(CALL_CONTEXT, clCreateCommandQueueWithProperties, cl_command_queue, cl_context,         \
           cl_device_id, const cl_queue_properties *, cl_int *)                                    \
    STATUS(CALL_CONTEXT, clReleaseCommandQueue, Queue)                                             \
    OBJECT(CALL_CONTEXT, clCreateCommandQueue, cl_command_queue, cl_context, cl_device_id,         \
           cl_command_queue_properties, cl_int *)                                                  \
    OBJECT(CALL_COMPILE, clCreateProgramWithSource, cl_program, cl_context, cl_uint,               \
           const char **, Sizes, cl_int *)                                                         \
    OBJECT(CALL_COMPILE, clCreateProgramWithBinary, cl_program, cl_context, cl_uint,               \
           const cl_device_id *, Sizes, const unsigned char **, cl_int *, cl_int *)                \
    OBJECT(CALL_COMPILE, clCreateProgramWithBuiltInKernels, cl_program, cl_context, cl_uint,       \
           const cl_device_id *, const char *, cl_int *)                                           \
    OBJECT(CALL_COMPILE, clCreateProgramWithIL, cl_program, cl_context, const void *, size_t,      \
           cl_int *)                                                                               \
    STATUS(CALL_COMPILE, clBuildProgram, cl_program, cl_uint, const cl_device_id *, const char *,  \
           ProgramCallback *, void *)                                                              \
    STATUS(CALL_COMPILE, clCompileProgram, cl_program, cl_uint, const cl_device_id *,              \
           const char *, cl_uint, const cl_program *, const char **, ProgramCallback *, void *)    \
    OBJECT(CALL_COMPILE, clLinkProgram, cl_program, cl_context, cl_uint, const cl_device_id *,     \
           const char *, cl_uint, const cl_program *, ProgramCallback *, void *, cl_int *)         \
    STATUS(CALL_COMPILE, clUnloadPlatformCompiler, cl_platform_id)                                 \
    STATUS(CALL_COMPILE, clGetProgramInfo, cl_program, cl_program_info, size_t, void *, size_t *)  \
    OBJECT(CALL_COMPILE, clCreateKernel, cl_kernel, cl_program, const char *, cl_int *)            \
    STATUS(CALL_COMPILE, clCreateKernelsInProgram, cl_program, cl_uint, cl_kernel *, cl_uint *)    \
    OBJECT(CALL_ALLOCATE, clCreateBuffer, cl_mem, cl_context, cl_mem_flags, size_t, void *,        \
           cl_int *)                                                                               \
    OBJECT(CALL_ALLOCATE, clCreateSubBuffer, cl_mem, cl_mem, cl_mem_flags, cl_buffer_create_type,  \
           const void *, cl_int *)                                                                 \
    OBJECT(CALL_ALLOCATE, clCreateImage, cl_mem, cl_context, cl_mem_flags,                         \
           const cl_image_format *, const cl_image_desc *, void *, cl_int *)                       \
    OBJECT(CALL_ALLOCATE, clCreatePipe, cl_mem, cl_context, cl_mem_flags, cl_uint, cl_uint,        \
           const cl_pipe_properties *, cl_int *)                                                   \
    OBJECT(CALL_ALLOCATE, clCreateBufferWithProperties, cl_mem, cl_context,                        \
           const cl_mem_properties *, cl_mem_flags, size_t, void *, cl_int *)                      \
    OBJECT(CALL_ALLOCATE, clCreateImageWithProperties, cl_mem, cl_context,                         \
           const cl_mem_properties *, cl_mem_flags, const cl_image_format *,                       \
           const cl_image_desc *, void *, cl_int *)                                                \
    STATUS(CALL_ALLOCATE, clReleaseMemObject, cl_mem)                                              \
    ADDRESS(CALL_ALLOCATE, clSVMAlloc, cl_context, cl_svm_mem_flags, size_t, cl_uint)              \
    STATUS(CALL_ALLOCATE, clEnqueueSVMFree, Queue, cl_uint, void **, SvmFreeCallback *, void *,    \
           cl_uint, Events, cl_event *)                                                            \
    OBJECT(CALL_ALLOCATE, clCreateImage2D, cl_mem, cl_context, cl_mem_flags,                       \
           const cl_image_format *, size_t, size_t, size_t, void *, cl_int *)                      \
    OBJECT(CALL_ALLOCATE, clCreateImage3D, cl_mem, cl_context, cl_mem_flags,                       \
           const cl_image_format *, size_t, size_t, size_t, size_t, size_t, void *, cl_int *)      \
    OBJECT(CALL_ALLOCATE, clCreateFromGLBuffer, cl_mem, cl_context, cl_mem_flags, cl_GLuint,       \
           cl_int *)                                                                               \
    OBJECT(CALL_ALLOCATE, clCreateFromGLTexture, cl_mem, cl_context, cl_mem_flags, cl_GLenum,      \
           cl_GLint, cl_GLuint, cl_int *)                                                          \
    OBJECT(CALL_ALLOCATE, clCreateFromGLRenderbuffer, cl_mem, cl_context, cl_mem_flags, cl_GLuint, \
           cl_int *)                                                                               \
    OBJECT(CALL_ALLOCATE, clCreateFromGLTexture2D, cl_mem, cl_context, cl_mem_flags, cl_GLenum,    \
           cl_GLint, cl_GLuint, cl_int *)                                                          \
    OBJECT(CALL_ALLOCATE, clCreateFromGLTexture3D, cl_mem, cl_context, cl_mem_flags, cl_GLenum,    \
           cl_GLint, cl_GLuint, cl_int *)                                                          \
    STATUS(CALL_COPY, clEnqueueReadBuffer, Queue, cl_mem, cl_bool, size_t, size_t, void *,         \
           cl_uint, Events, cl_event *)                                                            \
    STATUS(CALL_COPY, clEnqueueReadBufferRect, Queue, cl_mem, cl_bool, Sizes, Sizes, Sizes,        \
           size_t, size_t, size_t, size_t, void *, cl_uint, Events, cl_event *)                    \
    STATUS(CALL_COPY, clEnqueueWriteBuffer, Queue, cl_mem, cl_bool, size_t, size_t, const void *,  \
           cl_uint, Events, cl_event *)                                                            \
    STATUS(CALL_COPY, clEnqueueWriteBufferRect, Queue, cl_mem, cl_bool, Sizes, Sizes, Sizes,       \
           size_t, size_t, size_t, size_t, const void *, cl_uint, Events, cl_event *)              \
    STATUS(CALL_COPY, clEnqueueFillBuffer, Queue, cl_mem, const void *, size_t, size_t, size_t,    \
           cl_uint, Events, cl_event *)                                                            \
    STATUS(CALL_COPY, clEnqueueCopyBuffer, Queue, cl_mem, cl_mem, size_t, size_t, size_t, cl_uint, \
           Events, cl_event *)                                                                     \
    STATUS(CALL_COPY, clEnqueueCopyBufferRect, Queue, cl_mem, cl_mem, Sizes, Sizes, Sizes, size_t, \
           size_t, size_t, size_t, cl_uint, Events, cl_event *)                                    \
    STATUS(CALL_COPY, clEnqueueReadImage, Queue, cl_mem, cl_bool, Sizes, Sizes, size_t, size_t,    \
           void *, cl_uint, Events, cl_event *)                                                    \
    STATUS(CALL_COPY, clEnqueueWriteImage, Queue, cl_mem, cl_bool, Sizes, Sizes, size_t, size_t,   \
           const void *, cl_uint, Events, cl_event *)                                              \
    STATUS(CALL_COPY, clEnqueueFillImage, Queue, cl_mem, const void *, Sizes, Sizes, cl_uint,      \
           Events, cl_event *)                                                                     \
    STATUS(CALL_COPY, clEnqueueCopyImage, Queue, cl_mem, cl_mem, Sizes, Sizes, Sizes, cl_uint,     \
           Events, cl_event *)                                                                     \
    STATUS(CALL_COPY, clEnqueueCopyImageToBuffer, Queue, cl_mem, cl_mem, Sizes, Sizes, size_t,     \
           cl_uint, Events, cl_event *)                                                            \
    STATUS(CALL_COPY, clEnqueueCopyBufferToImage, Queue, cl_mem, cl_mem, size_t, Sizes, Sizes,     \
           cl_uint, Events, cl_event *)                                                            \
    OBJECT(CALL_COPY, clEnqueueMapBuffer, void *, Queue, cl_mem, cl_bool, cl_map_flags, size_t,    \
           size_t, cl_uint, Events, cl_event *, cl_int *)                                          \
    OBJECT(CALL_COPY, clEnqueueMapImage, void *, Queue, cl_mem, cl_bool, cl_map_flags, Sizes,      \
           Sizes, size_t *, size_t *, cl_uint, Events, cl_event *, cl_int *)                       \
    STATUS(CALL_COPY, clEnqueueUnmapMemObject, Queue, cl_mem, void *, cl_uint, Events, cl_event *) \
    STATUS(CALL_COPY, clEnqueueMigrateMemObjects, Queue, cl_uint, const cl_mem *,                  \
           cl_mem_migration_flags, cl_uint, Events, cl_event *)                                    \
    STATUS(CALL_COPY, clEnqueueSVMMemcpy, Queue, cl_bool, void *, const void *, size_t, cl_uint,   \
           Events, cl_event *)                                                                     \
    STATUS(CALL_COPY, clEnqueueSVMMemFill, Queue, void *, const void *, size_t, size_t, cl_uint,   \
           Events, cl_event *)                                                                     \
    STATUS(CALL_COPY, clEnqueueSVMMap, Queue, cl_bool, cl_map_flags, void *, size_t, cl_uint,      \
           Events, cl_event *)                                                                     \
    STATUS(CALL_COPY, clEnqueueSVMUnmap, Queue, void *, cl_uint, Events, cl_event *)               \
    STATUS(CALL_COPY, clEnqueueSVMMigrateMem, Queue, cl_uint, const void **, Sizes,                \
           cl_mem_migration_flags, cl_uint, Events, cl_event *)                                    \
    STATUS(CALL_COPY, clEnqueueAcquireGLObjects, Queue, cl_uint, const cl_mem *, cl_uint, Events,  \
           cl_event *)                                                                             \
    STATUS(CALL_COPY, clEnqueueReleaseGLObjects, Queue, cl_uint, const cl_mem *, cl_uint, Events,  \
           cl_event *)                                                                             \
    STATUS(CALL_LAUNCH, clSetKernelArg, cl_kernel, cl_uint, size_t, const void *)                  \
    STATUS(CALL_LAUNCH, clSetKernelArgSVMPointer, cl_kernel, cl_uint, const void *)                \
    STATUS(CALL_LAUNCH, clSetKernelExecInfo, cl_kernel, cl_kernel_exec_info, size_t, const void *) \
    STATUS(CALL_LAUNCH, clFlush, Queue)                                                            \
    STATUS(CALL_LAUNCH, clEnqueueNDRangeKernel, Queue, cl_kernel, cl_uint, Sizes, Sizes, Sizes,    \
           cl_uint, Events, cl_event *)                                                            \
    STATUS(CALL_LAUNCH, clEnqueueNativeKernel, Queue, NativeKernel *, void *, size_t, cl_uint,     \
           const cl_mem *, const void **, cl_uint, Events, cl_event *)                             \
    STATUS(CALL_LAUNCH, clEnqueueMarkerWithWaitList, Queue, cl_uint, Events, cl_event *)           \
    STATUS(CALL_LAUNCH, clEnqueueBarrierWithWaitList, Queue, cl_uint, Events, cl_event *)          \
    STATUS(CALL_LAUNCH, clEnqueueMarker, Queue, cl_event *)                                        \
    STATUS(CALL_LAUNCH, clEnqueueWaitForEvents, Queue, cl_uint, Events)                            \
    STATUS(CALL_LAUNCH, clEnqueueBarrier, Queue)                                                   \
    STATUS(CALL_LAUNCH, clEnqueueTask, Queue, cl_kernel, cl_uint, Events, cl_event *)              \
    STATUS(CALL_WAIT, clWaitForEvents, cl_uint, Events)                                            \
    STATUS(CALL_WAIT, clGetEventInfo, cl_event, cl_event_info, size_t, void *, size_t *)           \
    STATUS(CALL_WAIT, clFinish, Queue)                                                             \
    STATUS(CALL_HOST, clGetPlatformInfo, cl_platform_id, cl_platform_info, size_t, void *,         \
           size_t *)                                                                               \
    STATUS(CALL_HOST, clGetDeviceInfo, cl_device_id, cl_device_info, size_t, void *, size_t *)     \
    STATUS(CALL_HOST, clRetainDevice, cl_device_id)                                                \
    STATUS(CALL_HOST, clReleaseDevice, cl_device_id)                                               \
    STATUS(CALL_HOST, clSetDefaultDeviceCommandQueue, cl_context, cl_device_id, Queue)             \
    STATUS(CALL_HOST, clGetDeviceAndHostTimer, cl_device_id, cl_ulong *, cl_ulong *)               \
    STATUS(CALL_HOST, clGetHostTimer, cl_device_id, cl_ulong *)                                    \
    STATUS(CALL_HOST, clRetainContext, cl_context)                                                 \
    STATUS(CALL_HOST, clGetContextInfo, cl_context, cl_context_info, size_t, void *, size_t *)     \
    STATUS(CALL_HOST, clSetContextDestructorCallback, cl_context, ContextDestructor *, void *)     \
    STATUS(CALL_HOST, clRetainCommandQueue, Queue)                                                 \
    STATUS(CALL_HOST, clGetCommandQueueInfo, Queue, cl_command_queue_info, size_t, void *,         \
           size_t *)                                                                               \
    STATUS(CALL_HOST, clRetainMemObject, cl_mem)                                                   \
    STATUS(CALL_HOST, clGetSupportedImageFormats, cl_context, cl_mem_flags, cl_mem_object_type,    \
           cl_uint, cl_image_format *, cl_uint *)                                                  \
    STATUS(CALL_HOST, clGetMemObjectInfo, cl_mem, cl_mem_info, size_t, void *, size_t *)           \
    STATUS(CALL_HOST, clGetImageInfo, cl_mem, cl_image_info, size_t, void *, size_t *)             \
    STATUS(CALL_HOST, clGetPipeInfo, cl_mem, cl_pipe_info, size_t, void *, size_t *)               \
    STATUS(CALL_HOST, clSetMemObjectDestructorCallback, cl_mem, MemoryCallback *, void *)          \
    OBJECT(CALL_HOST, clCreateSamplerWithProperties, cl_sampler, cl_context,                       \
           const cl_sampler_properties *, cl_int *)                                                \
    STATUS(CALL_HOST, clRetainSampler, cl_sampler)                                                 \
    STATUS(CALL_HOST, clReleaseSampler, cl_sampler)                                                \
    STATUS(CALL_HOST, clGetSamplerInfo, cl_sampler, cl_sampler_info, size_t, void *, size_t *)     \
    STATUS(CALL_HOST, clRetainProgram, cl_program)                                                 \
    STATUS(CALL_HOST, clReleaseProgram, cl_program)                                                \
    STATUS(CALL_HOST, clSetProgramReleaseCallback, cl_program, ProgramCallback *, void *)          \
    STATUS(CALL_HOST, clSetProgramSpecializationConstant, cl_program, cl_uint, size_t,             \
           const void *)                                                                           \
    STATUS(CALL_HOST, clGetProgramBuildInfo, cl_program, cl_device_id, cl_program_build_info,      \
           size_t, void *, size_t *)                                                               \
    OBJECT(CALL_HOST, clCloneKernel, cl_kernel, cl_kernel, cl_int *)                               \
    STATUS(CALL_HOST, clRetainKernel, cl_kernel)                                                   \
    STATUS(CALL_HOST, clReleaseKernel, cl_kernel)                                                  \
    STATUS(CALL_HOST, clGetKernelInfo, cl_kernel, cl_kernel_info, size_t, void *, size_t *)        \
    STATUS(CALL_HOST, clGetKernelArgInfo, cl_kernel, cl_uint, cl_kernel_arg_info, size_t, void *,  \
           size_t *)                                                                               \
    STATUS(CALL_HOST, clGetKernelWorkGroupInfo, cl_kernel, cl_device_id,                           \
           cl_kernel_work_group_info, size_t, void *, size_t *)                                    \
    STATUS(CALL_HOST, clGetKernelSubGroupInfo, cl_kernel, cl_device_id, cl_kernel_sub_group_info,  \
           size_t, const void *, size_t, void *, size_t *)                                         \
    OBJECT(CALL_HOST, clCreateUserEvent, cl_event, cl_context, cl_int *)                           \
    STATUS(CALL_HOST, clRetainEvent, cl_event)                                                     \
    STATUS(CALL_HOST, clReleaseEvent, cl_event)                                                    \
    STATUS(CALL_HOST, clSetUserEventStatus, cl_event, cl_int)                                      \
    STATUS(CALL_HOST, clSetEventCallback, cl_event, cl_int, EventCallback *, void *)               \
    STATUS(CALL_HOST, clGetEventProfilingInfo, cl_event, cl_profiling_info, size_t, void *,        \
           size_t *)                                                                               \
    ADDRESS(CALL_HOST, clGetExtensionFunctionAddressForPlatform, cl_platform_id, const char *)     \
    STATUS(CALL_HOST, clSetCommandQueueProperty, Queue, cl_command_queue_properties, cl_bool,      \
           cl_command_queue_properties *)                                                          \
    ADDRESS(CALL_HOST, clGetExtensionFunctionAddress, const char *)                                \
    OBJECT(CALL_HOST, clCreateSampler, cl_sampler, cl_context, cl_bool, cl_addressing_mode,        \
           cl_filter_mode, cl_int *)                                                               \
    STATUS(CALL_HOST, clGetGLObjectInfo, cl_mem, cl_gl_object_type *, cl_GLuint *)                 \
    STATUS(CALL_HOST, clGetGLTextureInfo, cl_mem, cl_gl_texture_info, size_t, void *, size_t *)

/* These turn a list of types into a list of parameters, and into the arguments that pass them on.
 * The last parameter is always named `p1`. */
#define PARAMETERS(...) EACH_TYPE(DECLARED, __VA_ARGS__)
#define ARGUMENTS(...) EACH_TYPE(PASSED, __VA_ARGS__)
#define DECLARED(type, name) type name
#define PASSED(type, name) name
#define EACH_TYPE(F, ...)                                                                          \
    FIFTEENTH(__VA_ARGS__, EACH14, EACH13, EACH12, EACH11, EACH10, EACH9, EACH8, EACH7, EACH6,     \
              EACH5, EACH4, EACH3, EACH2, EACH1, _)                                                \
    (F, __VA_ARGS__)
#define FIFTEENTH(a, b, c, d, e, f, g, h, i, j, k, l, m, n, chosen, ...) chosen
#define EACH1(F, type) F(type, p1)
#define EACH2(F, type, ...) F(type, p2), EACH1(F, __VA_ARGS__)
#define EACH3(F, type, ...) F(type, p3), EACH2(F, __VA_ARGS__)
#define EACH4(F, type, ...) F(type, p4), EACH3(F, __VA_ARGS__)
#define EACH5(F, type, ...) F(type, p5), EACH4(F, __VA_ARGS__)
#define EACH6(F, type, ...) F(type, p6), EACH5(F, __VA_ARGS__)
#define EACH7(F, type, ...) F(type, p7), EACH6(F, __VA_ARGS__)
#define EACH8(F, type, ...) F(type, p8), EACH7(F, __VA_ARGS__)
#define EACH9(F, type, ...) F(type, p9), EACH8(F, __VA_ARGS__)
#define EACH10(F, type, ...) F(type, p10), EACH9(F, __VA_ARGS__)
#define EACH11(F, type, ...) F(type, p11), EACH10(F, __VA_ARGS__)
#define EACH12(F, type, ...) F(type, p12), EACH11(F, __VA_ARGS__)
#define EACH13(F, type, ...) F(type, p13), EACH12(F, __VA_ARGS__)
#define EACH14(F, type, ...) F(type, p14), EACH13(F, __VA_ARGS__)
