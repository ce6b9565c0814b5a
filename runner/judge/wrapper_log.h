/* Reads what BOINC's wrapper has logged about its children in this run. */
#pragma once

#include "slot/slot.h"
#include "task/job.h"

/* A text is NULL if the log does not have it. */
typedef struct {
    bool has_banner;
    long release; /* It is a number such as 26016, or 0. */
    /* These describe the child that was started last. */
    const char *program; /* This is its path as seen from the slot. */
    const char *name;    /* The wrapper calls it so when it ends. */
    off_t began_at;      /* What it wrote to stderr.txt begins here. */
    bool has_failed;
    unsigned long status; /* This is the number that the wrapper logs for a child that failed. */
    Words timed_out;      /* These children were killed at their time limit. */
    Words last_lines;     /* These came after the last start, without their times. */
} WrapperLog;

WrapperLog wrapper_log_read(Arena *arena, const Slot *slot);
/* Gives the number of children that have succeeded, by the wrapper's checkpoint. */
long finished_children(const Slot *slot);
/* Gives the job's description of the child that was started last, or NULL. */
const JobChild *last_child(const Slot *slot, const WrapperLog *log);
