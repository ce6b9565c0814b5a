/* This is for tests that share an arena, and write below one temporary folder. Include it last,
 * since parameters in other headers would shadow its names. */
#pragma once

#include "unit.h"

#include "base/temporary.h"

static Arena arena;
static Error error;
static const char *parent;

static int make_parent(void **state __attribute__((unused)))
{
    return !make_temporary_directory(&arena, NULL, &parent, &error);
}

static int remove_parent(void **state __attribute__((unused)))
{
    remove_temporary_directory(&parent);
    arena_release(&arena);
    return 0;
}

#define RUN_IN_FOLDER(tests) cmocka_run_group_tests(tests, make_parent, remove_parent)
