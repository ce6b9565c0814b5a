/* Decides whether the app ran on the chosen OpenCL driver, and whether a driver, or the lack of
 * one, is why it failed. */
#pragma once

#include "judge/assessment.h"

/* Call this after all other checks and events. */
void assess_drivers(Assessment *assessment);
/* This is in driver_failure.c. */
void explain_driver_failure(Assessment *assessment);
