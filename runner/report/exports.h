/* A run or a batch as a file for another program or for a browser. Reports are read one by one,
 * so a batch of any size takes little memory. */
#pragma once

#include "report/batch_results.h"
#include "report/report.h"

#include <stdio.h>

/* Paths; each may be NULL. */
typedef struct {
    const char *junit, *csv, *html;
} Exports;

/* For the start of a command, so that a refusal does not come after hours of work. */
bool exports_make_room(Arena *arena, Exports *exports, Words *notes, Error *error);
bool write_exports(const Exports *exports, const Batch *batch, Error *error);
bool export_run(const Exports *exports, const Report *report, Error *error);
/* Writes report.json, and benchmark.json if there is one, into the batch's directory. */
bool write_batch_report(const Batch *batch, Error *error);

/* Each format has a file of its own. */
void write_batch_json(FILE *file, const Batch *batch);
void write_junit(FILE *file, const Batch *batch);
void write_csv(FILE *file, const Batch *batch);
void write_html(FILE *file, const Batch *batch);

/* batch_text.c */
const char *batch_sentence(Arena *arena, const Batch *batch);
const char *batch_text(Arena *arena, const Batch *batch, bool colour);
/* The benchmark as a table whose first row is the heading. */
typedef LIST(Words) TextTable;
TextTable benchmark_table(Arena *arena, const json_t *benchmark);
