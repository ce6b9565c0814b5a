/* These tables map XML elements to the parts of a Task, for state files and task.xml alike. Beside
 * each is the type that it fills. */
#pragma once

#include "task/task.h"
#include "xml/fields.h"

extern const Field client_fields[];     /* Client */
extern const Field project_fields[];    /* Project */
extern const Field version_fields[];    /* AppVersion */
extern const Field usage_fields[];      /* Usage */
extern const Field coproc_fields[];     /* Usage */
extern const Field workunit_fields[];   /* Workunit */
extern const Field result_fields[];     /* Task */
extern const Field file_fields[];       /* TaskFile, from <file> */
extern const Field file_ref_fields[];   /* TaskFile, from <file_ref> */
extern const Field checkpoint_fields[]; /* Checkpoint */
