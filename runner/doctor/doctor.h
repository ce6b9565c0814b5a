/* What this host offers for replaying and profiling, and what stands in the way. */
#pragma once

#include "gpu/inventory.h"
#include "inspect/description.h"
#include "task/request.h"

typedef struct {
    const char *name;
    const char *path, *version; /* NULL if it is not installed, or does not say */
} FoundTool;

typedef struct {
    const char *name, *value;
    const char *problem, *remedy; /* both NULL if all is well */
} HostCheck;

typedef LIST(HostCheck) HostChecks;

typedef struct {
    Inventory inventory;
    LIST(FoundTool) tools;
    HostChecks data_directories, settings, parts;
} HostReport;

/* `data_dir` may be NULL. */
HostReport examine_host(Arena *arena, const char *data_dir);
/* settings.c */
HostChecks kernel_settings(Arena *arena);

typedef LIST(Description) Descriptions;
/* The program that `--app` gives, or the installed ones that its name fits. */
bool examine_apps(Arena *arena, const TaskRequest *request, Descriptions *apps, Error *error);
