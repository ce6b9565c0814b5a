#pragma once

#include "task/task.h"
#include "xml/tree.h"

/* Applies a volunteer's app_config.xml, which may be NULL. Its values replace; none is appended. */
bool app_config_apply(Arena *arena, const XmlNode *config, AppVersion *version, Error *error);
