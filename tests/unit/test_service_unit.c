#include "base/path.h"
#include "base/write.h"
#include "bisect/exceptions.h"
#include "service/call_lists.h"
#include "service/devices.h"

#include "in_folder.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>

static const char *write_file(const char *name, const char *text)
{
    const char *path = path_join(&arena, parent, name);
    assert_true(make_parent_directories(path, 0777, &error));
    assert_true(file_write(path, text, 0666, &error));
    return path;
}

static bool read_service(const char *name, Service *service)
{
    setenv("SYSTEMD_UNIT_PATH", text_format(&arena, "%s/etc:%s/lib", parent, parent), 1);
    return service_read(&arena, &(ServiceRequest){.unit = name}, service, &error);
}

static Service service_of(const char *text)
{
    Service service;
    assert_true(read_service(write_file("one.service", text), &service));
    return service;
}

static const char *joined(ListItems items)
{
    Words words = {0};
    FOR_EACH (item, items)
        words_add(&arena, &words, item->text);
    return words_join(&arena, words, "|");
}

static void write_drop_in(const char *name, const char *word)
{
    write_file(name, text_format(&arena, "[Service]\nSupplementaryGroups=%s\n", word));
}

TEST(drop_ins_come_in_the_order_of_their_names_and_the_nearest_wins)
{
    write_drop_in("lib/a-b.service", "unit");
    write_drop_in("lib/a-b.service.d/1.conf", "first");
    write_drop_in("lib/a-b.service.d/2.conf", "overridden");
    write_drop_in("etc/a-.service.d/2.conf", "prefix");
    write_drop_in("etc/service.d/3.conf", "overridden");
    write_drop_in("lib/a-b.service.d/3.conf", "own");
    write_drop_in("lib/service.d/4.conf", "type");
    write_drop_in("lib/a-b.service.d/5.conf", "masked");
    write_drop_in("etc/a-b.service.d/6.conf.txt", "misnamed");
    write_drop_in("etc/alias.service.d/zzz.conf", "alias");
    assert_true(make_symbolic_link("/dev/null",
                                   path_join(&arena, parent, "etc/a-b.service.d/5.conf"), &error));
    assert_true(make_symbolic_link("../lib/a-b.service",
                                   path_join(&arena, parent, "etc/alias.service"), &error));
    FOR_EACH (name, WORDS(&arena, "a-b", "alias.service")) {
        Service service;
        assert_true(read_service(*name, &service));
        assert_string_equal(joined(service.supplementary_groups),
                            "unit|first|prefix|own|type|alias");
        assert_int_equal(service.unit.warnings.count, 1);
        assert_string_equal(unit_next_drop_in(&arena, &service.unit),
                            "/etc/systemd/system/a-b.service.d/zzz_2.conf");
    }
    remove_tree(path_join(&arena, parent, "etc"));
    remove_tree(path_join(&arena, parent, "lib"));
}

TEST(an_instance_uses_its_template_and_a_masked_unit_is_refused)
{
    Service service;
    write_file("lib/t@.service", "[Service]\nUser=%i\nEnvironment=A=%p,%n,%S,%%,5%\nGroup=%b\n");
    assert_true(read_service("t@me", &service));
    assert_string_equal(service.user.text, "me");
    assert_string_equal(joined(service.environment), "A=t,t@me.service,/var/lib,%,5%");
    assert_null(service.group.text);
    write_file("etc/t@me.service", "");
    assert_false(read_service("t@me", &service));
    assert_non_null(strstr(error.text, "masked"));
}

TEST(lines_are_continued_quoted_and_reset)
{
    Service service = service_of("\xEF\xBB\xBF[Service]\r\n"
                                 "ReadOnlyPaths=/old\r\nReadOnlyPaths=\r\n"
                                 "  ReadOnlyPaths = -/a \\\r\n# not this\r\n \"/b c\" -+/d bad\r\n"
                                 "Environment='A=1 2' B=\\x41\\t\"C\"\nProtectSystem=YES\n"
                                 "[Install]\nNice=3");
    assert_string_equal(joined(service.read_only), "-/a|/b c|-+/d");
    assert_int_equal(service.read_only.items[0].line->text.number, 4);
    assert_non_null(service.read_only.items[0].line->reason);
    assert_int_equal(service.lines.items[0].treatment, LINE_REPLACED);
    assert_string_equal(joined(service.environment), "A=1 2|B=A\tC");
    assert_int_equal(service.protect_system.value, 1);
    assert_null(service.nice.line);
}

TEST(an_invalid_line_leaves_the_earlier_value)
{
    Service service = service_of("Nice=1\n[Service]\nProtectSystem=strict\nProtectSystem=\n"
                                 "LimitAS=1G:2G\nLimitAS=2:1\nNice=20\n");
    assert_int_equal(service.protect_system.value, PROTECT_SYSTEM_STRICT);
    assert_int_equal(service.limits[RLIMIT_AS].value.rlim_cur, 1 << 30);
    assert_null(service.nice.line);
    assert_int_equal(service.unit.warnings.count, 1);
}

