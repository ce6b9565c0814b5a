#pragma once

#include "task/task.h"
#include "xml/tree.h"

#define APP_CONFIG_FILE "app_config.xml"

enum { LONGEST_CMDLINE = 255 };

/* Applies a volunteer's app_config.xml, which may be NULL. Its values replace the version's, so its
 * command line is not appended to the server's. */
bool app_config_apply(Arena *arena, const XmlNode *config, AppVersion *version, Error *error);
