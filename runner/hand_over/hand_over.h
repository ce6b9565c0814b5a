/* Makes the reproducer of a conclusion. */
#pragma once

#include "inquiry/explanation.h"

/* Gives true if a driver's late wrong value also comes in a process that makes only this launch,
 * again and again. The conclusion keeps the work, so that `hand_over` does not repeat it. */
bool recurs_without_other_launches(Inquiry *inquiry, const Excerpt *excerpt,
                                   Conclusion *conclusion);

/* Shrinks a driver's fault as far as it still shows, and writes the reproducer into the new folder
 * `folder`. It adds what it learns to the summary, such as the build option that matters, or that
 * the call does not go wrong by itself. */
bool hand_over(Inquiry *inquiry, const Excerpt *excerpt, Conclusion *conclusion, const char *folder,
               Error *error);
