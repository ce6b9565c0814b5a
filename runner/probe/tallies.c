/* A hash table of names that several processes fill at once. */
#include "probe/recorder.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_NAME = 1000 };

/* Together these leave the table a quarter empty. */
static const uint32_t most_of_kind[TALLY_KINDS] = {
    [TALLY_CALL] = 1536, [TALLY_KERNEL] = 4096, [TALLY_ERROR] = 256, [TALLY_DEVICE] = 64};

/* FNV-1a. At 64 bits the hash can stand for the name. */
static uint64_t hash_of(TallyKind kind, const char *name)
{
    uint64_t hash = 0xcbf29ce484222325 + kind;
    for (const unsigned char *at = (const unsigned char *)name; *at; at++)
        hash = (hash ^ *at) * 0x100000001b3;
    return hash ? hash : 1;
}

static void give_name(Tally *tally, TallyKind kind, const char *name)
{
    uint32_t length = (uint32_t)strnlen(name, LONGEST_NAME);
    uint32_t offset = atomic_fetch_add(&ledger->text_used, length + 1);
    if (offset < LEDGER_TEXT_BYTES - LONGEST_NAME)
        memcpy(ledger->text + offset, name, length);
    tally->text_offset = offset;
    tally->kind = kind;
    ledger->tallies_of_kind[kind]++;
}

TallyId tally_named(TallyKind kind, const char *name)
{
    uint64_t hash = hash_of(kind, name);
    for (uint64_t step = 0; step < LEDGER_TALLIES; step++) {
        TallyId id = (TallyId)(((hash >> 16) + step) % LEDGER_TALLIES);
        uint64_t found = ledger->hashes[id];
        if (id < TALLY_KINDS)
            continue;
        if (!found && ledger->tallies_of_kind[kind] >= most_of_kind[kind])
            break;
        if (!found && atomic_compare_exchange_strong(&ledger->hashes[id], &found, hash)) {
            give_name(&ledger->tallies[id], kind, name);
            return id;
        }
        if (found == hash)
            return id;
    }
    return kind;
}

void record_error(const char *where, const char *what)
{
    char text[400];
    snprintf(text, sizeof text, "%s: %s", where, what);
    ledger->tallies[tally_named(TALLY_ERROR, text)].count++;
}
