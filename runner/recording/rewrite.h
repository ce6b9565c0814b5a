/* Copies a recording entry by entry, so that its texts and data can be changed. Bytes of its files
 * that belong to no entry stay behind. */
#pragma once

#include "recording/recording.h"

/* Large data is shown in parts that overlap by this much, so anything shorter is whole in one. */
enum { REWRITE_OVERLAP_BYTES = 16 << 10 };

typedef struct {
    /* Gives the entry's new text, which must last until the next call. */
    const char *(*change_text)(void *context, const Entry *entry);
    /* If the data is a buffer's, `offset` is where the part lies in that. */
    void (*change_data)(void *context, const Entry *entry, uint64_t offset, char *part,
                        size_t size);
    /* This is asked at the end. It names what the changes have made the copy lack, or gives NULL.
     */
    const char *(*omission)(void *context);
    void *context;
    /* The image of a CUDA module comes here whole instead, and may change its size. */
    Bytes (*change_image)(void *context, Arena *arena, Bytes image);
} RecordingChanges;

/* Makes the folder, which must not exist. It stops on Ctrl-C. */
bool recording_rewrite(const Recording *recording, const RecordingChanges *changes,
                       const char *folder, Error *error);
