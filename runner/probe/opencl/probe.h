/* This is the OpenCL probe. A call passes through up to three tables of functions on its way to the
 * driver. The first times the call, the second follows the work that it enqueues, and the third
 * shows a processor as a GPU. */
#pragma once

#include "probe/opencl/functions.h"
#include "probe/recorder.h"

/* The probe calls these functions to reach the driver. With --cpu-as-gpu they include the third
 * table's. */
extern cl_icd_dispatch driver;

/* calls.c puts the probe in front of the functions in `table`, some of which may be NULL. */
void probe_install(cl_icd_dispatch *table);

/* Each of these replaces some functions in `table`. */
void install_cpu_as_gpu(cl_icd_dispatch *table);
void install_contexts(cl_icd_dispatch *table);
void install_commands(cl_icd_dispatch *table);

#define REPLACE(table, name, function) ((table)->name = (table)->name ? function : NULL)

/* errors.c */
void record_status(const char *where, cl_int status);
