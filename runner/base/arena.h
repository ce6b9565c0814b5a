/* An arena is memory that is freed all at once. This file also has growable lists that live in one.
 *
 * A task, its slot and its report share one lifetime, so they share one arena and nothing in them
 * is freed separately. Allocation returns zeroed memory and never fails: see `out_of_memory`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define CLEANUP(function) __attribute__((cleanup(function), unused))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef struct {
    struct ArenaBlock *newest;
    struct ArenaCleanup *cleanups;
} Arena;

/* Ends the program through the handler that `main` has set, which must allocate nothing. Callers
 * could not report the failure themselves, since even an error's text needs memory. */
_Noreturn void out_of_memory(void);
void set_out_of_memory_handler(void (*handler)(void));

#define SCOPED_ARENA(name) CLEANUP(arena_release) Arena name = {0}

__attribute__((returns_nonnull)) void *arena_alloc(Arena *arena, size_t size);
void arena_release(Arena *arena);
/* Ties something that a library has allocated to the arena, by having `arena_release` call
 * `release(resource)` before it frees the arena's own memory. */
void arena_on_release(Arena *arena, void (*release)(void *resource), void *resource);
/* Copies a local value into the arena, so that it outlives its function. */
#define ARENA_COPY(arena, value) arena_copy(arena, &(value), sizeof(value))
__attribute__((returns_nonnull)) void *arena_copy(Arena *arena, const void *value, size_t size);

/* A list always has one zeroed item past its end, so a list of pointers can serve as an argv. */
#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

/* Appends a zeroed item and returns its address, which is valid until the next append. */
#define LIST_ADD(arena, list)                                                                      \
    ((list)->items = list_reserve(arena, (list)->items, (list)->count, &(list)->capacity,          \
                                  sizeof(__typeof__(*(list)->items))),                             \
     &(list)->items[(list)->count++])

/* The list is evaluated once, so it may be a call. The outer loop runs once, to hold that value. */
#define FOR_EACH(item, list)                                                                       \
    for (__typeof__(list) item##_list = list, *item##_pending = &item##_list; item##_pending;      \
         item##_pending = NULL)                                                                    \
        for (__typeof__(*item##_list.items) *item = item##_list.items;                             \
             item && item < item##_list.items + item##_list.count; item++)

#define LIST_EXTEND(arena, list, more)                                                             \
    FOR_EACH (added, more)                                                                         \
    *LIST_ADD(arena, list) = *added

/* An empty list has no array, which qsort must not be given. */
#define LIST_SORT(list, compare)                                                                   \
    ((list).count ? qsort((list).items, (list).count, sizeof(__typeof__(*(list).items)), compare)  \
                  : (void)0)

int compare_doubles(const void *left, const void *right);

#define FOR_EACH_ROW(row, table)                                                                   \
    for (__typeof__(&(table)[0]) row = (table); row < (table) + COUNT_OF(table); row++)

__attribute__((returns_nonnull)) void *list_reserve(Arena *arena, void *items, size_t count,
                                                    size_t *capacity, size_t item_size);
