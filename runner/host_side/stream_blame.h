/* Decides whose fault it is that a CUDA app goes wrong when one command is late. There is seldom a
 * second driver, so the evidence comes from the order of the commands. */
#pragma once

#include "host_side/late_command.h"

/* Says from first rounds whether the plain run goes wrong for want of a wait at this command. */
bool seems_to_be_cause(HostSearch *search, LateCommand late);
/* `is_wrong` says that the recorded run went wrong, and that waits cure it. This gives FAULT_NONE
 * if the effect does not repeat, or is one that a correct app may show. */
Conclusion judge_late_command(HostSearch *search, LateCommand late, bool is_wrong);
