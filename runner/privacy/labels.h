/* A label is text that shows the text after it to be private: a tag, a header, or the start of a
 * URL or of a home directory's path. */
#pragma once

#include "base/text.h"

/* An app gets this in the place of a key or a password. It has the form of an account key. */
#define STAND_IN_KEY "00000000000000000000000000000000"
#define ANONYMOUS_USER "volunteer"
#define ANONYMOUS_TEAM "team"
#define ANONYMOUS_HOST "host.invalid"
#define ANONYMOUS_RUN "/run-directory"

/* The kinds of private text differ in how sure we are, and so in where they may be replaced. They
 * are bits, which can be combined. */
enum {
    /* This is a known key or password, or the value of one of BOINC's tags for those. */
    PRIVATE_SECRET = 1 << 0,
    /* This is in a URL or a generic tag, where it may also be an example from a manual. */
    PRIVATE_LIKELY_SECRET = 1 << 1,
    /* This is a known password that is also an ordinary word or a number. */
    PRIVATE_WORD_SECRET = 1 << 2,
    PRIVATE_NAME = 1 << 3, /* This is a known name or id of the volunteer or the host. */
    /* A label marks this as a name or an id, though it may be someone else's. */
    PRIVATE_LIKELY_NAME = 1 << 4,
    PRIVATE_KEY_SHAPE = 1 << 5, /* This is any run of 32 hexadecimal digits. */
};
enum {
    ALL_SECRETS = PRIVATE_SECRET | PRIVATE_LIKELY_SECRET | PRIVATE_WORD_SECRET,
    ALL_NAMES = PRIVATE_NAME | PRIVATE_LIKELY_NAME,
};

typedef enum {
    VALUE_TEXT,   /* The value counts only in an element. */
    VALUE_KEY,    /* It counts in an element, and in `name=value` if it is long enough. */
    VALUE_TOKEN,  /* It counts as a key does, but must be long in an element too. */
    VALUE_NUMBER, /* It counts in an element and in `name=value`. */
    VALUE_LINE,   /* It runs up to one of the characters in the label's `ends`. */
    VALUE_URL,
} ValueShape;

typedef struct {
    /* These are joined by '|', and each has four bytes or more. Texts in lower case are found in
     * any case. */
    const char *texts;
    ValueShape shape;
    unsigned kind;
    const char *replacement, *ends;
} Label;

/* The table ends with a row whose texts are NULL. */
extern const Label labels[];

typedef struct {
    size_t start, length; /* `start` is an offset in the text after the label. */
    const char *replacement;
    /* If set, the same value is private in other places too, where it has no label. */
    bool is_private_anywhere;
} LabelledValue;

typedef LIST(LabelledValue) LabelledValues;

/* Finds the private values in the text `after` a label. `before` is the character before the label,
 * or NUL. Values that were replaced earlier are left out, and so are placeholders such as the %s of
 * a format. */
LabelledValues values_after_label(Arena *arena, const Label *label, char before, const char *after);
