/* A driver is a library that gives an app its GPUs: NVIDIA's for CUDA, or any of OpenCL's. An
 * OpenCL app links a loader, which reads the names of the drivers from .icd files and loads them
 * all. */
#pragma once

#include "inspect/gpu_apis.h"
#include "inspect/libraries.h"

#define OPENCL_LOADER "libOpenCL.so.1"

/* A text that the driver does not give is "". */
typedef struct {
    const char *name, *pci, *uuid, *driver_version;
    const char *type;    /* This is BOINC's name for the vendor. */
    long number;         /* Each platform counts its GPUs and its processors separately, from 0. */
    long position;       /* This counts a platform's devices of all kinds together. */
    unsigned capability; /* This is CUDA's compute capability, such as 90, or else 0. */
    bool is_gpu;
} DriverDevice;

typedef struct {
    const char *name, *version;
    LIST(DriverDevice) devices;
} DriverPlatform;

typedef enum {
    DRIVER_UNKNOWN, /* It was not asked, or could not be. */
    DRIVER_WORKS,   /* It may still have no device. */
    DRIVER_ABSENT,  /* Only CUDA's driver and the loader can be this, since no file names them. */
    DRIVER_DOES_NOT_LOAD,
    DRIVER_REFUSES,
    DRIVER_CRASHES,
    DRIVER_HANGS
} DriverState;

typedef struct {
    const char *api;
    bool is_loader;
    const char *icd;     /* This file names it, or it is NULL. */
    const char *library; /* It is loaded by this name or path, which is "" if the file has none. */
    const char *path;    /* The library was found here, or it is NULL. */
    DriverState state;
    /* Both are NULL unless it is broken. The problem reads like "crashes with SIGSEGV". */
    const char *problem, *remedy;
    LIST(DriverPlatform) platforms;
} Driver;

typedef LIST(Driver) Drivers;

/* Gives its first platform's name, or else that of its file. */
const char *driver_name(const Driver *driver);
/* Gives words such as "the OpenCL driver libacme.so". */
const char *driver_title(Arena *arena, const Driver *driver);
/* Gives a sentence without its full stop, which names the driver and its problem. */
const char *driver_problem_text(Arena *arena, const Driver *driver);
/* Says how to give a device to a driver that works but has none, or gives NULL. */
const char *driver_device_hint(const Driver *driver);

/* Fills in the driver from what driver-query wrote. */
void driver_read_answer(Arena *arena, const char *answer, bool timed_out, Driver *driver);
/* Finds the driver's file, and what would keep it from loading into the program. It runs nothing.
 */
void driver_examine_files(Arena *arena, const LibrarySearch *search, Driver *driver);
/* Explains a problem by the program's own libraries, where those take the place of the driver's. */
void driver_blame_hidden_library(Arena *arena, const LibrarySearch *search, Driver *driver);
