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
    HostChecks data_directories, settings, parts;
} HostReport;

/* `data_dir` may be NULL. */
HostReport examine_host(Arena *arena, const char *data_dir);
HostChecks kernel_settings(Arena *arena);

typedef LIST(Description) Descriptions;
/* Describes the program that --app gives, or the installed ones that its name fits. */
bool examine_apps(Arena *arena, const TaskRequest *request, Descriptions *apps, Error *error);
