/* Leaves a pattern in local and private memory, where the next kernel finds it on most devices. */
kernel void leave_pattern(uint pattern)
{
    volatile local uint shared[8000];
    volatile uint own[512];
    for (size_t i = get_local_id(0); i < 8000; i += get_local_size(0))
        shared[i] = pattern;
    for (size_t i = 0; i < 512; i++)
        own[i] = pattern;
}
