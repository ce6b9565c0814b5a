/* Runs the app under --opencl-force or --cuda-force, and tells an effect from chance. */
#pragma once

#include "host_side/host_api.h"
#include "host_side/host_calls.h"
#include "inquiry/live.h"

/* This is one way to run the app. */
typedef struct {
    const PlayerDriver *driver;
    Forcing forcing;
} Setup;

typedef struct {
    const char *name;
    LiveRun run;
} KeptRun;

/* Once a run could not be made, `has_failed` is set and no comparison holds any more. */
typedef struct {
    LiveApp *app;
    Inquiry *inquiry;
    Arena *arena;
    const HostApi *api;
    Hazards hazards;
    bool has_symptom;     /* The app failed on the suspect, or ended otherwise on the reference. */
    bool may_race;        /* Something suggests that the plain runs depend on timing. */
    bool ignores_results; /* Any two runs that pass count as alike. */
    LIST(KeptRun) runs;
    bool has_failed;
    Error *error;
} HostSearch;

Setup plain_on(const PlayerDriver *driver);
/* The probe adds events to some commands, which may hide a driver's fault all by itself. This loads
 * it and forces nothing. */
Setup probed_on(const PlayerDriver *driver);
Setup serial_on(const PlayerDriver *driver);
Setup with_calls(Setup setup, ForceKind kind, CallRange calls);
Setup with(Setup setup, ForceKind kind);
Setup with_fill(Setup setup, uint8_t byte);
/* Gives words such as "--opencl-force late --opencl-force serial". */
const char *forcing_text(const HostSearch *search, Setup setup);

/* Rounds count from 1. A run is made only once, however often it is asked for. */
LiveRun run_of(HostSearch *search, Setup setup, unsigned round);
bool passes(HostSearch *search, Setup setup);
/* Two runs end alike if both pass with results that agree, or both fail for one cause. This is
 * UNKNOWN if one of them says nothing about the app. */
Answer runs_end_alike(HostSearch *search, LiveRun a, LiveRun b);
/* These compare first rounds. */
bool ends_alike(HostSearch *search, Setup a, Setup b);
bool ends_otherwise(HostSearch *search, Setup a, Setup b);
/* Reports how the first round of `setup` ends beside that of `usual`, and gives `ends_otherwise`.
 */
bool try_setup(HostSearch *search, const char *name, Setup setup, Setup usual);
/* Repeats both until it is clear whether `steady` always ends alike while `other` does not. It
 * reports that, and adds the evidence to `summary` if it is so. */
bool confirm_effect(HostSearch *search, Setup steady, Setup other, Words *summary);
/* This asks for fewer rounds, and is for an effect that the recording has foretold. */
bool confirm_expected_effect(HostSearch *search, Setup steady, Setup other, Words *summary);
/* This allows no exception in so many rounds. */
bool always_differs(HostSearch *search, Setup steady, Setup other, unsigned rounds, Words *summary);
/* Gives what the first round's report says of a kind, or NULL. The caller frees it. */
json_t *forced_report(HostSearch *search, Setup setup, ForceKind kind);

typedef LIST(const PlayerDriver *) DriverList;
/* Gives the drivers on which the app's own run may have gone wrong. */
DriverList drivers_in_question(const HostSearch *search);
/* Gives the reference and a few other drivers, on which the app can be tested. */
DriverList witnesses(const HostSearch *search);
/* Says whether the cure removes the symptom, given that it changes the run on `cure.driver`. */
bool removes_symptom(HostSearch *search, Setup cure);

/* Each of these gives FAULT_NONE if it finds nothing. They are in host_timing.c and
 * host_buffers.c. */
Conclusion examine_timing(HostSearch *search);
Conclusion examine_private_buffers(HostSearch *search);
Conclusion examine_new_buffers(HostSearch *search);
/* This is in stream_timing.c, and is the whole search for CUDA. */
Conclusion examine_streams(HostSearch *search);
/* Finds the latest call from which on waits still cure the run, or gives 0 if that takes too long.
 * It is in host_timing.c. */
uint64_t first_call_in_need(HostSearch *search, Setup wrong, ForceKind kind);
/* This is in host_early_waits.c, and serves `examine_timing`. */
Conclusion examine_early_waits(HostSearch *search);
/* Adds a line that names the app's function which makes this call, if that can be found out. */
void name_caller(HostSearch *search, Setup setup, ForceKind kind, uint64_t call, Words *summary);
/* Does the same for the first call that the setup changes. */
void add_callers(HostSearch *search, Setup setup, ForceKind kind, Words *summary);

/* This byte makes a large number of any type. */
enum { UPSETTING_FILL = 0x5a };
