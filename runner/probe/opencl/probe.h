/* The OpenCL probe. A call passes through up to three tables on its way to the driver: one that
 * times it, one that follows the work it enqueues, and one that lets a processor pass for a GPU. */
#pragma once

#include "probe/opencl/functions.h"
#include "probe/recorder.h"

/* The functions that come after the probe's own, with the disguise if there is one. */
extern cl_icd_dispatch driver;

/* calls.c: puts the probe in front of the functions in `table`, of which some may be NULL. */
void probe_install(cl_icd_dispatch *table);

/* Each of these replaces some functions in `table`. */
void install_disguise(cl_icd_dispatch *table);
void install_contexts(cl_icd_dispatch *table);
void install_commands(cl_icd_dispatch *table);

#define REPLACE(table, name, function) ((table)->name = (table)->name ? function : NULL)

/* errors.c */
void record_status(const char *where, cl_int status);
