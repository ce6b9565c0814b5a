/* This is the OpenCL probe. A call passes through up to six tables of functions on its way to the
 * driver. In that order they time the call, record it, force another behaviour, follow the work
 * that it enqueues, sleep through its wait, and show a processor as a GPU. */
#pragma once

#include "probe/opencl/functions.h"
#include "probe/recorder.h"

/* The probe calls these functions to reach the driver. With --cpu-as-gpu they include the last
 * table's. */
extern cl_icd_dispatch driver;

/* calls.c puts the probe in front of the functions in `table`, some of which may be NULL. */
void probe_install(cl_icd_dispatch *table);
extern bool probe_is_installed;

/* Each of these replaces some functions in `table`. */
void install_cpu_as_gpu(cl_icd_dispatch *table);
void install_sleeping(cl_icd_dispatch *table);
void install_contexts(cl_icd_dispatch *table);
void install_programs(cl_icd_dispatch *table);
void install_kernels(cl_icd_dispatch *table);
void install_commands(cl_icd_dispatch *table);
void install_forcing(cl_icd_dispatch *table);
/* `real` has the loader's own functions. It returns false if no recording is wanted. */
bool install_recording(cl_icd_dispatch *table, const cl_icd_dispatch *real);

#define REPLACE(table, name, function) ((table)->name = (table)->name ? function : NULL)

/* programs.c notes that the app relied on a program, which matters if its build had failed. */
void note_program_needed(cl_program program);

/* errors.c */
typedef struct {
    char text[96];
} StatusText;

StatusText status_text(cl_int status);
/* Records the outcome of any call, except a failure that `record_described` is called for. */
void record_status(Call call, const char *function, cl_int status);
/* Fills in the function and the error of `call`, and returns what `record_failure` does. */
FailureRecord *record_described(const char *function, cl_int status, FailedCall call);
