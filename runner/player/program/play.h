/* Goes through a recording and has the back end carry out each entry. Both ways of running the
 * player, steered and by itself, are built on this. */
#pragma once

#include "player/channel.h"

typedef struct BackEndRow BackEndRow;

typedef struct {
    ValueHints hints;
    /* Hints also allow what a kernel may do for all that is known. These two need a sign of it. */
    bool shows_atomics;
    bool rounds_by_chance; /* Its rounding may change between two runs on one device. */
} KernelHabits;

typedef struct Play Play;
struct Play {
    Arena *arena;
    char **arguments; /* The program was started with these. */
    Recording *recording;
    RecordingState *state;
    Cursor *cursor;
    PlayerOptions options;
    /* The recorded queues, wait lists and waits are kept. Otherwise the commands run one after
     * another. */
    bool keeps_order;
    /* These have a bit for each entry whose end a later one depends on, and for each read whose
     * bytes the recording has. Both may be NULL. */
    unsigned char *awaited, *read_back;
    volatile PlayProgress *progress;
    PlayStop stop;
    /* If the last entry failed for the app and again here, this says how. Otherwise it is NULL. */
    const char *repeated_failure;
    void (*notify)(Play *play, MessageType type, uint64_t number, Bytes first, Bytes second);
    /* If set, this passes on what the player needs when it starts afresh. */
    bool (*before_restart)(Play *play);
    void *listener; /* This is for those two. */
    const BackEndRow *api;
    void *back_end;
    bool runs_other_code; /* The app's machine code is compiled anew, and may round otherwise. */
};

/* Maps `progress` from a file that is long enough. */
bool play_share_progress(Play *play, int descriptor);
/* The caller has set the arena, the options, `progress` and `notify`. Like all that gives a bool in
 * this program, this gives false once `play->stop` is set. */
bool play_open(Play *play, const char *recording);
/* Reads the recording once more to fill in `awaited` and `read_back`. */
void play_find_awaited(Play *play);
bool is_awaited(const Play *play, EntryNumber entry);
bool has_read_back(const Play *play, EntryNumber read);

/* Plays the next entry. `*entry` is NULL at the end. */
bool play_next(Play *play, const Entry **entry);
/* Waits for all that has been played, once the end is reached. */
bool play_conclude(Play *play);
/* Gives the present checksum of the buffer that an ENTRY_CHECKSUM names. */
bool play_checksum(Play *play, const Entry *entry, uint64_t *checksum);
/* Says whether the entry asked for bytes that the back end's `read_back` can now give. */
bool reads_back(const Entry *entry);

/* Gives what the back end's `arguments` does. `kernel` may be NULL. */
const char *play_describe_arguments(Play *play, Arena *arena, const KernelState *kernel);

/* Gives the program whose binary this one was made from, or else itself. */
const ProgramState *program_behind(const ProgramState *program);

PRINTF_LIKE(3) bool play_stop(Play *play, PlayEnding ending, const char *format, ...);
PRINTF_LIKE(2) void play_remark(Play *play, const char *format, ...);
void play_enter_phase(Play *play, PlayPhase phase);

void free_memory(void **memory);
#define AUTO_FREE CLEANUP(free_memory)
/* A recording can ask for any size, so these stop the play where memory is lacking. The caller
 * frees what they give. Unpacked data is followed by a NUL. */
bool play_allocate(Play *play, uint64_t size, void **memory);
bool play_unpack(Play *play, DataRef data, void **memory);
bool play_unpack_into(Play *play, DataRef data, void *target);

/* These are the two ways of running. Each gives the exit status. */
int run_steered(char **arguments, const char *recording);
int run_unsteered(char **arguments, const char *recording);
