/* The thread allocates nothing, so that we can fork at any time. */
#include "process/file_tracer.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/signals.h"
#include "process/file_listener.h"

#include <errno.h>
#include <fnmatch.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    MOST_OPERATIONS = 1 << 15,
    MOST_LISTENERS = 8,
    MOST_OPEN_FILES = 32,
    MOST_HELD_CALLS = 1024
};

/* A file that stays open has no other sign of where one checkpoint's writes begin. */
static const double pause_seconds = 0.5;

typedef struct {
    char name[OPERATION_NAME_BYTES];
    unsigned writes;
    double used_at;
    bool is_begun_anew; /* Some other call has followed its writes, so it needs no pause. */
} OpenFile;

typedef struct {
    int listener;
    uint64_t id;
} HeldCall;

struct FileTracer {
    TracedFiles files;
    FileCalls calls;
    int ours, theirs; /* Children send their listeners through this pair of sockets. */
    pthread_t thread;
    OpenFile open_files[MOST_OPEN_FILES];

    pthread_mutex_t lock; /* It guards the rest. */
    FileOperation *operations;
    size_t count;
    const FilePoint *point;
    PointReached reached;
    HeldCall held[MOST_HELD_CALLS];
    size_t held_count;
    char removed[OPERATION_NAME_BYTES];
};

static bool name_file(const TracedFiles *files, const char *path, char *name)
{
    FOR_EACH (output, files->outputs)
        if (text_equal(output->path, path))
            return snprintf(name, OPERATION_NAME_BYTES, "%s", output->name) > 0;
    if (path_is_below(path, files->slot_directory))
        snprintf(name, OPERATION_NAME_BYTES, "%.250s", path + strlen(files->slot_directory) + 1);
    else if (path_is_below(path, files->data_directory))
        snprintf(name, OPERATION_NAME_BYTES, "../..%.250s", path + strlen(files->data_directory));
    return false;
}

bool traced_file_is_ignored(const TracedFiles *files, const char *name)
{
    FOR_EACH (pattern, files->ignored)
        if (fnmatch(*pattern, name, 0) == 0)
            return true;
    return false;
}

static unsigned count_write(FileTracer *tracer, const FileOperation *operation)
{
    OpenFile *file = tracer->open_files;
    FOR_EACH_ROW (other, tracer->open_files)
        if (!text_equal(file->name, operation->name) &&
            (text_equal(other->name, operation->name) || other->used_at < file->used_at))
            file = other;
    if (!text_equal(file->name, operation->name))
        *file = (OpenFile){0};
    bool goes_on = file->is_begun_anew || operation->at - file->used_at < pause_seconds;
    file->is_begun_anew |= file->writes && operation->kind != OPERATION_WRITE;
    memcpy(file->name, operation->name, sizeof file->name);
    file->used_at = operation->at;
    file->writes = operation->kind != OPERATION_WRITE ? 0 : goes_on ? file->writes + 1 : 1;
    return file->writes;
}

static void keep(FileTracer *tracer, const FileOperation *operation)
{
    FileOperation *last = &tracer->operations[tracer->count ? tracer->count - 1 : 0];
    if (tracer->count && last->number && operation->number == last->number + last->count &&
        text_equal(last->name, operation->name))
        last->count++;
    else if (tracer->count < MOST_OPERATIONS)
        tracer->operations[tracer->count++] = *operation;
}

static void take(FileTracer *tracer, FileOperation *operation)
{
    const FilePoint *point = tracer->point;
    operation->number = count_write(tracer, operation);
    if (operation->kind == OPERATION_OPEN)
        return;
    keep(tracer, operation);
    if (operation->kind == OPERATION_UNLINK && !operation->is_output)
        memcpy(tracer->removed, operation->name, sizeof tracer->removed);
    else if (text_equal(operation->name, tracer->removed) ||
             text_equal(operation->new_name, tracer->removed))
        tracer->removed[0] = '\0';
    if (point && point->kind == operation->kind &&
        fnmatch(point->pattern, operation->name, 0) == 0 &&
        (!point->number || point->number == operation->number)) {
        tracer->reached = (PointReached){true, *operation, .was_cleaned_up = *tracer->removed};
    }
}

