/* This folder records the app's OpenCL calls as the entries of probe/entry.h. */
#pragma once

#include "probe/opencl/probe.h"
#include "probe/session.h"

/* The app's calls go on to `onward`. The probe's own go to `direct`, so that they are not traced,
 * and see the real device. */
extern cl_icd_dispatch onward, direct;

/* An event's callback may run on the one thread that the driver has, so it must not wait. */
void set_in_callback(bool is_inside);
bool is_in_callback(void);

/* Most wrappers need the status even where the app does not ask for it. */
#define NEEDS_STATUS(status)                                                                       \
    cl_int own_status = CL_SUCCESS;                                                                \
    status = status ? status : &own_status

/* Nearly every enqueueing function ends with these parameters. */
#define EVENTS cl_uint count, Events earlier, cl_event *event

/* Each of these replaces some functions in `table`. */
void record_references(cl_icd_dispatch *table);
void record_contexts(cl_icd_dispatch *table);
void record_programs(cl_icd_dispatch *table);
void record_builds(cl_icd_dispatch *table);
void record_kernels(cl_icd_dispatch *table);
void record_buffers(cl_icd_dispatch *table);
void record_launches(cl_icd_dispatch *table);
void record_transfers(cl_icd_dispatch *table);
void record_rectangles(cl_icd_dispatch *table);
void record_waits(cl_icd_dispatch *table);
void record_unsupported(cl_icd_dispatch *table);
