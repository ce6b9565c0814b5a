/* Writes what `tune` found as text, as JSON and as an HTML page. */
#pragma once

#include "report/exports.h"
#include "tune/findings.h"

const char *tune_text(Arena *arena, const TuneFindings *findings, bool colour);
const char *tune_json(Arena *arena, const TuneFindings *findings);
bool tune_export(const Exports *exports, const TuneFindings *findings, Error *error);

/* The text and the page share these. The table has the headings, and then `rows_in_order`. */
TextTable tune_table(Arena *arena, const TuneFindings *findings);
const char *method_sentence(Arena *arena, const TuneFindings *findings);
/* Gives "change", "keep", or the word of the verdict that kept it from an answer. */
const char *tuning_outcome(const TuneFindings *findings);
