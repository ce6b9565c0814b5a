/* Looks for the undefined behaviour that Oclgrind does not report by itself. Each function adds
 * what it finds to the simulation's reports. */
#pragma once

#include "examine/simulation.h"

void look_for_zero_divisors(const Examination *exam, Simulation *simulation);

/* Gives true if `other`, which was optimised, shows the fault that is being examined. */
typedef bool DepartureTest(const void *context, const Simulation *plain, const Simulation *other);
/* An optimiser assumes that no signed integer overflows, and that pointers to unlike types do not
 * alias. A kernel breaks that if it departs only while Oclgrind's optimiser may assume it. Gives
 * the optimised run. */
ExcerptRun look_for_broken_assumptions(const Examination *exam, Simulation *simulation,
                                       DepartureTest *departs, const void *context);
