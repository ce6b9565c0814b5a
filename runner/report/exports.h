/* Writes a run or a batch as a file for another program or for a browser. The runs' reports are
 * read one by one, so a batch of any size takes little memory. */
#pragma once

#include "report/batch_results.h"
#include "report/page.h"
#include "report/report.h"

#include <stdio.h>

/* Each member is the path that the user gave, or NULL. */
typedef struct {
    const char *junit, *csv, *html;
} Exports;

/* Resolves the paths. A file that is there already is replaced only if it is empty or an export of
 * ours. Any other with the usual ending is renamed to NAME.~1~, and `notes` says so. The rest are
 * refused, because their names were surely given by mistake. A command calls this first, so that a
 * refusal does not come after hours of work. */
bool exports_make_room(Arena *arena, Exports *exports, Words *notes, Error *error);
bool write_exports(const Exports *exports, const Batch *batch, Error *error);
bool export_run(const Exports *exports, const Report *report, Error *error);
/* Writes the --html file of a command that has a page of its own. */
bool export_page(const Exports *exports, void (*write)(FILE *file, const void *content),
                 const void *content, Error *error);
/* Writes report.json, and benchmark.json if there is one, into the batch's directory. */
bool write_batch_report(const Batch *batch, Error *error);

typedef void BatchWriter(FILE *file, const Batch *batch);
BatchWriter write_batch_json, write_junit, write_csv, write_html;

/* The sentence gives the totals, as in "3 passed, 1 failed." */
const char *batch_sentence(Arena *arena, const Batch *batch);
const char *batch_text(Arena *arena, const Batch *batch, bool colour);

/* The first row of the table holds the headings. */
TextTable benchmark_table(Arena *arena, const json_t *benchmark);
