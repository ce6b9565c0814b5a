#include "inspect/driver_process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct {
    DriverQuery *query;
    Words variables;
} DriverRequest;

static void run_query(const void *context)
{
    const DriverRequest *request = context;
    FILE *channel = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0), "w");
    dup2(STDERR_FILENO, STDOUT_FILENO); /* A child's standard error is /dev/null. */
    /* A driver that crashes must not leave a core file in the user's working directory. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    FOR_EACH (variable, request->variables)
        putenv((char *)*variable);
    if (channel)
        request->query(channel);
}

Child driver_process_start(DriverQuery *query, Words variables)
{
    return child_start(run_query, &(DriverRequest){query, variables});
}

/* Numbers keep all their digits, because energy is the difference of two large readings. */
void driver_process_send(FILE *channel, json_t *message)
{
    json_dumpf(message, channel, JSON_COMPACT);
    json_decref(message);
    putc('\n', channel);
    fflush(channel);
}

/* A last line without its newline is left out, since the child has not written all of it. */
static json_t *parse_lines(const char *text)
{
    json_t *messages = json_array();
    for (const char *end; (end = strchr(text, '\n')); text = end + 1)
        json_array_append_new(messages, json_loadb(text, (size_t)(end - text), 0, NULL));
    return messages;
}

/* Only whole lines are taken out of the socket. The rest stays there for the next call. */
json_t *driver_process_receive(const Child *child)
{
    SCOPED_ARENA(scratch);
    int waiting = 0;
    ioctl(child->socket, FIONREAD, &waiting);
    char *text = arena_alloc(&scratch, (size_t)waiting + 1);
    recv(child->socket, text, (size_t)waiting, MSG_DONTWAIT | MSG_PEEK);
    const char *last_newline = strrchr(text, '\n');
    if (last_newline)
        recv(child->socket, text, (size_t)(last_newline + 1 - text), MSG_WAITALL);
    return parse_lines(text);
}

json_t *driver_process_finish(Child *child, double seconds)
{
    SCOPED_ARENA(scratch);
    return parse_lines(child_finish(&scratch, child, seconds).items);
}
