/* Writes the parts of the HTML page. Any text from a run must go through `as_markup`. */
#pragma once

#include "base/json.h"

#include <stdio.h>

/* Only `title` is escaped here. */
void begin_page(FILE *file, const char *verdict, const char *class_name, const char *title);
void end_page(FILE *file);

/* Writes everything that one report says. */
void write_run_details(FILE *file, const json_t *report);
/* Each of these writes nothing if the report has no such figures. */
void write_budget_chart(FILE *file, const json_t *report);
void write_history_charts(FILE *file, const json_t *report);

/* `text` is escaped here. `class_name` may be NULL. */
void write_element(FILE *file, const char *tag, const char *class_name, const char *text);
