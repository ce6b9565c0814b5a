#include "driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

Settings settings = {
    .real = "libpocl.so.2", .fault = "none", .seconds = 60, .error = CL_OUT_OF_RESOURCES};
static int log_file = -1;
static _Atomic uint64_t draws;

void refuse(const char *problem, const char *detail)
{
    fprintf(stderr, "faulty driver: %s: %s\n", problem, detail);
    _exit(99);
}

void *allocate(size_t size)
{
    void *memory = calloc(1, size ? size : 1);
    if (!memory)
        refuse("cannot allocate memory", strerror(errno));
    return memory;
}

static uint64_t number(const char *text)
{
    char *end;
    long long value = strtoll(text, &end, 10);
    if (end == text || *end)
        refuse("not a number", text);
    return (uint64_t)value;
}

static void set(const char *name, const char *value)
{
    const struct {
        const char *name, **text;
        uint64_t *number;
    } fields[] = {
        {"real", &settings.real, NULL},     {"fault", &settings.fault, NULL},
        {"kernel", &settings.kernel, NULL}, {"cured-by", &settings.cured_by, NULL},
        {"log", &settings.log, NULL},       {"seed", NULL, &settings.seed},
        {"launch", NULL, &settings.launch}, {"data", NULL, &settings.data},
        {"chance", NULL, &settings.chance}, {"seconds", NULL, &settings.seconds},
        {"first", NULL, &settings.first},   {"last", NULL, &settings.last},
        {"builds", &settings.builds, NULL},
    };
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++) {
        if (strcmp(fields[i].name, name) != 0)
            continue;
        if (fields[i].text)
            *fields[i].text = value;
        else
            *fields[i].number = number(value);
        return;
    }
    if (strcmp(name, "error") != 0)
        refuse("unknown setting", name);
    settings.error = (cl_int)number(value);
}

/* A file beside the library lets two copies of it differ, and holds in any environment. */
static bool read_file_beside_library(char *text, size_t size)
{
    Dl_info library;
    char path[PATH_MAX];
    if (!dladdr(&settings, &library))
        return false;
    snprintf(path, sizeof path, "%s.settings", library.dli_fname);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    text[fread(text, 1, size - 1, file)] = '\0';
    fclose(file);
    return true;
}

static void open_log(void)
{
    log_file = open(settings.log, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (log_file < 0)
        refuse(settings.log, strerror(errno));
    /* Each process lengthens the log, and so draws other numbers than those before it. */
    dprintf(log_file, "start %s\n", program_invocation_short_name);
    draws = (uint64_t)lseek(log_file, 0, SEEK_CUR) << 32;
}

void read_settings(void)
{
    static char text[4 * PATH_MAX];
    const char *variable = getenv("FAULTY_DRIVER");
    if (!read_file_beside_library(text, sizeof text))
        snprintf(text, sizeof text, "%s", variable ? variable : "");
    char *rest;
    for (char *word = strtok_r(text, " \n", &rest); word; word = strtok_r(NULL, " \n", &rest)) {
        char *value = strchr(word, '=');
        if (!value)
            refuse("a setting must be NAME=VALUE", word);
        *value = '\0';
        set(word, value + 1);
    }
    if (settings.log)
        open_log();
    else
        draws = (uint64_t)getpid() << 32;
}

bool fault_is(const char *name)
{
    return !strcmp(settings.fault, name);
}

uint64_t seeded_hash(uint64_t value)
{
    value += (settings.seed + 1) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9;
    value = (value ^ value >> 27) * 0x94d049bb133111eb;
    return value ^ value >> 31;
}

bool by_chance(void)
{
    return seeded_hash(draws++) % settings.chance == 0;
}

/* Each occasion appends one byte to a file, so that all processes share the count. */
bool is_chosen_occasion(void)
{
    char path[PATH_MAX];
    if (!settings.first && !settings.last)
        return true;
    if (!settings.log)
        refuse("a setting is missing", "first and last need log");
    snprintf(path, sizeof path, "%s.occasions", settings.log);
    int file = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0 || write(file, ".", 1) != 1)
        refuse(path, strerror(errno));
    uint64_t occasion = (uint64_t)lseek(file, 0, SEEK_CUR);
    close(file);
    return occasion >= settings.first && (!settings.last || occasion <= settings.last);
}

void log_fault(uint64_t launch, const char *kernel)
{
    if (log_file >= 0)
        dprintf(log_file, "fault %s launch %llu kernel %s\n", program_invocation_short_name,
                (unsigned long long)launch, kernel);
}

bool is_cured(cl_program program, cl_device_id device)
{
    char options[8192] = "";
    if (!settings.cured_by)
        return false;
    real.clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof options, options,
                               NULL);
    return strstr(options, settings.cured_by);
}
