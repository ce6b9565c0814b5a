/* Asks the drivers what they offer. A driver may crash or hang, so each is loaded in a process of
 * its own. */
#pragma once

#include "driver/driver.h"

/* This is the program for which the drivers are asked. */
typedef struct {
    Words variables;
    /* If these are given, the drivers get the program's libraries, whose start-up code then runs.
     * The second is the program's working directory. */
    const char *program, *directory;
    const Words *base_environment; /* The variables are applied to this, or else to our own. */
} DriverUser;

/* Gives the value that the program has for the variable, or NULL. */
const char *driver_user_variable(const DriverUser *user, const char *name);

/* Asks them all at the same time. */
void ask_drivers(Arena *arena, const DriverUser *user, Drivers *drivers);
/* Finds what would keep them from loading, and runs nothing. */
void examine_drivers(Arena *arena, const DriverUser *user, Drivers *drivers);
/* Gives the path of the library that the program would load, or NULL. */
const char *driver_file(Arena *arena, const DriverUser *user, const Driver *driver);

/* Lists the drivers of `apis`. For OpenCL those are `chosen`, or if that is NULL, the installed
 * ones and the loader. */
Drivers drivers_of_apis(Arena *arena, Words apis, const Drivers *chosen, Words variables);
/* Lists them and asks them. */
Drivers survey_drivers(Arena *arena, Words apis, const Drivers *chosen, const DriverUser *user);

typedef struct {
    const char *api;
    const DriverPlatform *platform;
    const DriverDevice *device;
    long platform_number; /* It is the app's too, if the loader answered or one driver was asked. */
} Offer;

typedef LIST(Offer) Offers;

/* Gives the devices that an app would see. The loader's answer counts if there is one, since it
 * has the app's order. */
Offers offered_devices(Arena *arena, Drivers drivers);
/* Gives BOINC's names for the GPUs on which one of `apis` works here. */
Words offered_gpu_types(Arena *arena, Words apis, Drivers drivers);
/* Gives BOINC's name for the only vendor of an API, or NULL. */
const char *vendor_of_api(const char *api);
/* Gives the device files of GPUs that we may not use. */
Words forbidden_device_files(Arena *arena);

#define DEVICE_FILE_REMEDY "sudo usermod -aG render,video $USER, and log in again"
