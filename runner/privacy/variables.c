#include "privacy/variables.h"

/* These are matched against names in lower case. */
#define SECRET_NAMES                                                                               \
    "*token*|*secret*|*passw*|*passphrase*|*credential*|*cookie*|*authenticator*|*authorization*|" \
    "*key|*key[_-]*|auth|*[_-]auth|auth[_-]*|*[_-]auth[_-]*|pass|*[_-]pass|*[_-]pw|*[_-]pwd"

bool is_named_as_secret(const char *word)
{
    SCOPED_ARENA(scratch);
    return matches_any(SECRET_NAMES,
                       text_lower(&scratch, text_slice(&scratch, word, strcspn(word, "="))));
}

/* A path only says where a secret is kept. */
void privacy_learn_words(Arena *arena, Privacy *privacy, Words words)
{
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *equals = strchr(word, '=');
        const char *value = equals                                ? equals + 1
                            : *word == '-' && i + 1 < words.count ? words.items[i + 1]
                                                                  : "";
        if (is_named_as_secret(word) && *value != '/' && (equals || *value != '-'))
            privacy_add_secret(arena, privacy, value);
        else if (equals) /* An option such as --env=NAME=VALUE holds a variable. */
            privacy_learn_words(arena, privacy, WORDS(arena, value));
    }
}
