/* Runs one call in Oclgrind, within a time limit, and weighs what it reports. */
#pragma once

#include "examine/examination.h"
#include "examine/variants.h"

#define SIMULATOR_NAME "Oclgrind"

typedef struct {
    Coverage coverage;
    const char *problem; /* This says why nothing was simulated, or is NULL. */
    const char *scope;   /* This reads like " in the first and last of 96 work-groups", or is "". */
    const char *omitted; /* This names a check that could not be made, or is NULL. */
    Excerpt excerpt;     /* This is what was run. */
    bool is_quick;       /* Only its first and last work-groups were. */
    ExcerptRun run;
    OclgrindLog log;
} Simulation;

/* Gives the work-groups that matter, or false if they are not known. The excerpt names the size of
 * its work-groups, and the box should have no more than `most`. */
typedef bool GroupFinder(void *context, const Excerpt *excerpt, uint64_t most, GroupBox *box);

/* A launch that is too long is simulated in the groups that `find` gives, which may be NULL, or
 * else in its first and last. */
Simulation simulate(const Examination *exam, GroupFinder *find, void *context);
/* Runs the same again with the work-items of each group in reverse. A real driver may run them in
 * lockstep, which is the same in either order, but Oclgrind runs one after another. */
ExcerptRun simulate_in_reverse(const Examination *exam, const Simulation *simulation);
/* Runs the same again, with these build options in place of the one that turns the optimiser off.
 */
Simulation simulate_built_with(const Examination *exam, const Simulation *simulation,
                               const char *options);
bool has_report(const Simulation *simulation, OclgrindKind kind);
bool has_race(const Simulation *simulation);
/* Makes the call with as little of its work as Oclgrind allows, to see whether it is accepted. */
Simulation simulate_acceptance(const Examination *exam);
/* Gives true if Oclgrind sees the kernel use a buffer in a way that its flags forbid. */
bool breaks_buffer_flags(const Examination *exam);

typedef Bearing ReportWeigher(const void *context, const OclgrindReport *report);
/* Finds the report that bears most, adds the outcome, and adds it to the facts. */
Simulated weigh_simulation(Examination *exam, const Simulation *simulation, ReportWeigher *weigh,
                           const void *context);
FaultKind fault_of_report(const OclgrindReport *report);
/* Gives true for an access that guard zones would have caught. */
bool is_near_buffer(const Examination *exam, const OclgrindReport *report);
