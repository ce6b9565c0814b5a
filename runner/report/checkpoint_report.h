/* Describes the checkpoints that the app reported. */
#pragma once

#include "base/json.h"
#include "report/page.h"
#include "watch/observation.h"

/* Gives JSON's null if the app had no way to report a checkpoint. */
json_t *checkpoints_json(Arena *arena, const Observation *observation);
/* `observation` may be NULL. Without `lists_each`, it writes only a summary. */
void write_checkpoints(Page *page, const Observation *observation, bool lists_each);
/* `checkpoints` is what `checkpoints_json` gave, or NULL. */
void write_checkpoints_html(FILE *file, const json_t *checkpoints);
