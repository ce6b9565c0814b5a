/* Reads a state file in which the markup of some tasks is broken. */
#pragma once

#include "xml/tree.h"

/* Each broken <file>, <workunit> or <result> keeps only its name and what is wrong with it. NULL
 * if there is other damage, or a broken record has lost its name: nobody knows whom that affects.
 */
const XmlNode *salvage_state(Arena *arena, const char *path, Buffer text);
/* Fails with what is wrong, for such a record. `record` may be NULL. */
bool check_intact(const XmlNode *record, Error *error);
