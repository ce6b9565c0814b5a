#include "common.h"
#include "kernel.h"

VARIABLE(GLOBAL, Word, total, );
VARIABLE(GLOBAL, Word *, total_pointer, ) = &total;
VARIABLE(GLOBAL, Part *, parts, ); // NOLINT(bugprone-sizeof-expression)
VARIABLE(STATIC, Word, hidden, [4]) = {1, 2, 3, 4};
VARIABLE(CONSTANT, Word, weights, [8]);

#define MIX_INTO(place, key)                                                                       \
    do {                                                                                           \
        Word before = GET(place);                                                                  \
        PUT(place, MIX(before, key));                                                              \
    } while (0)

KERNEL(scramble, PLAIN, (Word *, data), (Word, key))
{
    MIX_INTO(data[INDEX], key);
}

KERNEL(produce, PLAIN, (Word *, to), (Word, key), (Word, last), (Word, milliseconds))
{
    Word index = INDEX;
    DELAY(milliseconds * 1000000ULL);
    if (index <= last)
        PUT(to[index], MIX(index, key));
}

KERNEL(combine, PLAIN, (Word *, data), (Word *, from), (long long, shift), (Word, mask))
{
    MIX_INTO(data[INDEX], GET(from[INDEX + shift]) & mask);
}

KERNEL(gather, PLAIN, (Word *, data), (Word *, table), (Word *, indexes))
{
    Word index = GET(indexes[INDEX]);
    MIX_INTO(data[INDEX], GET(table[index]));
}

KERNEL(count_up, PLAIN)
{
    LOCAL_VARIABLE(Word, calls, "_ZZ8count_upE5calls");
    Word count = GET(calls) + 1, *sum = GET(total_pointer);
    PUT(calls, count);
    PUT(hidden[count % 4], GET(hidden[count % 4]) + count);
    PUT(*sum, GET(*sum) + count);
}

KERNEL(weigh, PLAIN, (Word *, data))
{
    MIX_INTO(data[INDEX], GET(weights[INDEX % 8]) + GET(hidden[INDEX % 4]) + GET(total));
}

KERNEL(follow_pointers, PLAIN)
{
    Part *part = GET(parts) + BLOCK_X;
    Word *numbers = GET(part->numbers), *from_one = GET(part->from_one), *sum = GET(part->total);
    MIX_INTO(numbers[THREAD], GET(from_one[INDEX + 1]) + GET(*sum));
}

KERNEL(take_step, PLAIN, (Word *, data), (unsigned char, which), (Step, step))
{
    MIX_INTO(data[INDEX], step.keys[which] + (Word)step.small + (Word)step.large);
}

KERNEL(take_float, FLOATS, (Word *, data), (float, key))
{
    MIX_INTO(data[INDEX], (Word)key);
}

KERNEL(look_up, FLOATS, (Word *, data), (unsigned long long, table))
{
    MIX_INTO(data[INDEX], (Word)FETCH(table, (int)INDEX));
}

KERNEL(relax, FLOATS | DOUBLES, (float *, singles), (double *, doubles), (float, rate))
{
    float single = GET(singles[INDEX]) * rate + 0.3F;
    PUT(singles[INDEX], single);
    PUT(doubles[INDEX], GET(doubles[INDEX]) * 0.7 + single);
}

KERNEL(append, ATOMIC_RESULT, (Word *, list), (Word *, length), (Word *, data))
{
    Word value = GET(data[INDEX]);
    JITTER();
    if (value % 4 == 0) {
        Word place = ATOMIC_ADD(*length, 1U);
        PUT(list[place], value);
    }
}

/* Several threads write each element, and all agree on its low bits. */
KERNEL(claim, PLAIN, (Word *, owners))
{
    JITTER();
    PUT(owners[INDEX % COUNT], INDEX);
}

KERNEL(reverse, SHARED_MEMORY, (Word *, data))
{
    DYNAMIC_SHARED(Word, space);
    if (BEFORE_BARRIER)
        PUT(space[THREAD], GET(data[INDEX]));
    BARRIER();
    PUT(data[INDEX], GET(space[BLOCK - 1 - THREAD]));
}

KERNEL(reverse_hastily, SHARED_MEMORY, (Word *, data))
{
    SHARED(Word, tile, BLOCK);
    JITTER();
    PUT(tile[THREAD], GET(data[INDEX]));
    PUT(data[INDEX], GET(tile[BLOCK - 1 - THREAD]));
}

KERNEL(mix_neighbours, PLAIN, (Word *, data))
{
    JITTER();
    MIX_INTO(data[INDEX], GET(data[(INDEX + BLOCK) % COUNT]));
}