TEST(what_is_no_unit_is_refused)
{
    Service service;
    FOR_EACH (text,
              WORDS(&arena, "[Service\nNice=1", "[Service]\nUser=\xE9", "[Unit]\nA=b", "<a/>"))
        assert_false(read_service(write_file("bad.service", *text), &service));
}

TEST(an_environment_file_is_read_much_as_a_shell_would)
{
    Words variables = parse_environment_text(
        &arena,
        "# A=no\n A = b  c \r\nB='x\\\ny' \"\\$\\n\"\nC=a\\\nb\\ \nexport D=1\nnone\nE=i\"j\"");
    assert_string_equal(words_join(&arena, variables, "|"), "A=b  c|B=x\\\ny$\\n|C=ab |E=i\"j\"");
}

TEST(the_first_line_decides_what_a_list_of_families_means)
{
    Service service = service_of("[Service]\nRestrictAddressFamilies=AF_UNIX AF_INET\n"
                                 "RestrictAddressFamilies=~AF_INET\n");
    assert_int_equal(~denied_address_families(&arena, &service), 1 << AF_UNIX);
}

TEST(an_allowed_device_closes_the_policy)
{
    Service service = service_of("[Service]\nDevicePolicy=strict\nDeviceAllow=/dev/zero rw\n"
                                 "DeviceAllow=/dev/full r\n");
    assert_true(service_allows_device(&service, "/dev/zero"));
    assert_false(service_allows_device(&service, "/dev/full"));
    service = service_of("[Service]\nDeviceAllow=char-drm\n");
    assert_true(service_restricts_devices(&service));
    assert_true(service_allows_device(&service, "/dev/null"));
}

static bool is_read_only(const RefusedPath *refusal)
{
    return refusal->error_number == EROFS;
}

TEST(refused_paths_are_read_from_a_trace)
{
    const char *log = write_file(
        "trace", "7 openat(AT_FDCWD</s>, \"/a \\\"=\", O_WRONLY) = -1 EROFS (Read-only)\n"
                 "7 chdir(\"/b\") = 0\n8 mkdir(\"lost\", 0777) = -1 EROFS (Read-only)\n"
                 "7 mkdir(\"c\", 0777) = -1 EROFS (Read-only)\n"
                 "7 symlinkat(\"/t\", 3</d>, \"\\x65\") = -1 EROFS (Read-only)\n"
                 "7 access(\"/f\", R_OK) = -1 ENOENT (No such file)\n");
    Words paths = {0};
    FOR_EACH (refusal, read_refusals(&arena, log, is_read_only))
        words_add(&arena, &paths, refusal->path);
    assert_string_equal(words_join(&arena, paths, "|"), "/a \"=|/b/c|/d/e");
}

TEST(a_list_is_loosened_one_item_at_a_time)
{
    Service service =
        service_of("[Service]\nInaccessiblePaths=\"/a %%\"\nInaccessiblePaths=/b /c\n");
    Exceptions ways = ways_to_loosen(&arena, &service, &service.lines.items[1]);
    assert_int_equal(ways.count, 2);
    assert_string_equal(words_join(&arena, ways.items[0].lines, "|"),
                        "InaccessiblePaths=|InaccessiblePaths=\"/a %%\" /c");
}

static void a_quoted_word_stays_on_its_line(void **state)
{
    (void)state;
    assert_string_equal(quote_for_unit(&arena, "A=1\nB=\"\\%"), "\"A=1\\nB=\\\"\\\\%%\"");
    assert_string_equal(quote_for_unit(&arena, "A=1%"), "A=1%%");
    assert_string_equal(in_unit_quotes(&arena, "A=1%"), "\"A=1%%\"");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drop_ins_come_in_the_order_of_their_names_and_the_nearest_wins),
        cmocka_unit_test(an_instance_uses_its_template_and_a_masked_unit_is_refused),
        cmocka_unit_test(lines_are_continued_quoted_and_reset),
        cmocka_unit_test(an_invalid_line_leaves_the_earlier_value),
        cmocka_unit_test(what_is_no_unit_is_refused),
        cmocka_unit_test(an_environment_file_is_read_much_as_a_shell_would),
        cmocka_unit_test(the_first_line_decides_what_a_list_of_families_means),
        cmocka_unit_test(an_allowed_device_closes_the_policy),
        cmocka_unit_test(refused_paths_are_read_from_a_trace),
        cmocka_unit_test(a_list_is_loosened_one_item_at_a_time),
        cmocka_unit_test(a_quoted_word_stays_on_its_line),
    };
    return RUN_IN_FOLDER(tests);
}
