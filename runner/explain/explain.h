/* Finds the first launch or call of a task that goes wrong, and whose fault that is. */
#pragma once

#include "inquiry/explanation.h"

#define EXPLANATION_FILE "explanation.json"

typedef struct {
    const TaskRequest *task;
    const ReplayOptions *replay; /* Its driver is the suspect. */
    const char *recording;       /* If this is set, it takes the place of the task. */
    const char *reference;       /* This is what --reference says, or NULL. */
} ExplainRequest;

typedef struct {
    Conclusion conclusion;
    bool names_cause;
    ExperimentOutcomes outcomes;
    const Recording *recording;
    const char *suspect, *reference; /* The second is NULL if there was none. */
    const char *directory;
    const char *reproducer; /* This is a folder, or NULL. */
} Explanation;

bool explain(Arena *arena, const ExplainRequest *request, Experiment *experiment,
             Explanation *explanation, Error *error);

/* These are in explanation_report.c. The first gives a word such as "DRIVER". */
const char *explanation_headline(const Explanation *explanation);
const char *explanation_json(Arena *arena, const Explanation *explanation);
const char *explanation_text(Arena *arena, const Explanation *explanation);
/* This is in explanation_page.c. `content` is an Explanation. */
void write_explanation_page(FILE *file, const void *content);
