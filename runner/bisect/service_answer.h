/* Tells where a service's blamed lines are, and how to apply the drop-in that cures them. */
#pragma once

#include "base/json.h"
#include "bisect/service_cure.h"
#include "report/page.h"

json_t *service_answer_json(Arena *arena, const ServiceAnswer *answer);
void write_service_answer(Page *page, const ServiceAnswer *answer);
/* Gives the commands that install the drop-in, which must exist. */
Words drop_in_commands(Arena *arena, const ServiceAnswer *answer);
