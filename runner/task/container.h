/* Recognises tasks that run in a container or a virtual machine. */
#pragma once

#include "task/dockerfile.h"
#include "task/task.h"

/* A file of the task whose name ends like this holds images, as `podman save` writes them. */
#define IMAGE_ARCHIVE_ENDING ".image.tar"

/* A run's private name is this and 16 hexadecimal digits. */
#define PRIVATE_NAME_START "replay-"

/* These are among a run's results. */
#define CONTAINER_LOG "container.log"
#define IMAGE_BUILD_LOG "build.log"

typedef struct ContainerJob {
    const char *dockerfile, *settings; /* These are logical names. */
} ContainerJob;

bool runs_docker_wrapper(const Task *task);
/* Sets `task->container` if the task's program is docker_wrapper. Fails, with the reason, for any
 * other task of a container or a virtual machine, since it could reach the live client's. */
bool task_find_container(Arena *arena, Task *task, Error *error);
/* A payload cannot follow link files, so a server marks all its files to be copied. This does the
 * same for the files after the first `described`, which the user has added. */
void task_copy_files_for_payload(Task *task, size_t described);
/* Gives a task's own name, from the one that a replay has put into init_data.xml. */
const char *without_private_prefix(const char *name);
/* Reads the Dockerfile as the task's settings would have it built. `staged` is a run's project
 * directory, or NULL for the user's own files. */
bool container_read_dockerfile(Arena *arena, const Task *task, const char *staged,
                               Dockerfile *dockerfile, Error *error);
