#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "compare/validator_files.h"
#include "unit.h"

/* Makes unit/judge, unit/a/table, unit/b/table, and a file outside to which unit/link leads. */
static Rules rules_in(Arena *arena, const char *folder)
{
    Error error;
    FOR_EACH (name, text_split(arena, "unit/judge unit/a/table unit/b/table outside", " ")) {
        const char *path = path_join(arena, folder, *name);
        assert_true(make_parent_directories(path, 0700, &error));
        assert_true(file_write(path, *name, 0700, &error));
    }
    assert_true(make_symbolic_link("../outside", path_join(arena, folder, "unit/link"), &error));
    AUTO_JSON json_t *rule = json_pack("{s:s s:s}", "method", "validator", "command",
                                       "./judge a/table --with=b/table ./link {expected} {actual}");
    Rules rules = {0};
    assert_true(
        rules_from_json(arena, path_join(arena, folder, "unit/rule.json"), rule, &rules, &error));
    return rules;
}

TEST(the_users_validator_is_copied_whole)
{
    SCOPED_ARENA(arena);
    AUTO_REMOVE const char *folder = NULL;
    Error error;
    assert_true(make_temporary_directory(&arena, NULL, &folder, &error));
    Rules rules = rules_in(&arena, folder), copied = rules;
    assert_true(validators_copy(&arena, &copied, path_join(&arena, folder, "saved"), NULL, &error));
    assert_string_equal(copied.items[0].command,
                        "validator/judge validator/table --with=validator/2/table validator/link "
                        "{expected} {actual}");
    assert_non_null(path_of_command(&arena, path_join(&arena, folder, "saved/validator/judge")));
    assert_int_equal(validator_files(&arena, rules).count, 4);
}

TEST(a_work_unit_cannot_have_a_file_from_outside_copied)
{
    SCOPED_ARENA(arena);
    AUTO_REMOVE const char *folder = NULL;
    Error error;
    assert_true(make_temporary_directory(&arena, NULL, &folder, &error));
    Rules rules = rules_in(&arena, folder);
    rules.items[0].work_unit = path_join(&arena, folder, "unit");
    const char *saved = path_join(&arena, folder, "saved");
    Words warnings = {0};
    assert_true(validators_copy(&arena, &rules, saved, &warnings, &error));
    assert_int_equal(tree_names(&arena, saved).count, 3);
    assert_int_equal(warnings.count, 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_users_validator_is_copied_whole),
        cmocka_unit_test(a_work_unit_cannot_have_a_file_from_outside_copied),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
