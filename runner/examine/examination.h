/* This is what the experiments on one call share. Only the files behind examine.h use it. */
#pragma once

#include "examine/decision.h"
#include "examine/oclgrind_log.h"
#include "values/source_traits.h"

typedef struct {
    Inquiry *inquiry;
    Arena *arena; /* It ends with the examination, so a conclusion must not point into it. */
    const Excerpt *excerpt;
    const char *number; /* This reads like "launch 4,211". */
    const char *call;   /* This adds the kernel's name. */
    const char *source, *options;
    unsigned traits;
    Words facts; /* These sentences go into the summary, after its first line. */
} Examination;

Examination examination_of(Arena *arena, Inquiry *inquiry, const Excerpt *excerpt);
/* Adds an experiment's outcome. The text goes on from "For launch 4,211, ". */
PRINTF_LIKE(3)
void tell_outcome(const Examination *exam, const char *name, const char *format, ...);
PRINTF_LIKE(2) void add_fact(Examination *exam, const char *format, ...);
/* Gives words such as "argument 0 (uint* out)". */
const char *buffer_label(const Examination *exam, size_t buffer);
const char *buffer_type_name(const Examination *exam, size_t buffer);
/* Gives the drivers besides the suspect, with the reference first. */
typedef LIST(const PlayerDriver *) PlayerDrivers;
PlayerDrivers drivers_besides_suspect(const Examination *exam);
static inline bool is_simulator(const PlayerDriver *driver)
{
    return driver->launcher.count;
}

/* Where the options give no time limit, the inquiry's is used. */
ExcerptRun run_on(const Examination *exam, const Excerpt *excerpt, const PlayerDriver *driver,
                  PlayerOptions options, unsigned rounds);
static inline bool got_through(const ExcerptRun *run)
{
    return run->stop.ending == PLAY_OK && run->rounds.count;
}
/* As a float or as an integer, this is far from 0 and no NaN. */
enum { ODD_FILL = 0x5a };
PlayerOptions with_guard_zones(const Examination *exam, unsigned char fill);
/* Gives words such as "writes 4 bytes past the end of argument 0 (uint* out)". */
const char *stray_write_text(const Examination *exam, const PlayStop *stop);

/* `first` follows the call's name in the first line. */
Conclusion conclude(const Examination *exam, Decision decision, const char *first);
