#pragma once

#include "judge/assessment.h"

/* Fails a run in which the app asked for an early upload that the client could not have made. */
void check_uploads(Assessment *assessment);
