/* These faults strike outside launches: in a copy, a fill or a build. */
#include "driver.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char failure_log[] = "internal compiler error: ran out of registers\n";
static _Atomic cl_program failed_program;

static cl_int spoil_byte(cl_int status, cl_command_queue queue, cl_mem buffer, size_t offset,
                         size_t size)
{
    unsigned char byte;
    if (status != CL_SUCCESS || !size || (settings.chance && !by_chance()))
        return status;
    offset += seeded_hash(size) % size;
    real.clFinish(queue);
    if (real.clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, 1, &byte, 0, NULL, NULL))
        return status;
    byte ^= 0x10;
    if (!real.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, 1, &byte, 0, NULL, NULL))
        log_fault(0, "-");
    return status;
}

static cl_int copy_wrongly(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_offset,
                           size_t to_offset, size_t size, cl_uint count, const cl_event *earlier,
                           cl_event *event)
{
    return spoil_byte(real.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset, size, count,
                                               earlier, event),
                      queue, to, to_offset, size);
}

static cl_int fill_wrongly(cl_command_queue queue, cl_mem buffer, const void *pattern,
                           size_t pattern_size, size_t offset, size_t size, cl_uint count,
                           const cl_event *earlier, cl_event *event)
{
    return spoil_byte(real.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size,
                                               count, earlier, event),
                      queue, buffer, offset, size);
}

static char *source_of(cl_program program)
{
    size_t size = 0;
    real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size);
    char *source = allocate(size + 1);
    real.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL);
    return source;
}

static cl_int build_and_note(cl_program program, cl_uint count, const cl_device_id *devices,
                             const char *options, void (*notice)(cl_program, void *), void *user)
{
    char *source = source_of(program);
    int file = open(settings.builds, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        refuse(settings.builds, strerror(errno));
    flock(file, LOCK_EX);
    dprintf(file, "%s\n%s\f", options ? options : "", source);
    close(file);
    free(source);
    return real.clBuildProgram(program, count, devices, options, notice, user);
}

void note_builds(cl_icd_dispatch *table)
{
    table->clBuildProgram = build_and_note;
}

static bool source_holds(cl_program program, const char *text)
{
    char *source = source_of(program);
    bool holds = strstr(source, text);
    free(source);
    return holds;
}

static cl_int fail_to_build(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notice)(cl_program, void *), void *user)
{
    bool cured = settings.cured_by && options && strstr(options, settings.cured_by);
    if (cured || (settings.kernel && !source_holds(program, settings.kernel))) {
        failed_program = NULL;
        return real.clBuildProgram(program, count, devices, options, notice, user);
    }
    failed_program = program;
    log_fault(0, "-");
    if (notice)
        notice(program, user);
    return CL_BUILD_PROGRAM_FAILURE;
}

static cl_int build_info(cl_program program, cl_device_id device, cl_program_build_info name,
                         size_t size, void *value, size_t *needed)
{
    cl_build_status failed = CL_BUILD_ERROR;
    if (program == failed_program && name == CL_PROGRAM_BUILD_LOG)
        return answer(failure_log, sizeof failure_log, size, value, needed);
    if (program == failed_program && name == CL_PROGRAM_BUILD_STATUS)
        return answer(&failed, sizeof failed, size, value, needed);
    return real.clGetProgramBuildInfo(program, device, name, size, value, needed);
}

bool install_other_fault(cl_icd_dispatch *table)
{
    if (fault_is("wrong-copy")) {
        table->clEnqueueCopyBuffer = copy_wrongly;
    } else if (fault_is("wrong-fill")) {
        table->clEnqueueFillBuffer = fill_wrongly;
    } else if (fault_is("build-failure")) {
        table->clBuildProgram = fail_to_build;
        table->clGetProgramBuildInfo = build_info;
    } else {
        return false;
    }
    return true;
}
