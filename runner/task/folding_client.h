/* Lists the units and cores of a Folding@home v8 client, which may be running. */
#pragma once

#include "task/catalog.h"
#include "task/database.h"

/* Each of these fills a catalog that has its `directory`. */
bool folding_catalog_load(Arena *arena, Catalog *catalog, Error *error);
bool folding_catalog_of_rows(Arena *arena, DatabaseRows rows, Catalog *catalog, Error *error);
