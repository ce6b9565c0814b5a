/* init_data.xml, which the client rewrites before each start. */
#pragma once

#include "slot/slot.h"

typedef struct {
    pid_t client_pid;              /* 0 if no process plays the client */
    int shm_key;                   /* -1 for the mapped file */
    double cpu_time, elapsed_time; /* at the last checkpoint */
} Start;

bool init_data_write(const Slot *slot, const Start *start, Error *error);
