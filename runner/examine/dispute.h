/* A dispute is about the elements in which two results of one launch differ. Each further result is
 * judged by what it has in just those elements. */
#pragma once

#include "examine/examination.h"
#include "values/element.h"

typedef struct {
    ValueHints hints;
    const ElementType *type;
    bool is_guessed; /* The type of the elements is not known for sure. */
    Bytes before, expected, actual;
    Elements elements; /* They are in order. */
} DisputedBuffer;

typedef struct {
    Arena *arena;
    LIST(DisputedBuffer) buffers; /* There is one for each of the excerpt's. */
    uint64_t count;               /* This is the number of disputed elements. */
    bool uses_atomics;
} Dispute;

/* Rounding is not disputed, and in a kernel with atomics, nor is a value that only moved. */
Dispute dispute_between(const Examination *exam, Contents expected, Contents actual);
/* Keeps only the elements in which `other` is unlike `actual` too. Gives false, and changes
 * nothing, if there are none. */
bool dispute_narrow(Dispute *dispute, Contents other);
/* Gives the first buffer that has a disputed element. There must be one. */
const DisputedBuffer *first_disputed(const Dispute *dispute);
bool disputes_byte(const Dispute *dispute, int64_t offset);
/* Gives false for an integer, and for what may be one. */
bool disputed_reals(const DisputedBuffer *buffer, uint64_t element, double *expected,
                    double *actual);

typedef enum { SIDES_UNKNOWN, SIDES_WITH_EXPECTED, SIDES_WITH_ACTUAL, SIDES_WITH_NEITHER } Siding;

/* If only some work-groups ran, only the elements that they changed count. */
Siding siding_of(const Dispute *dispute, Contents contents, bool is_partial);

/* A movement holds how far some variants of the launch have moved each disputed element. */
typedef struct {
    double *distances; /* This is NULL until a variant has been added. */
} Movement;

void movement_add(const Dispute *dispute, Contents from, Contents to, Movement *movement);
/* An element counts as changed if `factor` times its movement covers its disputed error. */
Effect movement_effect(const Dispute *dispute, Movement movement, double factor);
