/* Says when a sporadic app asked to compute, was let, and computed. */
#pragma once

#include "base/json.h"
#include "report/page.h"
#include "watch/observation.h"

json_t *sporadic_json(Arena *arena, const Observation *observation);
/* `observation` may be NULL. Without `lists_each`, only the last few turns are listed. */
void write_sporadic(Page *page, const Observation *observation, bool lists_each);
