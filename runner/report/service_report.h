/* Tells which of a service's lines a run has imitated, and which it has not. */
#pragma once

#include "base/json.h"
#include "report/page.h"
#include "service/settings.h"

json_t *service_json(Arena *arena, const Service *service);
/* `service` may be NULL. */
void write_service(Page *page, const Service *service, bool verbose);
