/* This is all that the player needs of a GPU's API. The folder opencl/ implements it. */
#pragma once

#include "player/program/play.h"

/* The driver itself is not loaded before the first context is made. */
bool back_end_open(Play *play);
/* `play->state` has already been given the entry. */
bool back_end_carry_out(Play *play, const Entry *entry);
/* Waits for all commands, and checks the guard zones. */
bool back_end_finish(Play *play);
/* Makes the calls that were put off in case more of the recording followed. */
bool back_end_conclude(Play *play);

/* Waits for a read or a map, and gives its bytes, which are valid until the read is forgotten or
 * the next entry is played. Their start is NULL if there is no such read now. */
bool back_end_read_back(Play *play, EntryNumber read, Bytes *bytes);
void back_end_forget_read(Play *play, EntryNumber read);

/* These move all of a buffer that `play->state` has. All commands must have ended. */
bool back_end_read(Play *play, ObjectId buffer, void *target);
bool back_end_write(Play *play, ObjectId buffer, const void *source);

/* Gives a line for each argument with its type, a tab and its name, or "" if they are unknown.
 * The kernel may have been released. */
const char *back_end_arguments(Play *play, Arena *arena, const KernelState *state);
