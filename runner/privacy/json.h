#pragma once

#include "base/json.h"
#include "privacy/scrub.h"

/* Scrubs every string in `value`, in place. Searching the file instead would miss what JSON
 * escapes, and could break its syntax. */
void scrub_json(Scrubber *scrubber, const Treatment *treatment, json_t *value, const char *name);
