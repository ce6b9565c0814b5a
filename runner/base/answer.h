/* What was not measured is unknown, and never taken for a no. */
#pragma once

typedef enum { UNKNOWN, NO, YES } Answer;