static void answer(FileTracer *tracer, int listener)
{
    struct seccomp_notif notice;
    CalledChange change;
    FileOperation operation = {.count = 1};
    if (!file_listener_receive(listener, &notice))
        return;
    if (file_calls_read(&tracer->calls, &notice, &change)) {
        operation.kind = change.kind;
        operation.is_output = name_file(&tracer->files, change.path, operation.name);
        operation.is_output |= name_file(&tracer->files, change.new_path, operation.new_name);
        operation.at = monotonic_seconds();
    }
    pthread_mutex_lock(&tracer->lock);
    if (*operation.name && tracer->reached.is_reached && tracer->held_count < MOST_HELD_CALLS) {
        tracer->reached.is_holding = true;
        tracer->held[tracer->held_count++] = (HeldCall){listener, notice.id};
    } else if (file_listener_continue(listener, notice.id) && *operation.name &&
               !traced_file_is_ignored(&tracer->files, operation.name)) {
        take(tracer, &operation);
    }
    pthread_mutex_unlock(&tracer->lock);
}

static void *serve(void *context)
{
    FileTracer *tracer = context;
    struct pollfd watched[1 + MOST_LISTENERS] = {{tracer->ours, POLLIN, 0}};
    nfds_t count = 1;
    while (!(watched[0].revents & POLLHUP)) {
        poll(watched, count, -1);
        for (nfds_t i = count - 1; i > 0; i--) {
            if (watched[i].revents & POLLIN) {
                answer(tracer, watched[i].fd);
            } else if (watched[i].revents) {
                close(watched[i].fd);
                watched[i] = watched[--count];
            }
        }
        int listener = watched[0].revents ? file_listener_accept(tracer->ours) : -1;
        if (listener < 0)
            continue;
        memset(tracer->open_files, 0, sizeof tracer->open_files);
        /* Before Linux 5.8 a listener never says that its processes have gone. */
        if (count == COUNT_OF(watched)) {
            close(watched[1].fd);
            memmove(&watched[1], &watched[2], (--count - 1) * sizeof *watched);
        }
        watched[count++] = (struct pollfd){listener, POLLIN, 0};
    }
    while (--count)
        close(watched[count].fd);
    return NULL;
}

void file_tracer_end(FileTracer *tracer)
{
    shutdown(tracer->ours, SHUT_RDWR);
    if (tracer->operations) {
        pthread_join(tracer->thread, NULL);
        munmap(tracer->operations, MOST_OPERATIONS * sizeof(FileOperation));
    }
    close_descriptor(&tracer->ours);
    close_descriptor(&tracer->theirs);
}

/* Signals must go on reaching the main thread alone. */
static bool start_thread(FileTracer *tracer)
{
    void *memory = mmap(NULL, MOST_OPERATIONS * sizeof(FileOperation), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return false;
    tracer->operations = memory;
    int problem = thread_start_without_signals(&tracer->thread, serve, tracer);
    if (problem) {
        munmap(memory, MOST_OPERATIONS * sizeof(FileOperation));
        tracer->operations = NULL;
        errno = problem;
    }
    return !problem;
}

bool file_tracer_start(Arena *arena, const TracedFiles *files, FileTracer **result, Error *error)
{
    FileTracer *tracer = arena_alloc(arena, sizeof *tracer);
    int ends[2];
    if (!file_calls_prepare(arena, &tracer->calls, error) ||
        !file_listener_check(&tracer->calls.filter, error))
        return false;
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot create a socket pair");
    tracer->files = *files;
    tracer->ours = ends[0];
    tracer->theirs = ends[1];
    pthread_mutex_init(&tracer->lock, NULL);
    if (!start_thread(tracer)) {
        error_set_errno(error, CAUSE_SYSTEM_ERROR, "cannot start a thread");
        file_tracer_end(tracer);
        return false;
    }
    *result = tracer;
    return true;
}

bool file_tracer_enter(const FileTracer *tracer)
{
    AUTO_CLOSE int listener = file_listener_open(&tracer->calls.filter);
    return listener >= 0 && file_listener_send(tracer->theirs, listener);
}

void file_tracer_stop_at(FileTracer *tracer, const FilePoint *point)
{
    pthread_mutex_lock(&tracer->lock);
    for (; tracer->held_count; tracer->held_count--)
        file_listener_continue(tracer->held[tracer->held_count - 1].listener,
                               tracer->held[tracer->held_count - 1].id);
    tracer->point = point;
    tracer->reached = (PointReached){0};
    tracer->removed[0] = '\0';
    pthread_mutex_unlock(&tracer->lock);
}

PointReached file_tracer_reached(FileTracer *tracer)
{
    pthread_mutex_lock(&tracer->lock);
    PointReached reached = tracer->reached;
    pthread_mutex_unlock(&tracer->lock);
    return reached;
}

FileOperations file_tracer_operations(Arena *arena, FileTracer *tracer)
{
    FileOperations operations = {0};
    pthread_mutex_lock(&tracer->lock);
    for (size_t i = 0; i < tracer->count; i++)
        *LIST_ADD(arena, &operations) = tracer->operations[i];
    pthread_mutex_unlock(&tracer->lock);
    return operations;
}
