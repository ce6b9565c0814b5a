#pragma once

/* Gives the bytes that can be had without swapping, within the limits of our control group. */
double available_memory(void);
