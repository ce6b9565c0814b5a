/* This is what was seen of the payload of an app that only manages a container. */
#pragma once

#include "inspect/cpu_sampler.h"
#include "inspect/reason.h"
#include "runtime/payload.h"

typedef struct PayloadFacts {
    const RuntimeSetup *setup;
    const char *log, *build_log;
    const char *tool_files; /* The tool's own programs are below this path inside, or it is NULL. */
    bool has_network;
    CpuSampler *sampler; /* It may be NULL. */

    Payload now;
    pid_t process; /* It is the topmost one that is not the tool's, or 0. */
    bool was_seen, disk_was_full;
    /* If its monitor is killed, podman goes on calling a container running that has no process. */
    bool is_lost;
    double seen_at; /* The payload last ran then, on the `active` clock. */
    double container_seen_at;
    /* These are the largest that were seen in this start, and the sums of the earlier ones. */
    double user_seconds, system_seconds, earlier_user_seconds, earlier_system_seconds;
    double peak_memory_bytes;
} PayloadFacts;

Reason payload_last_words(Arena *arena, const PayloadFacts *facts);
