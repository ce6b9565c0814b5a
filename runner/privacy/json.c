#include "privacy/json.h"

#include "base/escape.h"

void scrub_json(Scrubber *scrubber, const Treatment *treatment, json_t *value, const char *name)
{
    const char *text = json_string_value(value);
    const char *clean = text ? scrub_text(scrubber, treatment, text, name) : NULL;
    if (clean != text)
        json_string_set(value, as_utf8(scrubber->arena, clean));
    FOR_EACH_JSON (item, value)
        scrub_json(scrubber, treatment, item, name);
    for (void *at = json_object_iter(value); at; at = json_object_iter_next(value, at))
        scrub_json(scrubber, treatment, json_object_iter_value(at), name);
}
