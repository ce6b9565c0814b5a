/* Student's t distribution, which says how far a mean of a few trials may lie from the truth. */
#pragma once

/* Gives the chance of a value above `t`. `freedom` is at least 1. */
double student_tail(double t, unsigned freedom);
/* Gives the value that is exceeded with that chance, which is below one half. */
double student_bound(double chance, unsigned freedom);
