/* From addresses to modules and function names, with libdw and from local files only. */
#pragma once

#include "base/text.h"

#include <elfutils/libdwfl.h>

typedef struct {
    const char *module;   /* the file's name; "?" for code that no file backs */
    const char *path;     /* NULL with "?" */
    const char *function; /* demangled; NULL if the file is stripped */
    uint64_t offset;      /* the address within the module, as addr2line and objdump count it */
} Frame;

typedef LIST(Frame) Frames;

/* The modules of a live process, or NULL. */
Dwfl *symbols_of_process(pid_t pid);
/* One file, whose addresses are then those of `file_address`. NULL if it is no ELF file. */
Dwfl *symbols_of_file(const char *path);
void symbols_close(Dwfl **symbols);
#define AUTO_SYMBOLS CLEANUP(symbols_close)

Frame frame_at(Arena *arena, Dwfl *symbols, uint64_t address);
/* The address at which a byte of the file is loaded. */
uint64_t file_address(Dwfl *symbols, uint64_t file_offset);
/* True for the C library and its kin, which only act for their caller. */
bool is_runtime_library(const char *module_name);

/* `name` itself unless it is a C++ symbol. */
const char *demangled(Arena *arena, const char *name);
