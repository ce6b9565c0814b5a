/* An Answer may be unknown, so that something we could not measure never counts as a no. */
#pragma once

typedef enum { UNKNOWN, NO, YES } Answer;
