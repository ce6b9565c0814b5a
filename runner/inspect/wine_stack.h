/* Finds the Windows frames of a thread under Wine, which libdw cannot unwind. */
#pragma once

#include "inspect/unwind.h"

/* Wine maps only a module's headers from its file, and reads the rest into anonymous memory. */
typedef struct {
    uint64_t start, size;
    const char *path;
} Image;

typedef LIST(Image) Images;

Images windows_images(Arena *arena, pid_t pid);
/* Gives false if the address is in none of the images. */
bool frame_in_image(Images images, uint64_t address, Frame *frame);
/* Adds the words on the thread's Windows stack that look like return addresses. Some of them may be
 * left from earlier calls. */
void add_windows_frames(Arena *arena, pid_t pid, Images images, const Registers *registers,
                        Frames *frames);
