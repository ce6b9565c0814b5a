/* Tells from an app's own words whether it failed for want of a GPU. */
#pragma once

#include "base/text.h"

typedef enum {
    COMPLAINT_NONE,
    COMPLAINT_UNRELATED,
    COMPLAINT_ABOUT_GPU, /* It names a GPU or its API, and may be about anything there. */
    COMPLAINT_NO_DEVICE
} GpuComplaint;

/* `reason` holds the lines with which the app gave up, joined by " / ". */
GpuComplaint gpu_complaint_in(const char *reason);
