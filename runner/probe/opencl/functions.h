/* OpenCL's functions, each with its part of the time budget and its parameters' types. */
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
typedef void ContextNotice(const char *, const void *, size_t, void *);
typedef void ContextEnd(cl_context, void *);
typedef void ProgramNotice(cl_program, void *);
typedef void MemoryNotice(cl_mem, void *);
typedef void EventNotice(cl_event, cl_int, void *);
typedef void SvmFreeing(Queue, cl_uint, void **, void *);
typedef void NativeKernel(void *);

/* STATUS returns its status, OBJECT gives it through its last parameter, and ADDRESS has none.
 * clUnloadCompiler and clSVMFree fit no row, and are passed on unseen. */
#define OPENCL_FUNCTIONS(STATUS, OBJECT, ADDRESS)                                                  \
    STATUS(PART_CONTEXT, clGetPlatformIDs, cl_uint, cl_platform_id *, cl_uint *)                   \
    STATUS(PART_CONTEXT, clGetDeviceIDs, cl_platform_id, cl_device_type, cl_uint, cl_device_id *,  \
           cl_uint *)                                                                              \
    STATUS(PART_CONTEXT, clCreateSubDevices, cl_device_id, const cl_device_partition_property *,   \
           cl_uint, cl_device_id *, cl_uint *)                                                     \
    OBJECT(PART_CONTEXT, clCreateContext, cl_context, const cl_context_properties *, cl_uint,      \
           const cl_device_id *, ContextNotice *, void *, cl_int *)                                \
    OBJECT(PART_CONTEXT, clCreateContextFromType, cl_context, const cl_context_properties *,       \
           cl_device_type, ContextNotice *, void *, cl_int *)                                      \
    STATUS(PART_CONTEXT, clReleaseContext, cl_context)                                             \
    OBJECT(PART_CONTEXT, clCreateCommandQueueWithProperties, cl_command_queue, cl_context,         \
           cl_device_id, const cl_queue_properties *, cl_int *)                                    \
    STATUS(PART_CONTEXT, clReleaseCommandQueue, Queue)                                             \
    OBJECT(PART_CONTEXT, clCreateCommandQueue, cl_command_queue, cl_context, cl_device_id,         \
           cl_command_queue_properties, cl_int *)                                                  \
    OBJECT(PART_COMPILE, clCreateProgramWithSource, cl_program, cl_context, cl_uint,               \
           const char **, Sizes, cl_int *)                                                         \
    OBJECT(PART_COMPILE, clCreateProgramWithBinary, cl_program, cl_context, cl_uint,               \
           const cl_device_id *, Sizes, const unsigned char **, cl_int *, cl_int *)                \
    OBJECT(PART_COMPILE, clCreateProgramWithBuiltInKernels, cl_program, cl_context, cl_uint,       \
           const cl_device_id *, const char *, cl_int *)                                           \
    OBJECT(PART_COMPILE, clCreateProgramWithIL, cl_program, cl_context, const void *, size_t,      \
           cl_int *)                                                                               \
    STATUS(PART_COMPILE, clBuildProgram, cl_program, cl_uint, const cl_device_id *, const char *,  \
           ProgramNotice *, void *)                                                                \
    STATUS(PART_COMPILE, clCompileProgram, cl_program, cl_uint, const cl_device_id *,              \
           const char *, cl_uint, const cl_program *, const char **, ProgramNotice *, void *)      \
    OBJECT(PART_COMPILE, clLinkProgram, cl_program, cl_context, cl_uint, const cl_device_id *,     \
           const char *, cl_uint, const cl_program *, ProgramNotice *, void *, cl_int *)           \
    STATUS(PART_COMPILE, clUnloadPlatformCompiler, cl_platform_id)                                 \
    STATUS(PART_COMPILE, clGetProgramInfo, cl_program, cl_program_info, size_t, void *, size_t *)  \
    OBJECT(PART_COMPILE, clCreateKernel, cl_kernel, cl_program, const char *, cl_int *)            \
    STATUS(PART_COMPILE, clCreateKernelsInProgram, cl_program, cl_uint, cl_kernel *, cl_uint *)    \
    OBJECT(PART_ALLOCATE, clCreateBuffer, cl_mem, cl_context, cl_mem_flags, size_t, void *,        \
           cl_int *)                                                                               \
    OBJECT(PART_ALLOCATE, clCreateSubBuffer, cl_mem, cl_mem, cl_mem_flags, cl_buffer_create_type,  \
           const void *, cl_int *)                                                                 \
    OBJECT(PART_ALLOCATE, clCreateImage, cl_mem, cl_context, cl_mem_flags,                         \
           const cl_image_format *, const cl_image_desc *, void *, cl_int *)                       \
    OBJECT(PART_ALLOCATE, clCreatePipe, cl_mem, cl_context, cl_mem_flags, cl_uint, cl_uint,        \
           const cl_pipe_properties *, cl_int *)                                                   \
    OBJECT(PART_ALLOCATE, clCreateBufferWithProperties, cl_mem, cl_context,                        \
           const cl_mem_properties *, cl_mem_flags, size_t, void *, cl_int *)                      \
    OBJECT(PART_ALLOCATE, clCreateImageWithProperties, cl_mem, cl_context,                         \
           const cl_mem_properties *, cl_mem_flags, const cl_image_format *,                       \
           const cl_image_desc *, void *, cl_int *)                                                \
    STATUS(PART_ALLOCATE, clReleaseMemObject, cl_mem)                                              \
    ADDRESS(PART_ALLOCATE, clSVMAlloc, cl_context, cl_svm_mem_flags, size_t, cl_uint)              \
    STATUS(PART_ALLOCATE, clEnqueueSVMFree, Queue, cl_uint, void **, SvmFreeing *, void *,         \
           cl_uint, Events, cl_event *)                                                            \
    OBJECT(PART_ALLOCATE, clCreateImage2D, cl_mem, cl_context, cl_mem_flags,                       \
           const cl_image_format *, size_t, size_t, size_t, void *, cl_int *)                      \
    OBJECT(PART_ALLOCATE, clCreateImage3D, cl_mem, cl_context, cl_mem_flags,                       \
           const cl_image_format *, size_t, size_t, size_t, size_t, size_t, void *, cl_int *)      \
    OBJECT(PART_ALLOCATE, clCreateFromGLBuffer, cl_mem, cl_context, cl_mem_flags, cl_GLuint,       \
           cl_int *)                                                                               \
    OBJECT(PART_ALLOCATE, clCreateFromGLTexture, cl_mem, cl_context, cl_mem_flags, cl_GLenum,      \
           cl_GLint, cl_GLuint, cl_int *)                                                          \
    OBJECT(PART_ALLOCATE, clCreateFromGLRenderbuffer, cl_mem, cl_context, cl_mem_flags, cl_GLuint, \
           cl_int *)                                                                               \
    OBJECT(PART_ALLOCATE, clCreateFromGLTexture2D, cl_mem, cl_context, cl_mem_flags, cl_GLenum,    \
           cl_GLint, cl_GLuint, cl_int *)                                                          \
    OBJECT(PART_ALLOCATE, clCreateFromGLTexture3D, cl_mem, cl_context, cl_mem_flags, cl_GLenum,    \
           cl_GLint, cl_GLuint, cl_int *)                                                          \
    STATUS(PART_COPY, clEnqueueReadBuffer, Queue, cl_mem, cl_bool, size_t, size_t, void *,         \
           cl_uint, Events, cl_event *)                                                            \
    STATUS(PART_COPY, clEnqueueReadBufferRect, Queue, cl_mem, cl_bool, Sizes, Sizes, Sizes,        \
           size_t, size_t, size_t, size_t, void *, cl_uint, Events, cl_event *)                    \
    STATUS(PART_COPY, clEnqueueWriteBuffer, Queue, cl_mem, cl_bool, size_t, size_t, const void *,  \
           cl_uint, Events, cl_event *)                                                            \
    STATUS(PART_COPY, clEnqueueWriteBufferRect, Queue, cl_mem, cl_bool, Sizes, Sizes, Sizes,       \
           size_t, size_t, size_t, size_t, const void *, cl_uint, Events, cl_event *)              \
    STATUS(PART_COPY, clEnqueueFillBuffer, Queue, cl_mem, const void *, size_t, size_t, size_t,    \
           cl_uint, Events, cl_event *)                                                            \
    STATUS(PART_COPY, clEnqueueCopyBuffer, Queue, cl_mem, cl_mem, size_t, size_t, size_t, cl_uint, \
           Events, cl_event *)                                                                     \
    STATUS(PART_COPY, clEnqueueCopyBufferRect, Queue, cl_mem, cl_mem, Sizes, Sizes, Sizes, size_t, \
           size_t, size_t, size_t, cl_uint, Events, cl_event *)                                    \
    STATUS(PART_COPY, clEnqueueReadImage, Queue, cl_mem, cl_bool, Sizes, Sizes, size_t, size_t,    \
           void *, cl_uint, Events, cl_event *)                                                    \
    STATUS(PART_COPY, clEnqueueWriteImage, Queue, cl_mem, cl_bool, Sizes, Sizes, size_t, size_t,   \
           const void *, cl_uint, Events, cl_event *)                                              \
    STATUS(PART_COPY, clEnqueueFillImage, Queue, cl_mem, const void *, Sizes, Sizes, cl_uint,      \
           Events, cl_event *)                                                                     \
    STATUS(PART_COPY, clEnqueueCopyImage, Queue, cl_mem, cl_mem, Sizes, Sizes, Sizes, cl_uint,     \
           Events, cl_event *)                                                                     \
    STATUS(PART_COPY, clEnqueueCopyImageToBuffer, Queue, cl_mem, cl_mem, Sizes, Sizes, size_t,     \
           cl_uint, Events, cl_event *)                                                            \
    STATUS(PART_COPY, clEnqueueCopyBufferToImage, Queue, cl_mem, cl_mem, size_t, Sizes, Sizes,     \
           cl_uint, Events, cl_event *)                                                            \
    OBJECT(PART_COPY, clEnqueueMapBuffer, void *, Queue, cl_mem, cl_bool, cl_map_flags, size_t,    \
           size_t, cl_uint, Events, cl_event *, cl_int *)                                          \
    OBJECT(PART_COPY, clEnqueueMapImage, void *, Queue, cl_mem, cl_bool, cl_map_flags, Sizes,      \
           Sizes, size_t *, size_t *, cl_uint, Events, cl_event *, cl_int *)                       \
    STATUS(PART_COPY, clEnqueueUnmapMemObject, Queue, cl_mem, void *, cl_uint, Events, cl_event *) \
    STATUS(PART_COPY, clEnqueueMigrateMemObjects, Queue, cl_uint, const cl_mem *,                  \
           cl_mem_migration_flags, cl_uint, Events, cl_event *)                                    \
    STATUS(PART_COPY, clEnqueueSVMMemcpy, Queue, cl_bool, void *, const void *, size_t, cl_uint,   \
           Events, cl_event *)                                                                     \
    STATUS(PART_COPY, clEnqueueSVMMemFill, Queue, void *, const void *, size_t, size_t, cl_uint,   \
           Events, cl_event *)                                                                     \
    STATUS(PART_COPY, clEnqueueSVMMap, Queue, cl_bool, cl_map_flags, void *, size_t, cl_uint,      \
           Events, cl_event *)                                                                     \
    STATUS(PART_COPY, clEnqueueSVMUnmap, Queue, void *, cl_uint, Events, cl_event *)               \
    STATUS(PART_COPY, clEnqueueSVMMigrateMem, Queue, cl_uint, const void **, Sizes,                \
           cl_mem_migration_flags, cl_uint, Events, cl_event *)                                    \
    STATUS(PART_COPY, clEnqueueAcquireGLObjects, Queue, cl_uint, const cl_mem *, cl_uint, Events,  \
           cl_event *)                                                                             \
    STATUS(PART_COPY, clEnqueueReleaseGLObjects, Queue, cl_uint, const cl_mem *, cl_uint, Events,  \
           cl_event *)                                                                             \
    STATUS(PART_LAUNCH, clSetKernelArg, cl_kernel, cl_uint, size_t, const void *)                  \
    STATUS(PART_LAUNCH, clSetKernelArgSVMPointer, cl_kernel, cl_uint, const void *)                \
    STATUS(PART_LAUNCH, clSetKernelExecInfo, cl_kernel, cl_kernel_exec_info, size_t, const void *) \
    STATUS(PART_LAUNCH, clFlush, Queue)                                                            \
    STATUS(PART_LAUNCH, clEnqueueNDRangeKernel, Queue, cl_kernel, cl_uint, Sizes, Sizes, Sizes,    \
           cl_uint, Events, cl_event *)                                                            \
    STATUS(PART_LAUNCH, clEnqueueNativeKernel, Queue, NativeKernel *, void *, size_t, cl_uint,     \
           const cl_mem *, const void **, cl_uint, Events, cl_event *)                             \
    STATUS(PART_LAUNCH, clEnqueueMarkerWithWaitList, Queue, cl_uint, Events, cl_event *)           \
    STATUS(PART_LAUNCH, clEnqueueBarrierWithWaitList, Queue, cl_uint, Events, cl_event *)          \
    STATUS(PART_LAUNCH, clEnqueueMarker, Queue, cl_event *)                                        \
    STATUS(PART_LAUNCH, clEnqueueWaitForEvents, Queue, cl_uint, Events)                            \
    STATUS(PART_LAUNCH, clEnqueueBarrier, Queue)                                                   \
    STATUS(PART_LAUNCH, clEnqueueTask, Queue, cl_kernel, cl_uint, Events, cl_event *)              \
    STATUS(PART_WAIT, clWaitForEvents, cl_uint, Events)                                            \
    STATUS(PART_WAIT, clGetEventInfo, cl_event, cl_event_info, size_t, void *, size_t *)           \
    STATUS(PART_WAIT, clFinish, Queue)                                                             \
    STATUS(PART_HOST, clGetPlatformInfo, cl_platform_id, cl_platform_info, size_t, void *,         \
           size_t *)                                                                               \
    STATUS(PART_HOST, clGetDeviceInfo, cl_device_id, cl_device_info, size_t, void *, size_t *)     \
    STATUS(PART_HOST, clRetainDevice, cl_device_id)                                                \
    STATUS(PART_HOST, clReleaseDevice, cl_device_id)                                               \
    STATUS(PART_HOST, clSetDefaultDeviceCommandQueue, cl_context, cl_device_id, Queue)             \
    STATUS(PART_HOST, clGetDeviceAndHostTimer, cl_device_id, cl_ulong *, cl_ulong *)               \
    STATUS(PART_HOST, clGetHostTimer, cl_device_id, cl_ulong *)                                    \
    STATUS(PART_HOST, clRetainContext, cl_context)                                                 \
    STATUS(PART_HOST, clGetContextInfo, cl_context, cl_context_info, size_t, void *, size_t *)     \
    STATUS(PART_HOST, clSetContextDestructorCallback, cl_context, ContextEnd *, void *)            \
    STATUS(PART_HOST, clRetainCommandQueue, Queue)                                                 \
    STATUS(PART_HOST, clGetCommandQueueInfo, Queue, cl_command_queue_info, size_t, void *,         \
           size_t *)                                                                               \
    STATUS(PART_HOST, clRetainMemObject, cl_mem)                                                   \
    STATUS(PART_HOST, clGetSupportedImageFormats, cl_context, cl_mem_flags, cl_mem_object_type,    \
           cl_uint, cl_image_format *, cl_uint *)                                                  \
    STATUS(PART_HOST, clGetMemObjectInfo, cl_mem, cl_mem_info, size_t, void *, size_t *)           \
    STATUS(PART_HOST, clGetImageInfo, cl_mem, cl_image_info, size_t, void *, size_t *)             \
    STATUS(PART_HOST, clGetPipeInfo, cl_mem, cl_pipe_info, size_t, void *, size_t *)               \
    STATUS(PART_HOST, clSetMemObjectDestructorCallback, cl_mem, MemoryNotice *, void *)            \
    OBJECT(PART_HOST, clCreateSamplerWithProperties, cl_sampler, cl_context,                       \
           const cl_sampler_properties *, cl_int *)                                                \
    STATUS(PART_HOST, clRetainSampler, cl_sampler)                                                 \
    STATUS(PART_HOST, clReleaseSampler, cl_sampler)                                                \
    STATUS(PART_HOST, clGetSamplerInfo, cl_sampler, cl_sampler_info, size_t, void *, size_t *)     \
    STATUS(PART_HOST, clRetainProgram, cl_program)                                                 \
    STATUS(PART_HOST, clReleaseProgram, cl_program)                                                \
    STATUS(PART_HOST, clSetProgramReleaseCallback, cl_program, ProgramNotice *, void *)            \
    STATUS(PART_HOST, clSetProgramSpecializationConstant, cl_program, cl_uint, size_t,             \
           const void *)                                                                           \
    STATUS(PART_HOST, clGetProgramBuildInfo, cl_program, cl_device_id, cl_program_build_info,      \
           size_t, void *, size_t *)                                                               \
    OBJECT(PART_HOST, clCloneKernel, cl_kernel, cl_kernel, cl_int *)                               \
    STATUS(PART_HOST, clRetainKernel, cl_kernel)                                                   \
    STATUS(PART_HOST, clReleaseKernel, cl_kernel)                                                  \
    STATUS(PART_HOST, clGetKernelInfo, cl_kernel, cl_kernel_info, size_t, void *, size_t *)        \
    STATUS(PART_HOST, clGetKernelArgInfo, cl_kernel, cl_uint, cl_kernel_arg_info, size_t, void *,  \
           size_t *)                                                                               \
    STATUS(PART_HOST, clGetKernelWorkGroupInfo, cl_kernel, cl_device_id,                           \
           cl_kernel_work_group_info, size_t, void *, size_t *)                                    \
    STATUS(PART_HOST, clGetKernelSubGroupInfo, cl_kernel, cl_device_id, cl_kernel_sub_group_info,  \
           size_t, const void *, size_t, void *, size_t *)                                         \
    OBJECT(PART_HOST, clCreateUserEvent, cl_event, cl_context, cl_int *)                           \
    STATUS(PART_HOST, clRetainEvent, cl_event)                                                     \
    STATUS(PART_HOST, clReleaseEvent, cl_event)                                                    \
    STATUS(PART_HOST, clSetUserEventStatus, cl_event, cl_int)                                      \
    STATUS(PART_HOST, clSetEventCallback, cl_event, cl_int, EventNotice *, void *)                 \
    STATUS(PART_HOST, clGetEventProfilingInfo, cl_event, cl_profiling_info, size_t, void *,        \
           size_t *)                                                                               \
    ADDRESS(PART_HOST, clGetExtensionFunctionAddressForPlatform, cl_platform_id, const char *)     \
    STATUS(PART_HOST, clSetCommandQueueProperty, Queue, cl_command_queue_properties, cl_bool,      \
           cl_command_queue_properties *)                                                          \
    ADDRESS(PART_HOST, clGetExtensionFunctionAddress, const char *)                                \
    OBJECT(PART_HOST, clCreateSampler, cl_sampler, cl_context, cl_bool, cl_addressing_mode,        \
           cl_filter_mode, cl_int *)                                                               \
    STATUS(PART_HOST, clGetGLObjectInfo, cl_mem, cl_gl_object_type *, cl_GLuint *)                 \
    STATUS(PART_HOST, clGetGLTextureInfo, cl_mem, cl_gl_texture_info, size_t, void *, size_t *)

/* From a list of types, a list of parameters and the arguments that pass them on. The last one is
 * always `p1`. */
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
