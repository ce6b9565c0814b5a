/* The words come from wudata_01.dat, and then from a words.txt beside the core, so that two copies
 * of the core can differ. The last of a name counts. P is a percentage. */
#include <stdlib.h>
#include <string.h>

#include "core.h"

static const char *const known[] = {
    "frames",              /* =N: the total in wuinfo_01.dat, by default 100. */
    "seconds",             /* =S: the whole unit takes this much longer. */
    "startup",             /* =S: each start takes this long before it reports progress. */
    "spin",                /* Time is spent on the CPU, and not asleep. */
    "checkpoint-every",    /* =P: by default 5; with 0 there is none. */
    "exit",                /* =N: the exit code, by default 100. */
    "exit-at",             /* =P: it ends there, and not at 100. */
    "crash-at",            /* =P: it writes through a null pointer. */
    "hang-at",             /* =P: it gets no further. */
    "once",                /* The four above apply only until one has happened. */
    "chatter",             /* While it hangs, its log grows and wuinfo_01.dat is rewritten. */
    "linger",              /* It hangs after it has written its result. */
    "log",                 /* =TEXT, to the end of the line: logged before it ends or hangs. */
    "no-result",           /* It writes no wuresults_01.dat. */
    "empty-result",        /* It writes one of no bytes. */
    "no-progress",         /* It writes no wuinfo_01.dat. */
    "progress-type",       /* =N: wuinfo_01.dat names this core type. */
    "ignore-signal",       /* It goes on when it is told to stop. */
    "signal-exit",         /* =N: the exit code when it is told to stop, by default 102. */
    "ignore-lifeline",     /* It outlives its client. */
    "ignore-checkpoint",   /* It always starts from the beginning. */
    "lossy-checkpoint",    /* It resumes at the right step, but with the first state. */
    "checkpoint-in-place", /* =S: the checkpoint is half written for this long. */
    "seed",                /* =N: each gives other positions. */
    "unrepeatable",        /* The positions differ in every run. */
    "particles",           /* =N: about this many are simulated by OpenMM. */
    "steps",               /* =N: in each frame. */
};

enum { MAX_WORDS = 64 };
static struct {
    const char *name, *value;
} words[MAX_WORDS];
static int count;

static void add(char *name)
{
    char *value = name + strcspn(name, "=");
    if (*value)
        *value++ = '\0';
    for (size_t i = 0; i < sizeof known / sizeof *known && count < MAX_WORDS; i++) {
        if (strcmp(known[i], name) == 0) {
            words[count].name = name;
            words[count++].value = value;
            return;
        }
    }
    log_line("ERROR:111: The stand-in cannot use the word '%s'", name);
    shut_down(BAD_FILE_FORMAT);
}

void words_add(char *text)
{
    const char *blank = " \t\r\n";
    while (*(text += strspn(text, blank))) {
        char *start = text;
        text += strcspn(text, strncmp(text, "log=", 4) == 0 ? "\n" : blank);
        if (*text)
            *text++ = '\0';
        add(start);
    }
}

const char *word(const char *name)
{
    for (int i = count - 1; i >= 0; i--)
        if (strcmp(words[i].name, name) == 0)
            return words[i].value;
    return NULL;
}

double word_number(const char *name, double otherwise)
{
    const char *value = word(name);
    if (!value || !*value)
        return otherwise;
    return strncmp(value, "0x", 2) == 0 ? (double)strtoul(value, NULL, 16) : strtod(value, NULL);
}

void words_log(void)
{
    for (int i = 0; i < count; i++)
        if (strcmp(words[i].name, "log") == 0)
            log_line("%s", words[i].value);
}
