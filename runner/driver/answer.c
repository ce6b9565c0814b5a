/* Reads what driver-query wrote. driver/query.h describes the lines. */
#include "base/file.h"
#include "base/path.h"
#include "driver/driver.h"
#include "inspect/driver_process.h"
#include "inspect/gpu_vendors.h"

#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { MOST_FIELDS = 11, CUDA_NO_DEVICE = 100 };

#define REINSTALL "Install the driver again, or another version of it."
#define RESTART "Restart the computer, so that the kernel loads the driver that is installed."

static const struct {
    long code;
    const char *meaning, *remedy;
} cuda_errors[] = {
    {34, "this is the Toolkit's stub, and no driver",
     "Take the folder \"stubs\" out of LD_LIBRARY_PATH, or install NVIDIA's driver."},
    {35, "the kernel's driver is too old for it", RESTART},
    {802, "the system is not ready", "Start the service nvidia-fabricmanager."},
    {803, "its version is not that of the kernel's driver", RESTART},
    {804, "it is a compatibility library that does not suit this GPU or the kernel's driver",
     "Remove the package cuda-compat if it is installed, and restart the computer."},
    {999, "the kernel's driver did not answer, as can happen after a suspend", RESTART},
};

typedef struct {
    Arena *arena;
    Driver *driver;
    bool is_loading, is_done, has_ended;
} Reader;

static void mark_broken(Reader *reader, DriverState state, const char *problem, const char *remedy)
{
    reader->driver->state = state;
    reader->driver->problem = problem;
    reader->driver->remedy = remedy;
}

static void read_loading(Reader *reader, const char *const *fields __attribute__((unused)))
{
    reader->is_loading = true;
}

static void read_done(Reader *reader, const char *const *fields __attribute__((unused)))
{
    reader->is_done = reader->is_loading;
}

static void read_loaded(Reader *reader, const char *const *fields)
{
    reader->driver->path = fields[0];
}

static void read_unloadable(Reader *reader, const char *const *fields)
{
    mark_broken(reader, DRIVER_DOES_NOT_LOAD,
                text_format(reader->arena, "does not load: %s", fields[0]),
                reader->driver->remedy ? reader->driver->remedy : REINSTALL);
}

static void read_no_driver(Reader *reader, const char *const *fields __attribute__((unused)))
{
    mark_broken(reader, DRIVER_DOES_NOT_LOAD,
                "does not load: the library lacks the functions of a driver", REINSTALL);
}

static void read_refused(Reader *reader, const char *const *fields)
{
    long code = strtol(fields[0], NULL, 10);
    bool is_cuda = text_equal(reader->driver->api, API_CUDA);
    if (is_cuda && code == CUDA_NO_DEVICE)
        return;
    const char *problem = text_format(reader->arena, "does not start: %s fails with error %ld%s%s",
                                      is_cuda ? "cuInit" : "clGetPlatformIDs", code,
                                      *fields[1] ? ", " : "", fields[1]);
    mark_broken(reader, DRIVER_REFUSES, problem, REINSTALL);
    FOR_EACH_ROW (row, cuda_errors)
        if (is_cuda && row->code == code)
            mark_broken(reader, DRIVER_REFUSES,
                        text_format(reader->arena, "%s (%s)", problem, row->meaning), row->remedy);
}

static void read_platform(Reader *reader, const char *const *fields)
{
    *LIST_ADD(reader->arena, &reader->driver->platforms) =
        (DriverPlatform){.name = fields[0], .version = fields[1]};
}

/* CUDA has no call for it, but the real name of its library ends in the driver's version. */
static const char *version_in_name(Arena *arena, const char *path)
{
    const char *name = path ? path_name(path_real(arena, path)) : "";
    return matches_any("libcuda.so.*.*", name) ? name + strlen("libcuda.so.") : "";
}

static void read_device(Reader *reader, const char *const *fields)
{
    Driver *driver = reader->driver;
    if (!driver->platforms.count)
        return;
    const char *type = gpu_type_of_pci_vendor(strtol(fields[3], NULL, 10));
    *LIST_ADD(reader->arena, &driver->platforms.items[driver->platforms.count - 1].devices) =
        (DriverDevice){.name = fields[2],
                       .pci = fields[5],
                       .uuid = fields[8],
                       .position = strtol(fields[9], NULL, 10),
                       .driver_version =
                           *fields[6] ? fields[6] : version_in_name(reader->arena, driver->path),
                       .type = type ? type : gpu_type_of_opencl_vendor(fields[4]),
                       .number = strtol(fields[1], NULL, 10),
                       .capability = (unsigned)strtoul(fields[7], NULL, 10),
                       .is_gpu = text_equal(fields[0], "gpu")};
}

static void read_ended(Reader *reader, const char *const *fields)
{
    Arena *arena = reader->arena;
    reader->has_ended = true;
    if (reader->is_done || !reader->is_loading)
        return;
    int status = (int)strtol(fields[0], NULL, 10);
    const char *signal = WIFSIGNALED(status) ? sigabbrev_np(WTERMSIG(status)) : NULL;
    const char *how =
        signal ? text_format(arena, "crashes with SIG%s", signal)
               : text_format(arena, "ends the program with exit status %d", WEXITSTATUS(status));
    mark_broken(reader, DRIVER_CRASHES,
                text_format(arena, "%s when it is asked for its devices%s%s", how,
                            *fields[1] ? ", after printing: " : "", fields[1]),
                REINSTALL);
}

static const struct {
    const char *word;
    void (*read)(Reader *reader, const char *const *fields);
} line_readers[] = {
    {"loading", read_loading},     {"loaded", read_loaded},   {"unloadable", read_unloadable},
    {"no-driver", read_no_driver}, {"refused", read_refused}, {"platform", read_platform},
    {"device", read_device},       {"done", read_done},       {"ended", read_ended},
};

static void read_line(Reader *reader, char *line)
{
    const char *fields[MOST_FIELDS];
    for (size_t i = 0; i < MOST_FIELDS; i++)
        fields[i] = line ? text_trim(reader->arena, strsep(&line, "\t")) : "";
    FOR_EACH_ROW (row, line_readers)
        if (text_equal(row->word, fields[0]))
            row->read(reader, fields + 1);
}

void driver_read_answer(Arena *arena, const char *answer, bool timed_out, Driver *driver)
{
    Reader reader = {.arena = arena, .driver = driver};
    /* What the files suggested gives way to what really happened. */
    Driver examined = *driver;
    driver->state = DRIVER_UNKNOWN;
    driver->problem = NULL;
    FOR_EACH (line, text_split(arena, answer, "\n"))
        read_line(&reader, text_copy(arena, *line));
    if (driver->problem)
        return;
    driver->remedy = NULL;
    if (reader.is_done)
        driver->state = DRIVER_WORKS;
    else if (reader.is_loading && !reader.has_ended && timed_out)
        mark_broken(&reader, DRIVER_HANGS,
                    text_format(arena, "hangs: it had not listed its devices after %d s",
                                DRIVER_TIMEOUT_SECONDS),
                    "Restart the computer. If that does not help, install the driver again.");
    else
        *driver = examined;
}
