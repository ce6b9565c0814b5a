/* Turns addresses into modules and function names, with libdw and from local files only. */
#pragma once

#include "base/text.h"

#include <elfutils/libdwfl.h>

typedef struct {
    const char *module;   /* It is the file's name, or "?" for code that is in no file. */
    const char *path;     /* It is NULL if the module is "?". */
    const char *function; /* It is demangled, or NULL if the file is stripped. */
    uint64_t offset; /* This is the address within the module, as addr2line and objdump count it. */
    const char *source;   /* It is "file.c:12", or NULL without debug information. */
    bool was_interrupted; /* It was running, and did not call the frame above it. */
} Frame;

typedef LIST(Frame) Frames;

/* Opens the modules of a live process, or gives NULL. */
Dwfl *symbols_of_process(pid_t pid);
/* Opens one file, whose addresses are then those of `file_address`. Gives NULL if it is no ELF
 * file. */
Dwfl *symbols_of_file(const char *path);
void symbols_close(Dwfl **symbols);
#define AUTO_SYMBOLS CLEANUP(symbols_close)

Frame frame_at(Arena *arena, Dwfl *symbols, uint64_t address);
/* Does the same and looks for the source line too, which takes longer. */
Frame frame_with_source(Arena *arena, Dwfl *symbols, uint64_t address);
/* Gives words such as "libx.so (wait_loop, x.c:12)". */
const char *frame_text(Arena *arena, const Frame *frame);
/* Gives the address at which a byte of the file is loaded. */
uint64_t file_address(Dwfl *symbols, uint64_t file_offset);
/* Gives the address of the function with this mangled name in a file, or 0. */
uint64_t function_address(Dwfl *symbols, const char *name);
/* Gives true for the C library and others like it, which only act for their caller. */
bool is_runtime_library(const char *module_name);
/* This also knows their code where it was compiled into another module. */
bool is_runtime_frame(const Frame *frame);

/* Gives `name` itself unless it is a C++ symbol. */
const char *demangled(Arena *arena, const char *name);
