/* This is texture.ptx for the emulator. nvcc no longer knows texture references. */
#include "common.h"
#include "kernel.h"

VARIABLE(TEXTURE, char, table, );

KERNEL(add_from_texture, FLOATS, (Word *, data))
{
    PUT(data[INDEX], GET(data[INDEX]) + (Word)FETCH(&table, (int)INDEX));
}
