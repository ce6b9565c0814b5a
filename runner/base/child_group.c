#include "base/child_group.h"

#include "base/clock.h"

#include <poll.h>
#include <signal.h>

enum { SECONDS_BETWEEN_INTERRUPTS = 5 };

const bool *child_group_wait(Arena *arena, const ChildGroup *group, int milliseconds)
{
    size_t count = group->members.count;
    struct pollfd *watched = arena_alloc(arena, count * sizeof *watched);
    for (size_t i = 0; i < count; i++)
        watched[i] = (struct pollfd){group->members.items[i]->socket, POLLIN, 0};
    poll(watched, count, milliseconds);
    bool *is_ready = arena_alloc(arena, count * sizeof *is_ready);
    for (size_t i = 0; i < count; i++)
        is_ready[i] = watched[i].revents;
    return is_ready;
}

void child_group_interrupt(ChildGroup *group)
{
    if (running_seconds() < group->next_interrupt_at)
        return;
    group->next_interrupt_at = running_seconds() + SECONDS_BETWEEN_INTERRUPTS;
    FOR_EACH (child, group->members)
        child_signal(*child, SIGINT);
}
