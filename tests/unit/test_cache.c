/* Checks what a cache keeps and what it removes. */
#include "base/cache.h"
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"

#include <stdlib.h>

#include "in_folder.h"

enum { ENTRY_BYTES = 1000 };

static const DirectoryKind kind = {.name = "test"};

static bool fill(const void *works, const char *folder)
{
    const char *text = text_format(&arena, "%*s", ENTRY_BYTES, "");
    return file_write(path_join(&arena, folder, "data"), text, 0600, &error) && works;
}

/* It has room for two entries. */
static Cache new_cache(void)
{
    return (Cache){path_join(&arena, parent, unique_name(&arena)), &kind, 5 * ENTRY_BYTES / 2};
}

static bool add(const Cache *cache, const char *name, time_t used)
{
    const char *folder = cache_add(&arena, cache, name, ENTRY_BYTES, fill, "");
    if (folder)
        file_set_time(path_join(&arena, folder, MARK_FILE), (struct timespec){.tv_sec = used});
    return folder;
}

static const char *names(const Cache *cache)
{
    return words_join(&arena, directory_names(&arena, cache->folder), " ");
}

TEST(the_entry_that_was_used_longest_ago_goes_first)
{
    Cache cache = new_cache();
    int *lock;
    assert_true(add(&cache, "a", 1));
    assert_true(add(&cache, "b", 2));
    assert_non_null(cache_use(&arena, &cache, "a", &lock));
    close_descriptor(lock);
    assert_true(add(&cache, "c", 3));
    assert_string_equal(names(&cache), "a c");
}

TEST(an_entry_in_use_stays)
{
    Cache cache = new_cache();
    int *lock;
    assert_true(add(&cache, "a", 1));
    assert_true(add(&cache, "b", 2));
    assert_non_null(cache_use(&arena, &cache, "a", &lock));
    assert_non_null(cache_use(&arena, &cache, "b", &lock));
    assert_non_null(cache_use(&arena, &cache, "b", &lock));
    assert_false(add(&cache, "c", 3));
    assert_string_equal(names(&cache), "a b");
}

TEST(what_lacks_the_mark_is_neither_used_nor_removed)
{
    Cache cache = new_cache(), other = new_cache();
    int *lock;
    const char *mine = path_join(&arena, cache.folder, "mine");
    assert_true(add(&other, "a", 1));
    assert_true(make_directories(mine, 0700, &error));
    assert_true(fill("", mine));
    assert_true(make_symbolic_link(path_join(&arena, other.folder, "a"),
                                   path_join(&arena, cache.folder, "link"), &error));
    assert_null(cache_use(&arena, &cache, "mine", &lock));
    assert_null(cache_use(&arena, &cache, "link", &lock));
    assert_false(cache_remove(&cache, "mine"));
    assert_false(add(&cache, "mine", 1));
    assert_true(add(&cache, "a", 1));
    assert_true(add(&cache, "b", 2));
    assert_true(add(&cache, "c", 3));
    assert_string_equal(names(&cache), "b c link mine");
    assert_string_equal(names(&other), "a");
}

TEST(an_entry_that_is_too_large_or_unfinished_leaves_nothing)
{
    Cache cache = new_cache();
    assert_true(add(&cache, "a", 1));
    assert_null(cache_add(&arena, &cache, "b", cache.most_bytes + 1, fill, ""));
    assert_null(cache_add(&arena, &cache, "b", ENTRY_BYTES, fill, NULL));
    assert_string_equal(names(&cache), "a");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_entry_that_was_used_longest_ago_goes_first),
        cmocka_unit_test(an_entry_in_use_stays),
        cmocka_unit_test(what_lacks_the_mark_is_neither_used_nor_removed),
        cmocka_unit_test(an_entry_that_is_too_large_or_unfinished_leaves_nothing),
    };
    return RUN_IN_FOLDER(tests);
}
