#include "watch/child_exits.h"

#include "base/process_tree.h"

void child_exits_note(Arena *arena, pid_t wrapper, ChildExits *exits)
{
    SCOPED_ARENA(scratch);
    if (!wrapper)
        return;
    FOR_EACH (child, process_children(&scratch, wrapper)) {
        ProcessStatus status;
        if (process_status(*child, 0, &status) && status.state == 'Z' && status.wait_status > 0 &&
            (!exits->count || exits->items[exits->count - 1] != status.wait_status))
            *LIST_ADD(arena, exits) = status.wait_status;
    }
}
