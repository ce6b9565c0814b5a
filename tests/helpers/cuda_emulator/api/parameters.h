/* These give names to the parameters of a row of calls.h, so that a macro can define its call. */
#pragma once

#define TWELFTH(a, b, c, d, e, f, g, h, i, j, k, l, ...) l
#define NUMBERED(each, ...)                                                                        \
    TWELFTH(__VA_ARGS__, LAST_11, LAST_10, LAST_9, LAST_8, LAST_7, LAST_6, LAST_5, LAST_4, LAST_3, \
            LAST_2, LAST_1, )                                                                      \
    (each, __VA_ARGS__)
#define LAST_1(each, type) each(type, last)
#define LAST_2(each, type, ...) each(type, p2), LAST_1(each, __VA_ARGS__)
#define LAST_3(each, type, ...) each(type, p3), LAST_2(each, __VA_ARGS__)
#define LAST_4(each, type, ...) each(type, p4), LAST_3(each, __VA_ARGS__)
#define LAST_5(each, type, ...) each(type, p5), LAST_4(each, __VA_ARGS__)
#define LAST_6(each, type, ...) each(type, p6), LAST_5(each, __VA_ARGS__)
#define LAST_7(each, type, ...) each(type, p7), LAST_6(each, __VA_ARGS__)
#define LAST_8(each, type, ...) each(type, p8), LAST_7(each, __VA_ARGS__)
#define LAST_9(each, type, ...) each(type, p9), LAST_8(each, __VA_ARGS__)
#define LAST_10(each, type, ...) each(type, p10), LAST_9(each, __VA_ARGS__)
#define LAST_11(each, type, ...) each(type, p11), LAST_10(each, __VA_ARGS__)
#define TYPE_AND_NAME(type, name) type name
#define NAME_ALONE(type, name) name
#define PARAMETERS(...) NUMBERED(TYPE_AND_NAME, __VA_ARGS__)
#define ARGUMENTS(...) NUMBERED(NAME_ALONE, __VA_ARGS__)
