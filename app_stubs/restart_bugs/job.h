/* A job is one task of restart-bugs: a chain of steps, each of which depends on the one before. */
#pragma once

#include "../boinc_from_c.h"

#include <pthread.h>
#include <stdint.h>

enum { STEPS_PER_SECOND = 10, PATH_BYTES = 512 };

/* This is what a checkpoint holds. */
typedef struct {
    uint64_t step, value;
    uint64_t output_bytes; /* So much of the output belongs to the steps that are done. */
    uint64_t checksum;
} State;

typedef struct {
    State state;
    uint64_t steps;
    char output[PATH_BYTES];
} Job;

/* A function that is left out does what the case `rename` does, which for most is nothing. */
typedef struct {
    const char *name;
    void (*restore)(Job *job);
    void (*save)(Job *job);
    void (*start)(Job *job); /* It is called after `restore`. */
    void (*work)(Job *job);  /* It takes one step's time, and returns before the step counts. */
    void (*after_step)(Job *job);
    void (*before_result)(Job *job);
    /* With this, the API only passes the client's requests on, and the app must act on them. */
    void (*obey)(Job *job, const BoincStatus *status);
} Case;

/* Each list ends with a row that has no name. */
extern const Case sound_cases[], file_bugs[], control_bugs[];

/* This ends the task with an error, and names the cause in errno, unless `is_fine`. */
void require(bool is_fine, const char *what);
uint64_t mixed(uint64_t number);
void sleep_one_step(void);
/* The new thread leaves the API's timer signal to the main thread. */
pthread_t start_thread(void *(*run)(void *), void *argument);
void block_timer_signal(bool is_blocked);
/* This waits out a suspension, and exits if the client asks for that or is gone. */
void obey_all(Job *job, const BoincStatus *status);

int open_file(const char *path, int flags);
void write_bytes(int file, const void *bytes, size_t size);
void write_file(const char *path, int flags, const void *bytes, size_t size);
/* It writes PATH.tmp, and renames that. */
void replace_file(const char *path, const void *bytes, size_t size);
/* Gives false if the file is absent or too short. */
bool read_file(const char *path, void *bytes, size_t size);

State sealed(State state);
bool is_intact(State state);
/* This takes the state in `path` if it is intact and newer than the job's. */
void restore_from(Job *job, const char *path);
void restore_state(Job *job);
void save_state(Job *job);

/* Gives the length of the output line for the last step. */
size_t format_line(const Job *job, char line[64]);
void append_line(Job *job);
void cut_output_back(Job *job);
void append_result(Job *job);
