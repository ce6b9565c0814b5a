/* Chooses the commands that are timed. An event can take twice as long as a short kernel's whole
 * launch, so only a sample of the short and frequent commands gets one.
 *
 * Commands that probably take equally long form a group, such as the launches of one kernel with
 * sizes and arguments of about the same magnitude. Each group is sampled by itself, at random
 * intervals, so that no pattern in the app's launches can stay in step with the sampling.
 *
 * Only one thread at a time may call these functions. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t key, commands, last_timed_at;
    /* These are moving averages. The second is what a blocking copy takes besides its wait. */
    uint64_t mean_ns, own_call_ns;
    uint64_t ended;      /* So many of its events have been read. */
    uint32_t gap;        /* The next sample is this many commands after the last. */
    uint32_t burst_left; /* So many samples follow at once. */
    /* So many were passed over since the last sample, and were taken to last so long in all. */
    uint32_t passed_over;
    uint64_t assumed_ns;
} Group;

typedef enum {
    PASS_OVER,
    TIME_AS_SAMPLE, /* It stands also for those that were passed over before it. */
    TIME_ALONE,
    TIME_BEFORE_BURST /* It stands only for itself, and the next few commands are samples. */
} Choice;

/* A timed command stands for `others`, which were so far assumed to take `assumed_ns` in all. */
typedef struct {
    uint32_t others;
    uint64_t assumed_ns;
} Sample;

/* These are to be added to the figures of the sample's kernel. The time may be negative. */
typedef struct {
    int64_t ns;
    double variance;
} Correction;

/* Numbers that differ less than fourfold mostly have the same magnitude. It is at least 1. */
uint8_t magnitude_of(uint64_t number);
/* If there are too many groups, it gives one that all further shapes of `name` share. */
Group *group_of(uint32_t name, uint64_t shape);
/* `earlier` counts the commands of the same name so far, in all of its groups. */
Choice sampling_choose(const Group *group, uint64_t earlier, uint64_t now);
/* Call this once the driver has accepted the command. For one that was passed over, the result
 * holds only the time that it is assumed to take. */
Sample sampling_note(Group *group, Choice choice, uint64_t earlier, uint64_t now);
/* `ns` is 0 if the driver gave no time. `ran_within_call` says that the command had ended when its
 * call returned. */
Correction sampling_learn(Group *group, Sample sample, uint64_t ns, bool ran_within_call);
void move_average(uint64_t *average, uint64_t value, uint64_t values_so_far);
