/* This stand-in for a Folding@home core keeps the files, log lines, signals and exit codes that
 * are known of core 0x27. Its wudata_01.dat has the real header, and after it words that say what
 * to do, which words.c lists. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
    CORE_RESTART = 98,
    FINISHED_UNIT = 100,
    INTERRUPTED = 102,
    CLIENT_DIED = 103,
    BAD_FILE_FORMAT = 111,
    BAD_FRAME_CHECKSUM = 112,
    BAD_WORK_UNIT = 114,
    BAD_ARGUMENTS = 115,
    MISSING_WORK_FILES = 116,
    FILE_IO_ERROR = 117,
    MALLOC_ERROR = 119,
    GPU_INITIALIZATION_ERROR = 125,
};
enum { HEADER_BYTES = 512, STEPS_PER_FRAME = 50 };

/* The data is from malloc, and has a NUL after its last byte. */
typedef struct {
    char *data;
    size_t size;
} Bytes;

typedef struct {
    uint32_t type, project, run, clone, gen;
} Unit;

/* core.c */
const char *argument(const char *name); /* It gives what follows the name, or NULL. */
void log_line(const char *format, ...) __attribute__((format(printf, 1, 2)));
void shut_down(uint32_t code) __attribute__((noreturn));

/* words.c */
void words_add(char *text);
const char *word(const char *name); /* It gives what follows '=', or "", or NULL. */
double word_number(const char *name, double otherwise);
void words_log(void);

/* files.c: names are relative to the unit's folder. */
Bytes bytes_copy(const void *data, size_t size);
Bytes bytes_read(const char *path);
const char *unit_path(const char *name);
void file_write(const char *name, const void *data, size_t size);
Unit unit_read(void);
void progress_write(const Unit *unit, uint32_t done, uint32_t total);
void checkpoint_write(uint32_t frame);
uint32_t checkpoint_read(void);
void result_write(const Unit *unit);

/* host.c */
void host_catch_signals(void);
const char *host_caught_signal(void);
bool host_has_process(unsigned long pid);
unsigned long host_pid(void);
double host_seconds(void);
void host_wait(double seconds, bool spin);
void host_make_folder(const char *path);
bool host_replace(const char *from, const char *to);

/* arithmetic.c or openmm.cpp */
void simulation_start(void);
void simulation_advance(int steps);
Bytes simulation_checkpoint(void);
void simulation_restore(Bytes checkpoint);
Bytes simulation_positions(void);
