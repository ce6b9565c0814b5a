#include "watch/observation.h"

const char *mode_word(Mode mode)
{
    static const char *const words[] = {"client", "standalone", "plain"};
    return words[mode];
}

const char *phase_word(Phase phase)
{
    static const char *const words[] = {"launch", "startup", "running", "exit", "tool"};
    return words[phase];
}
