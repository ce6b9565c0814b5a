/* The sandbox of one run. All that the run starts shares it, so a private /tmp lasts over restarts
 * of the app. It has no mount that the host can see, and ends with the last process in it. */
#pragma once

#include "service/call_filters.h"
#include "service/namespaces.h"
#include "service/path_rules.h"

#include <sys/types.h>

typedef struct Sandbox {
    Service service;
    Words environment; /* It may hold secrets. See service/environment.h. */
    CallFilters filters;
    Namespaces namespaces;
    pid_t keeper; /* This process holds the descriptors that we share with the app, or it is 0. */
} Sandbox;

/* Reads the unit, and starts nothing. The sandbox is closed with the arena at the latest. */
bool sandbox_plan(Arena *arena, const ServiceRequest *request, const char *data_directory,
                  Sandbox **sandbox, Error *error);
/* A process in the sandbox may not open a descriptor of ours through /proc. So those that
 * `variables` name are kept in the sandbox, and `sandbox_translate` changes their paths in place.
 */
bool sandbox_open(Arena *arena, Sandbox *sandbox, RunPaths paths, Words variables, Error *error);
void sandbox_translate(Arena *arena, const Sandbox *sandbox, Words words);
/* `sandbox` may be NULL. */
void sandbox_close(Sandbox *sandbox);

/* These are for a new process. The second must come just before its exec, since the filters may
 * forbid anything else. On failure errno is set. */
bool sandbox_enter(const Sandbox *sandbox, const char *directory);
bool sandbox_filter_calls(const Sandbox *sandbox);
