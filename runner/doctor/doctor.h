/* Finds out what this host offers for replaying and profiling, and what stands in the way. */
#pragma once

#include "gpu/inventory.h"
#include "inspect/description.h"
#include "task/request.h"

typedef struct {
    const char *name;
    const char *path, *version; /* Each is NULL if the tool is not installed, or does not say. */
} FoundTool;

typedef struct {
    const char *name, *value;
    const char *problem, *remedy; /* Both are NULL if all is well. */
} HostCheck;

typedef LIST(HostCheck) HostChecks;

typedef struct {
    Inventory inventory;
    LIST(FoundTool) tools;
    HostChecks data_directories, settings, parts, client;
} HostReport;

HostReport examine_host(Arena *arena, const TaskRequest *request);
/* Fills in `host->client`, going by `host->inventory`. `unit` and `data_directory` are NULL unless
 * the user has named them. It fails only if the named unit cannot be read. */
bool examine_client(Arena *arena, const char *unit, const char *data_directory, HostReport *host,
                    Error *error);
HostChecks kernel_settings(Arena *arena);

typedef struct {
    Description description;
    /* The program would try these. Only their files are examined, since asking them would run the
     * program's own libraries. */
    Drivers drivers;
} ExaminedApp;

typedef LIST(ExaminedApp) ExaminedApps;
/* Describes the program that --app gives, or the installed ones that its name fits. */
bool examine_apps(Arena *arena, const TaskRequest *request, ExaminedApps *apps, Error *error);
