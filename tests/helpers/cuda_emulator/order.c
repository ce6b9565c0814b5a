/* Chooses the order in which blocks and warps run. */
#include "emulator.h"

#include <fcntl.h>
#include <unistd.h>

enum { MIXING_ROUNDS = 16 };

static uint64_t hash_of(uint64_t value)
{
    value = (value ^ value >> 31) * 0x9e3779b97f4a7c15;
    value = (value ^ value >> 29) * 0x9e3779b97f4a7c15;
    return value ^ value >> 32;
}

/* Each process appends one byte to a file, so that all share the count. */
static bool is_steady_process(void)
{
    static uint64_t number;
    if (!settings.steady)
        return false;
    if (!number) {
        int file = open(settings.counter, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
        if (file < 0 || write(file, ".", 1) != 1)
            refuse("steady needs a counter that can be written", settings.counter);
        number = (uint64_t)lseek(file, 0, SEEK_CUR);
        close(file);
    }
    return number <= settings.steady;
}

uint64_t new_shuffle(void)
{
    return IS(order, "shuffled") && !is_steady_process() ? hash_of(now()) | 1 : 0;
}

/* In each round, places pair up, and each pair draws whether to swap. So any order can come, and
 * two runs of a race seldom agree. */
static uint64_t shuffled(uint64_t place, uint64_t count, uint64_t shuffle)
{
    for (int round = 0; round < MIXING_ROUNDS; round++) {
        shuffle = hash_of(shuffle + 1);
        uint64_t partner = (shuffle % count + count - place) % count;
        if (hash_of(shuffle + (place > partner ? place : partner)) & 1)
            place = partner;
    }
    return place;
}

uint64_t in_order(uint64_t turn, uint64_t count, uint64_t shuffle)
{
    if (shuffle)
        return shuffled(turn, count, shuffle);
    return IS(order, "reverse") && !is_steady_process() ? count - 1 - turn : turn;
}
