/* This says how CUDA's work is put into the entries of entry.h. None of it can ever change.
 *
 * ENTRY_CONTEXT    The lines are "NVIDIA CUDA", the driver's CUDA version such as "13.0", the
 *                  device's name, "NVIDIA" and the driver's own version. `index` is the compute
 *                  capability, such as 90.
 * ENTRY_QUEUE      This is a stream, and its `flags` are 0. The order that the default stream
 *                  implies is spelled out in the lists of the commands, so no stream is special.
 * ENTRY_BINARY     This is a module's image: a fatbin without its wrapper, a cubin, or PTX with its
 *                  NUL. It needs no build. An ENTRY_BUFFER for each of its variables follows.
 * ENTRY_KERNEL     `text` is the name as the image has it.
 * ENTRY_ARGUMENT   Each is a value, and `offset` is its place among the parameters. One is sent
 *                  only if it differs from the kernel's last launch.
 * ENTRY_BUFFER     `offset` is the address, and it begins as zeros. For a variable, `other` is the
 *                  module and `text` the name, and it begins as the image says. Unlike other
 *                  entries, this one is made after its call.
 * ENTRY_LAUNCH     `range.global` is the grid times the block, `range.local` the block, and
 *                  `range.offset` the cluster or zeros. `size` is the dynamic shared memory, and
 *                  `flags` may have FLAG_COOPERATIVE.
 * ENTRY_MARKER     An event is recorded.
 * ENTRY_BARRIER    A stream waits for an event, whose marker is in the list.
 * ENTRY_SETTING    `index` is a CUfunction_attribute or a CUlimit, or SETTING_CACHE_CONFIG.
 * ENTRY_TEXTURE    `data` is a TextureBinding.
 *
 * Graphs are recorded as the commands that they hold, and 2D copies row by row. */
#pragma once

#include <stdint.h>

enum { SETTING_CACHE_CONFIG = 0x10000 };

/* The numbers are CUDA's own. `height` is 0 for linear memory, and `channels` is 0 where the app
 * never set a format. */
typedef struct {
    uint64_t address, size;
    uint64_t width, height, pitch;
    uint32_t format, channels, flags, filter_mode, address_modes[2];
} TextureBinding;
