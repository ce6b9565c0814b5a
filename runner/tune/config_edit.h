/* Changes values in the text of an app_config.xml, and leaves all else as the user wrote it. */
#pragma once

#include "base/text.h"

/* This names the <app> of an app, or its <app_version> if `plan_class` is not NULL. */
typedef struct {
    const char *app_name, *plan_class;
} ConfigEntry;

/* `path` is a child such as "cmdline", or a grandchild such as "gpu_versions/gpu_usage". Whatever
 * is missing of it is added. It gives NULL if the text has no <app_config> that ends. */
const char *config_with_value(Arena *arena, const char *text, ConfigEntry entry, const char *path,
                              const char *value);
