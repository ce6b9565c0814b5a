/* A report is all that is known of one run. It can be written as text or as JSON. */
#pragma once

#include "judge/verdict.h"
#include "report/recurrence.h"
#include "service/settings.h"

#define REPORT_FILE "report.json"

typedef struct {
    const Verdict *verdict;
    /* Each is NULL if the run did not get that far, or has none. */
    const Task *task;
    const ToolPlan *tool;
    const Observation *observation;
    const Service *service;
    const char *run_directory;
    const char *trace_command;    /* This second run would tell why the tool's report is empty. */
    const Recurrence *recurrence; /* This is set if the task came from a bug report. */
} Report;

Report report_of_error(Arena *arena, const Task *task, const Error *error);
const char *report_json(Arena *arena, const Report *report);

typedef struct {
    const char *bisect_command; /* It is NULL if the run has no option to suspect. */
    bool colour, verbose;
} TextOptions;

const char *report_text(Arena *arena, const Report *report, TextOptions options);
/* Gives the verdict's next step with its command, or NULL. */
const char *next_step_text(Arena *arena, const Verdict *verdict, const char *run_directory);
