/* Reads the log of a container's build, and tells whose fault a failure was. */
#pragma once

#include "judge/assessment.h"
#include "watch/payload_facts.h"

/* Any other reason for which a container does not start may be the host's fault, or ours. */
#define FAULTS_OF_IMAGE                                                                            \
    "*[Nn]o command*|*executable file*not found*|*exec: \"*|*[Ee]xec format error*"
/* These two are for text in lower case. */
#define SIGNS_OF_FULL_DISK "*no space left on device*|*disk quota exceeded*"
#define SIGNS_OF_NO_NETWORK                                                                        \
    "*network is unreachable*|*network unreachable*|*could not resolve*|*unable to resolve*|"      \
    "*temporary failure resolving*|*failure in name resolution*|*name or service not known*|"      \
    "*wget: bad address*|*no such host*"

void check_failed_build(Assessment *assessment, const PayloadFacts *facts);
/* Gives ` at "STEP"` for the last step that was begun, or "". */
const char *build_step_text(Arena *arena, const char *log);
/* The wrapper takes any output with the word "Error" in it for a failure. This may give NULL. */
const char *line_taken_for_error(Arena *arena, const char *log);
