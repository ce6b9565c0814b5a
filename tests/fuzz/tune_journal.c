/* Fuzzes the reading of tune's journal, and the reports that are made from its trials. */
#include "tune/tune_journal.h"
#include "fuzz.h"
#include "tune/ranking.h"
#include "tune/tune_report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    scratch_file(&arena, JOURNAL_FILE, data, size);
    AUTO_JSON json_t *header = journal_header(scratch_directory());
    CLEANUP(journal_release) Journal journal = {0};
    journal_load(&arena, scratch_directory(), &tune_journal, header, &journal, IGNORED_ERROR);
    Task task = task_new();
    TuneFindings findings = {&task, .summary = "", .directory = scratch_directory()};
    Row rows[3] = {0};
    for (unsigned i = 0; i < COUNT_OF(rows); i++) {
        rows[i].setting = (Setting){.arguments = "", .cmdline = "", .tasks = i + 1, .changes = i};
        *LIST_ADD(&arena, &findings.table.rows) = &rows[i];
    }
    for (size_t i = 0; i < journal.entries.count; i++)
        *LIST_ADD(&arena, &rows[i % COUNT_OF(rows)].trials) =
            *(const Measurement *)journal.entries.items[i]->result;
    findings.best = winner_of(&findings.table);
    REQUIRE(!findings.best || !(row_failure(findings.best) || row_difference(findings.best)));
    REQUIRE(!strchr(tune_text(&arena, &findings, false), '\033'));
    AUTO_JSON json_t *report = json_loads(tune_json(&arena, &findings), 0, NULL);
    REQUIRE(json_is_array(json_at(report, "rows")));
    return 0;
}
