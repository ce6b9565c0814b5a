#include "emulator.h"

const ModuleCode *builtin_module(UNUSED const char *ptx)
{
    return NULL;
}
