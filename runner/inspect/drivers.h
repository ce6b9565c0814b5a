/* Asks the CUDA and OpenCL drivers which devices they offer. */
#pragma once

#include "inspect/driver_process.h"

/* Pass one of these to `driver_process_start`. It sends a message for each device, with these
 * members:
 *
 *   name, pci  identify the device. Each is "" if the driver does not give it.
 *   type       is BOINC's name for the vendor.
 *   number     counts from 0. OpenCL counts each platform's GPUs and processors separately.
 *   is_gpu     is false for a processor.
 *   platform   is the name of the OpenCL platform. CUDA's devices lack it. */
DriverQuery query_cuda_devices, query_opencl_devices;
