/* Fuzzes the reading of a wrapper's job, and with it the scanner of BOINC's XML. */
#include "task/job.h"
#include "fuzz.h"
#include "task/app_config_check.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    const char *text = text_slice(&arena, (const char *)data, size);
    WrapperJob job = job_parse(&arena, text_format(&arena, "<job_desc><task>%s", text));
    /* The changed job is cut together at these offsets. */
    size_t previous_end = 0;
    FOR_EACH (child, job.children) {
        FOR_EACH (setting, child->variables) {
            REQUIRE(previous_end <= setting->begin && setting->end <= strlen(job.text));
            REQUIRE(job.text[setting->begin] == '<' && job.text[setting->end - 1] == '>');
            previous_end = setting->end;
        }
    }
    scratch_file(&arena, "app_config.xml", data, size);
    app_config_unread_by_client(&arena, scratch_directory());
    return 0;
}
