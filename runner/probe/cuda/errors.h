/* Names and describes the errors of CUDA's driver and runtime. */
#pragma once

#include "probe/cuda/cupti.h"
#include "probe/recorder.h"

/* This is "not ready" for a runtime before CUDA 10.1. A later one never answers a query with it. */
enum { OLD_STATUS_NOT_READY = 34 };

/* `kernel` is 0 unless the call is a launch. */
void report_error(const ThreadTimes *thread, Call function, const CuptiCall *call,
                  CounterId kernel);
