/* Reduces a failing command to the parts and items that its failure needs. */
#pragma once

#include "bisect/verify.h"

/* Putting `part` at `index` of a command takes one blamed part, or one item of it, away. */
typedef struct {
    size_t index;
    CommandPart part;
} Removal;

typedef struct {
    Trials *trials;
    SplitCommand command;
    CommandPart *list; /* The search is reducing the items of this part. */
    Words blamed;
    Removal from_whole; /* This turns the user's whole command into the fullest working one. */
    LIST(Removal) from_smallest; /* Each makes the smallest failing command work. */
} PartSearch;

/* Leaves in `search->command` only the pinned parts and what the failure needs. */
void reduce_parts(PartSearch *search);
void blame_whole_part(PartSearch *search, size_t index);
/* Tries the command as it stands, less one part. */
Outcome try_without_part(const PartSearch *search, size_t index);
Claim claim_of_parts(const PartSearch *search);
