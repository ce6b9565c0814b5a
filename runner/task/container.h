/* Recognises tasks that run in a container or a virtual machine. */
#pragma once

#include "task/dockerfile.h"
#include "task/task.h"

/* A file of the task whose name ends like this holds images, as `podman save` writes them. */
#define IMAGE_ARCHIVE_ENDING ".image.tar"

typedef struct ContainerJob {
    const char *dockerfile, *settings; /* These are logical names. */
} ContainerJob;

bool runs_docker_wrapper(const Task *task);
/* Sets `task->container` if the task's program is docker_wrapper. Fails, with the reason, for any
 * other task of a container or a virtual machine, since it could reach the live client's. */
bool task_find_container(Arena *arena, Task *task, Error *error);
/* A payload cannot follow link files, so a server marks all its files to be copied. This does the
 * same for a task that no server described. */
void task_copy_files_for_payload(Task *task);
/* Reads the Dockerfile as the task's settings would have it built. */
bool container_read_dockerfile(Arena *arena, const Task *task, Dockerfile *dockerfile,
                               Error *error);
