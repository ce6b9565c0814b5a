/* Finds out whose fault one call is, by experiments on that call alone. */
#pragma once

#include "base/answer.h"
#include "inquiry/explanation.h"

/* In a play of the recording, the call gave `actual` on the suspect. The excerpt's `expected` holds
 * what it gave on the reference, or in another play on the suspect if there is no reference. */
Conclusion examine_difference(Inquiry *inquiry, const Excerpt *excerpt, Contents actual);
/* On the suspect, the call crashed, hung, left its buffer, or failed to build or to run. Where the
 * reference gets through the call, this fills in the excerpt's `expected`. */
Conclusion examine_failure(Inquiry *inquiry, Excerpt *excerpt, const PlayStop *stop);
/* The app was blamed for such a stop. This tells whether it goes wrong with these inputs too. */
Answer app_fails_with(Inquiry *inquiry, Excerpt *excerpt, const PlayStop *stop);

typedef struct {
    Contents results[2]; /* The launch can give either. They are empty if it showed only one. */
    const char
        *warning; /* This sentence has a report of Oclgrind's that blames nobody, or is NULL. */
} LaunchFindings;

/* Nothing is known against this launch. It is searched for undefined behaviour that changes its
 * outputs, and the conclusion has FAULT_NONE if there is none. */
Conclusion examine_launch(Inquiry *inquiry, const Excerpt *excerpt, LaunchFindings *findings);
