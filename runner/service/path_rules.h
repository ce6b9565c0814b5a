/* Lists what a unit says of each path, with systemd's own additions to it. */
#pragma once

#include "service/settings.h"

/* Of several rules for one path, the kind that comes first here wins, as in systemd. */
typedef enum {
    RULE_OURS, /* The run needs this folder, whatever the unit says. */
    RULE_HIDDEN,
    RULE_BOUND,
    RULE_PRIVATE_TMP,
    RULE_PRIVATE_DEVICES,
    RULE_READ_ONLY,
    RULE_WRITABLE,
    RULE_EMPTY,
    RULE_AS_ON_HOST
} RuleKind;

typedef struct {
    const char *path; /* Its links are resolved. */
    RuleKind kind;
    ServiceLine *line;  /* It is NULL for a rule that no line asks for. */
    const char *source; /* This path of the host is seen there. It is NULL for a new folder. */
    bool is_read_only;
    bool is_required; /* systemd would not start the service without this path. */
} PathRule;

typedef LIST(PathRule) PathRules;

/* All of these are absolute. */
typedef struct {
    Words writable; /* The run writes in these. */
    Words visible;  /* It reads these, which become read-only if the unit would hide them. */
    Words clients;  /* These belong to a real client, and are never writable. */
} RunPaths;

/* Gives one rule for each path, with a folder before what is in it. The first is for "/". */
PathRules path_rules(Arena *arena, const Service *service, const RunPaths *run);
/* Gives the rule that decides what a service may do with `path`, whose links must be resolved. */
const PathRule *path_rule_for(PathRules rules, const char *path);
