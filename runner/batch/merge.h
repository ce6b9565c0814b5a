/* Joins the shards of a batch. */
#pragma once

#include "batch/batch.h"

/* Each path is a shard's directory, or one that holds some. Sets no `batch->directory`. */
bool merge_shards(Arena *arena, Words paths, Batch *batch, Error *error);
