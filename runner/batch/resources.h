/* Whether the host has room for one more task beside those that run. */
#pragma once

#include "batch/worker.h"

typedef struct {
    Child child;
    Job *job;
    const char *run;
    enum { SEAT_LOADING, SEAT_WAITING, SEAT_RUNNING, SEAT_SLEEPING } state;
    Needs needs;
    Grant grant;
    bool holds_gpu;
} Seat;

typedef LIST(Seat) Seats;

typedef struct {
    long processors;
    Devices devices;
    size_t most_sleepers;
    double memory_bytes; /* that were free at the start */
    double largest_app;  /* in bytes, of those that have finished */
} Host;

Host host_for(Arena *arena, const BatchPlan *plan);
long idle_processors(const Host *host, Seats seats);
size_t seats_in_state(Seats seats, unsigned state);
/* Fills in the seat's grant if it fits. One that needs more than there is runs alone. */
bool try_to_seat(const Host *host, Seats seats, Seat *seat);
