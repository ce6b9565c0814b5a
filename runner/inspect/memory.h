#pragma once

/* Gives the bytes that can be had without swapping, within the limits of our control group. */
double available_memory(void);
/* Gives the number of processors that we may run on. */
long available_processors(void);
