/* An app may ask for an output to be uploaded before it ends. The client then sends the file as it
 * is at that time, deletes it, and does not look for it again. We keep it in the server's place. */
#pragma once

#include "slot/slot.h"

/* Gives false if the client would not find the file. */
bool slot_upload(const Slot *slot, const TaskFile *output);
bool slot_upload_has_failed(const Slot *slot, const TaskFile *output);
/* Gives the place of an uploaded output, whether or not it is there. */
const char *slot_uploaded_path(Arena *arena, const Slot *slot, const TaskFile *output);
