/* This is what the steps that write a window share, and what each API adds to them. */
#pragma once

#include "play/window.h"
#include "recording/table.h"
#include "recording/walk.h"
#include "recording/writer.h"

typedef struct WindowKind WindowKind;

typedef struct {
    Arena *arena, *scratch;
    const WindowKind *kind;
    void *own; /* This belongs to the kind. */
    PlayFindings *findings;
    const SidePlay *play;
    Error *error;
    EntryNumber first, last; /* These are the window's first and last launch. */
    EntryNumber checked_at;  /* The read-backs that follow it end here. */
    Table *released;         /* These objects were released before the window. */
    Table *queue_of_buffer;  /* This has each buffer that it uses, with the queue that last did. */
    ObjectIds queues;
    Table *new_numbers; /* This has the number that each of its commands gets. */
    RecordingWriter *writer;
    EntryNumber written, played;
    Player *player;
    double deadline;
} Window;

struct WindowKind {
    /* After the window, the first play goes on to the app's next read-back, if that comes within
     * so many launches. */
    uint64_t (*launches_to_read_back)(uint64_t last_launch);
    bool (*prepare)(Window *window); /* It may be NULL. It comes before any entry is written. */
    /* Gives false for an entry, before the window or in it, that the window does not need. */
    bool (*keeps)(const Window *window, const Entry *entry);
    /* The player has come to the window's start for the first, and to its end for the second. */
    bool (*add_contents)(Window *window, const RecordingState *state, ObjectIds kernels);
    bool (*add_expectations)(Window *window, const RecordingState *state);
};

extern const WindowKind opencl_window, cuda_window;

bool window_add(Window *window, const NewEntry *entry);
#define ADD_FIELDS(window, ...) window_add(window, &(NewEntry){.fields = {__VA_ARGS__}})
/* Adds a blocking read that should give `content`. */
bool window_expect(Window *window, ObjectId buffer, ObjectId queue, uint64_t offset, Bytes content);
bool play_to_window(Window *window);
/* Sets the error to the player's failure, and gives false. */
bool fail_as_player(Window *window);
