/* Writes comparisons, both as a part of a run's report and as all that `compare` prints. */
#pragma once

#include "compare/comparison.h"
#include "report/page.h"

json_t *comparisons_json(Arena *arena, Comparisons comparisons);
void write_differences(Page *page, Comparisons comparisons);

const char *compare_json(Arena *arena, Comparisons comparisons);
const char *compare_text_report(Arena *arena, Comparisons comparisons);
