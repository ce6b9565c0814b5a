/* Fuzzes the search for private text, which reads whatever an app or another person has written. */
#include "fuzz.h"
#include "privacy/scrub.h"

#define KEY "9d41c07be2a85f3610cd77ab04e9b2f1"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const Treatment all = {ALL_SECRETS | ALL_NAMES, PRIVATE_KEY_SHAPE, "{}"};
    SCOPED_ARENA(arena);
    Scrubber scrubber = scrubber_new(&arena, privacy_new(&arena));
    privacy_add_secret(&arena, &scrubber.privacy, KEY);
    privacy_add_name(&arena, &scrubber.privacy, text_slice(&arena, (const char *)data, size % 16),
                     ANONYMOUS_USER);
    /* The first byte keeps the data from being taken for an archive, whose length may change. */
    Buffer content = {0};
    buffer_add(&arena, &content, "-", 1);
    buffer_add(&arena, &content, (const char *)data, size / 2);
    buffer_add(&arena, &content, KEY, strlen(KEY));
    buffer_add(&arena, &content, (const char *)data + size / 2, size - size / 2);
    const char *path = scratch_file(&arena, "data", content.items, content.count);
    Error error;
    if (!scrub_file(&scrubber, &all, path, "data", NULL, &error))
        return 0;
    Buffer clean = file_part(&arena, path, 0, 1 << 24);
    REQUIRE(!memmem(clean.items, clean.count, KEY, strlen(KEY)));
    REQUIRE(!memchr(data, '\0', size) || clean.count == content.count);
    return 0;
}
