/* Works out what a unit's lines ask for, and which of them a sandbox of ours can imitate. */
#pragma once

#include "service/unit.h"

#include <sys/resource.h>

typedef enum {
    LINE_IMITATED,
    LINE_IRRELEVANT, /* It changes nothing for an app. */
    LINE_REPLACED,   /* A later line has replaced or reset it. */
    LINE_INVALID,    /* systemd ignores it, and so do we. */
    LINE_OMITTED,    /* The user, or a bisect, has left it out. */
    LINE_NOT_IMITATED
} LineTreatment;

typedef struct {
    UnitLine text;
    const struct UnitDirective *directive; /* It is NULL for a name that we do not know. */
    LineTreatment treatment;
    const char *reason; /* It says why the line, or a part of it, is not imitated or is invalid. */
} ServiceLine;

/* This is one word of a list, with its quotes removed and its specifiers expanded. */
typedef struct {
    const char *text;
    ServiceLine *line;
} ListItem;
typedef LIST(ListItem) ListItems;

/* A setting of which the last line counts. `line` is NULL if the unit does not set it. */
typedef struct {
    long value;       /* A boolean is 0 or 1. Other words count on from there, as in the enums. */
    const char *text; /* This is the value as a word. */
    ServiceLine *line;
} UnitSetting;

typedef struct {
    struct rlimit value;
    ServiceLine *line;
} LimitSetting;

enum { PROTECT_SYSTEM_FULL = 2, PROTECT_SYSTEM_STRICT };
enum { PROTECT_HOME_READ_ONLY = 2, PROTECT_HOME_TMPFS };
enum { DEVICE_POLICY_AUTO, DEVICE_POLICY_CLOSED, DEVICE_POLICY_STRICT };

typedef struct {
    Unit unit;
    LIST(ServiceLine) lines;

    UnitSetting user, group, dynamic_user, working_directory;
    ListItems supplementary_groups, state_directories;

    UnitSetting protect_system, protect_home, private_tmp, private_devices, private_network,
        private_ipc;
    UnitSetting protect_control_groups, protect_tunables, protect_modules, protect_logs;
    ListItems read_write, read_only, inaccessible, temporary, binds;
    UnitSetting device_policy;
    ListItems allowed_devices; /* Each is a whole value, such as "char-drm rw". */

    UnitSetting no_new_privileges, deny_write_execute, restrict_realtime, restrict_namespaces;
    ListItems address_families, system_calls; /* Each is a whole value, with its "~". */
    UnitSetting system_call_error;

    UnitSetting nice, io_class, io_priority, cpu_policy, umask;
    LimitSetting limits[RLIM_NLIMITS];

    ListItems environment, environment_files, unset_environment;
} Service;

typedef struct {
    const char *unit; /* This is a file or a name. It is NULL for a run without a service. */
    Words added;      /* These lines follow the unit's own, as those of a last drop-in would. */
    Words omitted;    /* Each is a directive's name, or a line's as `line_name` gives it. */
} ServiceRequest;

/* The cause of the error is CAUSE_MISSING_INPUT if there is no such unit. */
bool service_read(Arena *arena, const ServiceRequest *request, Service *service, Error *error);
/* Is the part of that which gives meaning to the lines of `service->unit`. */
bool service_interpret(Arena *arena, Words omitted, Service *service, Error *error);

/* Gives the line as KEY=VALUE, less any value that may be a secret. */
const char *line_text(Arena *arena, const ServiceLine *line);
/* Gives a short name for it, such as "override.conf:3". */
const char *line_name(Arena *arena, const ServiceLine *line);
/* `line` may be NULL. */
void line_not_imitated(ServiceLine *line, const char *reason);
