/* Learns the keys, tokens and names of a Folding@home client, v7 or v8. */
#pragma once

#include "task/client_values.h"
#include "task/database.h"

/* `text` is one of the client's rows, or its config.xml. */
void learn_folding_text(Arena *arena, Privacy *privacy, const char *text);
void learn_folding_rows(Arena *arena, Privacy *privacy, DatabaseRows rows);
/* Does nothing for a directory that is no such client's. */
void learn_folding_directory(Arena *arena, Privacy *privacy, ClientDirectory *directory);
