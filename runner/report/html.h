/* The parts of the HTML page. Every text goes through `as_markup`. */
#pragma once

#include "base/json.h"

#include <stdio.h>

/* html_run.c: all that one report says. */
void write_run_details(FILE *file, const json_t *report);
/* html_charts.c. Each writes nothing if the report has no such figures. */
void write_budget_chart(FILE *file, const json_t *report);
void write_history_charts(FILE *file, const json_t *report);

/* html.c */
void write_element(FILE *file, const char *tag, const char *class_name, const char *text);
