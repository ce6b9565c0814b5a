#include "probe/cuda_driver/forcing/hook.h"

bool forcing_attach(void)
{
    return false;
}

void forcing_before(Work *work)
{
    (void)work;
}

CUresult forcing_after(Work *work, CUresult status)
{
    (void)work;
    return status;
}
