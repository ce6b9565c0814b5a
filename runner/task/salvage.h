/* Reads a state file in which the markup of some tasks is broken. */
#pragma once

#include "xml/tree.h"

/* Parses the file with each broken <file>, <workunit> or <result> reduced to its name and an error
 * message. Returns NULL if there is other damage, or if a broken record has lost its name, because
 * we cannot tell which tasks are affected then. */
const XmlNode *salvage_state(Arena *arena, const char *path, Buffer text);
/* Fails with the stored message if `record` is such a broken record. `record` may be NULL. */
bool check_intact(const XmlNode *record, Error *error);
