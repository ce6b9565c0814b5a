/* Joins the shards of a batch. */
#pragma once

#include "batch/batch.h"

/* Each path is a shard's directory, or a folder of them. This does not set `batch->directory`. */
bool merge_shards(Arena *arena, Words paths, Batch *batch, Error *error);
