/* The Windows side of a thread under Wine, which libdw cannot unwind. */
#pragma once

#include "inspect/unwind.h"

/* Wine maps only a module's headers from its file, and reads the rest into anonymous memory. */
typedef struct {
    uint64_t start, size;
    const char *path;
} Image;

typedef LIST(Image) Images;

Images windows_images(Arena *arena, pid_t pid);
/* False if the address is in none of them. */
bool frame_in_image(Images images, uint64_t address, Frame *frame);
/* Adds what looks like return addresses on the thread's Windows stack. Some may be stale. */
void add_windows_frames(Arena *arena, pid_t pid, Images images, const Registers *registers,
                        Frames *frames);
