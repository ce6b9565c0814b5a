/* This is the part of the fixed text that the reproducers of all APIs share. */
#pragma once

#include "reproducer/value_rule.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PASSED = 0, FAILED = 1, COULD_NOT_TRY = 2, SHOWN_VALUES = 8 };

extern unsigned long time_limit;

int run_in_child(void (*work)(void));
void finish(int verdict) __attribute__((noreturn));
void allow_time(unsigned long times);
bool read_number(const char *text, unsigned long least, unsigned long *number);
bool is_wanted(const char *wanted, unsigned number, const char *name);
void *allocate(size_t size);
unsigned char *read_file(const char *path, size_t *size);
ValueRule exact_rule(ValueRule rule);
void print_wrong_element(const ValueRule *rule, const unsigned char *expected,
                         const unsigned char *actual, size_t place, size_t element);
