/* Loads one GPU driver and asks it for its devices. This is the whole of the program driver-query,
 * so it uses nothing but the C library. */
#pragma once

#define QUERY_PROGRAM "driver-query"

/* These are the kinds of library that can be asked. */
#define QUERY_CUDA "cuda"
#define QUERY_OPENCL_DRIVER "opencl-driver"
#define QUERY_OPENCL_LOADER "opencl-loader"

/* `words` holds the kind, the library, and any of the app's libraries that are to be loaded before
 * it. NULL ends them. The answer goes to standard output as lines, whose fields are separated by
 * tabs:
 *
 *   loading                     All that goes wrong from here on is the driver's doing.
 *   unloadable REASON
 *   loaded PATH
 *   no-driver                   The library lacks the functions that every driver has.
 *   refused CODE NAME           The driver's first call failed.
 *   platform NAME VERSION       CUDA counts as one platform.
 *   device KIND NUMBER NAME VENDOR_ID VENDOR PCI DRIVER_VERSION CAPABILITY UUID POSITION
 *                               KIND is "gpu" or "cpu". Only CUDA gives a capability, and only
 *                               OpenCL a position among the platform's devices of all kinds.
 *   done
 *   ended WAIT_STATUS LAST_LINE This follows a crash too, with the last line that was printed.
 *
 * Returns an exit status. */
int driver_query(const char *const *words);
