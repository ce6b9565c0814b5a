#include "tool/contents.h"

#include "base/child.h"
#include "base/path.h"
#include "base/write.h"
#include "slot/environment.h"

enum { LARGEST_ASKED_BYTES = 4 << 20, QUERY_SECONDS = 60 };

Answer report_holds_gpu_work(const ToolPlan *plan)
{
    SCOPED_ARENA(scratch);
    const KnownTool *known = plan->known;
    if (!known || !known->query[0] || !plan->reports.count)
        return UNKNOWN;
    Words files = fresh_report_files(&scratch, plan->reports.items);
    if (!files.count || file_stamp(files.items[0]).size > LARGEST_ASKED_BYTES)
        return UNKNOWN;
    const char *spare = path_join(&scratch, plan->directory, "query.sqlite");
    Words argv = WORDS(&scratch, plan->program);
    FOR_EACH_ROW (word, known->query)
        if (*word)
            words_add(&scratch, &argv, text_equal(*word, "{spare}") ? spare : *word);
    words_add(&scratch, &argv, files.items[0]);
    ChildCommand query = {argv, environment_with(&scratch, plan->variables),
                          .seconds = QUERY_SECONDS};
    const char *answer = command_output(&scratch, &query, NULL);
    remove_tree(spare);
    return matches_any(known->query_finds_work, answer) ? YES
           : matches_any(known->empty_lines, answer)    ? NO
                                                        : UNKNOWN;
}
