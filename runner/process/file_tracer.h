/* Sees each change that a run makes to its files, and can hold the run still after one of them.
 *
 * It uses seccomp's notifications, which need nothing in the app, and so reach static programs,
 * children and Wine's server too. A thread of ours answers them, since only an ancestor may read a
 * process's memory on many hosts. */
#pragma once

#include "process/file_calls.h"

enum { OPERATION_NAME_BYTES = 256 };

typedef struct {
    OperationKind kind;
    /* A write has its number since the file was opened, or since a pause. Otherwise it is 0. */
    unsigned number;
    unsigned count; /* So many writes in a row, from that number on, have this one record. */
    bool is_output;
    double at; /* It is on the monotonic clock. */
    char name[OPERATION_NAME_BYTES], new_name[OPERATION_NAME_BYTES];
} FileOperation;
typedef LIST(FileOperation) FileOperations;

typedef struct {
    OperationKind kind;
    const char *pattern; /* It is a shell pattern for the file's name, or NULL for no point. */
    unsigned number;     /* 0 stands for any write. */
} FilePoint;

typedef struct {
    const char *path, *name;
} NamedOutput;

typedef struct {
    const char *data_directory; /* Nothing outside it is traced. */
    const char *slot_directory; /* Names are relative to it, except those of outputs. */
    LIST(NamedOutput) outputs;
    Words ignored; /* These patterns match the names of files that are not the app's state. */
} TracedFiles;

typedef struct {
    bool is_reached;
    FileOperation last;  /* This one was carried out. */
    bool is_holding;     /* The run waits in a later call, which is not carried out. */
    bool was_cleaned_up; /* The app had removed a file that is no output, and not made it again. */
} PointReached;

typedef struct FileTracer FileTracer;

/* Fails where the kernel or a container does not allow it. */
bool file_tracer_start(Arena *arena, const TracedFiles *files, FileTracer **tracer, Error *error);
void file_tracer_end(FileTracer *tracer);
bool traced_file_is_ignored(const TracedFiles *files, const char *name);
/* A child calls this just before its exec. It gives false, with errno set, on failure. */
bool file_tracer_enter(const FileTracer *tracer);
/* After the next operation at this point, no other is carried out. The calls that were held
 * before go on. `point` may be NULL. */
void file_tracer_stop_at(FileTracer *tracer, const FilePoint *point);
PointReached file_tracer_reached(FileTracer *tracer);
/* Gives the operations so far, or the first of them if there were very many. */
FileOperations file_tracer_operations(Arena *arena, FileTracer *tracer);
