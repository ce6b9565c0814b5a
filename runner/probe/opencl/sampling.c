#include "probe/opencl/sampling.h"

#include <stddef.h>

/* An event costs about 10 microseconds on NVIDIA's driver. These figures keep that near a hundredth
 * of the time. */
enum {
    FIRST_OF_PROCESS = 2000, /* So many commands are timed before any is passed over. */
    FIRST_OF_GROUP = 8,
    FEWEST_SAMPLES = 64, /* The interval grows by one for so many commands of a name. */
    LONG_NS = 250000,    /* A command that takes this long is always timed. */
    RARE_NS = 100000000, /* So is one whose group has had no event for this long. */
    SAMPLE_NS = 1500000, /* Otherwise one is timed for about this much of the device's time. */
    LONGEST_INTERVAL = 256,
    MOST_SHAPES = 1024,
    GROUP_PLACES = 8192 /* This leaves room for the shapes and for one more group for each name. */
};

/* An idle NVIDIA GPU starts its timer before the driver has sent the kernel, so any delay in the
 * launch call is in the kernel's time. The first event after a pause is slow, and reads about 4 %
 * too long. So where one group is launched back to back, its samples come in bursts, after a launch
 * that is no sample. A far longer delay must not be multiplied either. */
enum { BACK_TO_BACK = 16, SAMPLES_OF_BURST = 3, DELAYED_TIMES_MEAN = 10 };

static const Group *latest_group;
static uint64_t latest_repeats;
static Group groups[GROUP_PLACES];
static uint64_t group_count, commands_of_process;

uint8_t magnitude_of(uint64_t number)
{
    return (uint8_t)(number ? 2 + (63 - __builtin_clzll(number)) / 2 : 1);
}

static Group *place_of(uint64_t key)
{
    size_t place = (key >> 32) % GROUP_PLACES;
    while (groups[place].key && groups[place].key != key)
        place = (place + 1) % GROUP_PLACES;
    return &groups[place];
}

static uint64_t key_of(uint32_t name, uint64_t shape)
{
    return (shape * 0x100000001b3 + name) * 0x9e3779b97f4a7c15 | 1;
}

Group *group_of(uint32_t name, uint64_t shape)
{
    uint64_t key = key_of(name, shape);
    Group *group = place_of(key);
    if (!group->key && group_count >= MOST_SHAPES)
        group = place_of(key = key_of(name, 0));
    group_count += !group->key;
    group->key = key;
    return group;
}

static uint64_t interval_of(const Group *group, uint64_t earlier)
{
    if (commands_of_process < FIRST_OF_PROCESS || group->commands < FIRST_OF_GROUP ||
        !group->ended || group->mean_ns >= LONG_NS)
        return 1;
    uint64_t interval = SAMPLE_NS / (group->mean_ns + 1), most = earlier / FEWEST_SAMPLES;
    most = most < LONGEST_INTERVAL ? most : LONGEST_INTERVAL;
    return interval < most ? interval : most ? most : 1;
}

Choice sampling_choose(const Group *group, uint64_t earlier, uint64_t now)
{
    if (interval_of(group, earlier) == 1 || now > group->last_timed_at + RARE_NS)
        return TIME_ALONE;
    if (group->burst_left)
        return TIME_AS_SAMPLE;
    if (group->passed_over + 1 < group->gap)
        return PASS_OVER;
    return group == latest_group && latest_repeats >= BACK_TO_BACK ? TIME_BEFORE_BURST
                                                                   : TIME_AS_SAMPLE;
}

static uint32_t random_gap(uint64_t interval)
{
    static uint64_t state = 1;
    state = state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(1 + (state >> 33) % (2 * interval - 1));
}

/* The samples of a burst share the commands that were passed over before it. The gap after it is
 * longer, so that it costs no more than single samples would. */
static Sample take_sample(Group *group, uint64_t earlier)
{
    uint32_t shares = group->burst_left ? group->burst_left : 1;
    Sample sample = {group->passed_over / shares, group->assumed_ns / shares};
    group->passed_over -= sample.others;
    group->assumed_ns -= sample.assumed_ns;
    group->gap =
        random_gap(interval_of(group, earlier) * (group->burst_left ? SAMPLES_OF_BURST + 1 : 1));
    group->burst_left = shares - 1;
    return sample;
}

Sample sampling_note(Group *group, Choice choice, uint64_t earlier, uint64_t now)
{
    commands_of_process++;
    group->commands++;
    latest_repeats = group == latest_group ? latest_repeats + 1 : 0;
    latest_group = group;
    if (choice == PASS_OVER) {
        group->passed_over++;
        group->assumed_ns += group->mean_ns;
        return (Sample){.assumed_ns = group->mean_ns};
    }
    group->last_timed_at = now;
    if (choice == TIME_BEFORE_BURST)
        group->burst_left = SAMPLES_OF_BURST;
    return choice == TIME_AS_SAMPLE ? take_sample(group, earlier) : (Sample){0};
}

void move_average(uint64_t *average, uint64_t value, uint64_t values_so_far)
{
    enum { MEMORY = 16 };
    uint64_t weight = values_so_far < MEMORY ? values_so_far : MEMORY;
    *average = (*average * weight + value) / (weight + 1);
}

Correction sampling_learn(Group *group, Sample sample, uint64_t ns, bool ran_within_call)
{
    if (ran_within_call && sample.others && ns > DELAYED_TIMES_MEAN * group->mean_ns)
        return (Correction){0};
    double deviation = (double)ns - (double)group->mean_ns;
    move_average(&group->mean_ns, ns, group->ended++);
    if (!ns)
        return (Correction){0};
    return (Correction){(int64_t)(sample.others * ns) - (int64_t)sample.assumed_ns,
                        deviation * deviation * sample.others * (sample.others + 1.0)};
}
