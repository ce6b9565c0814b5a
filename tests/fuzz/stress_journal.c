/* Fuzzes the reading of a stress test's journal, and the reports that are made from it. */
#include "stress/stress_journal.h"
#include "fuzz.h"
#include "stress/stress_report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    scratch_file(&arena, JOURNAL_FILE, data, size);
    AUTO_JSON json_t *header = journal_header(scratch_directory());
    CLEANUP(journal_release) Journal journal = {0};
    StressFindings findings = {.directory = scratch_directory()};
    journal_load(&arena, findings.directory, &stress_journal, header, &journal, IGNORED_ERROR);
    FOR_EACH (entry, journal.entries)
        *LIST_ADD(&arena, &findings.tasks) = *(const TaskFindings *)(*entry)->result;
    REQUIRE(!strchr(stress_text(&arena, &findings, false), '\033'));
    AUTO_JSON json_t *report = json_loads(stress_json(&arena, &findings), 0, NULL);
    REQUIRE(json_number_at(report, "passed") == (double)stress_totals(&findings).passed);
    return 0;
}
