#include "play/window_cache.h"

#include "base/cache.h"
#include "base/copy.h"
#include "base/file.h"
#include "base/mapped.h"
#include "base/path.h"
#include "base/variables.h"
#include "base/write.h"
#include "driver/survey.h"
#include "recording/format.h"

#include <inttypes.h>
#include <nettle/sha2.h>
#include <string.h>

#define FINDINGS_FILE "first-play.json"
#define MOST_CACHED_BYTES ((uint64_t)8 * 1000 * 1000 * 1000)

enum { NAME_BYTES = 16, MOST_FINDINGS_BYTES = 16 << 20 };

static const DirectoryKind window_kind = {.name = "cached window"};
static const char *const window_files[] = {MANIFEST_FILE, ENTRIES_FILE, DATA_FILE};

struct CachedWindow {
    Arena *arena;
    Cache cache;
    const char *name;
    int *lock; /* It is NULL unless the entry is in use. */
};

static void describe_file(Arena *arena, Buffer *key, const char *path)
{
    FileStamp stamp = file_stamp(path);
    buffer_format(arena, key, "%s %" PRId64 " %" PRId64 "\n", path, stamp.size, stamp.modified_ns);
}

static bool describe_cuda(Arena *arena, Buffer *key, Words variables)
{
    DriverUser user = {.variables = variables};
    Drivers drivers = survey_drivers(arena, WORDS(arena, API_CUDA), NULL, &user);
    const Driver *driver = drivers.items;
    if (!driver || driver->state != DRIVER_WORKS || !driver->path)
        return false;
    describe_file(arena, key, path_real(arena, driver->path));
    FOR_EACH (platform, driver->platforms)
        FOR_EACH (device, platform->devices)
            buffer_format(arena, key, "%s %s %s %s\n", platform->version, device->name, device->pci,
                          device->driver_version);
    Words environment = environment_with(arena, variables);
    words_sort(&environment);
    FOR_EACH (variable, environment)
        if (words_contain(variables, *variable) ||
            matches_any("*CUDA*|LD_*|NV*|__NV*",
                        text_slice(arena, *variable, strcspn(*variable, "="))))
            buffer_format(arena, key, "%zu %s\n", strlen(*variable), *variable);
    return true;
}

/* An OpenCL driver's work depends on more libraries and variables than can be listed. */
static bool (*const describe_driver[RECORDED_API_COUNT])(Arena *, Buffer *,
                                                         Words) = {[RECORDED_CUDA] = describe_cuda};

/* The file of entries has a hash of each piece of data, so it stands for the whole recording. */
static const char *name_of_window(Arena *arena, const SidePlay *play, const PlayFindings *findings)
{
    SCOPED_ARENA(scratch);
    const RecordingFacts *facts = recording_facts(play->recording);
    const char *entries, *player;
    Buffer key = {0};
    if (!describe_driver[facts->api_row](&scratch, &key, play->driver.variables) ||
        !file_md5(&scratch, path_join(&scratch, facts->path, ENTRIES_FILE), &entries,
                  IGNORED_ERROR) ||
        !player_program(&scratch, &player, IGNORED_ERROR))
        return NULL;
    describe_file(&scratch, &key, player);
    describe_file(&scratch, &key, path_real(&scratch, "/proc/self/exe"));
    buffer_format(&scratch, &key, "%s %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", entries,
                  facts->entries, findings->first_launch, findings->last_launch);
    struct sha256_ctx hash;
    unsigned char digest[SHA256_DIGEST_SIZE];
    sha256_init(&hash);
    sha256_update(&hash, key.count, (const uint8_t *)key.items);
    sha256_digest(&hash, sizeof digest, digest);
    return text_hex(arena, digest, NAME_BYTES);
}

CachedWindow *window_cache_place(Arena *arena, const SidePlay *play, const PlayFindings *findings)
{
    const RecordingFacts *facts = recording_facts(play->recording);
    CachedWindow place = {arena, .cache = {.folder = cache_folder(arena, "windows"),
                                           .kind = &window_kind,
                                           .most_bytes = MOST_CACHED_BYTES}};
    const char *recording = path_real(arena, facts->path),
               *around = path_directory(arena, recording);
    if (!describe_driver[facts->api_row] || !place.cache.folder ||
        path_is_below(place.cache.folder, directory_is_marked(around) ? around : recording) ||
        !(place.name = name_of_window(arena, play, findings)))
        return NULL;
    return ARENA_COPY(arena, place);
}

/* It covers the findings too, so that no damage can turn into another verdict. */
static const char *checksum_of(Arena *arena, const char *window, const PlayFindings *findings)
{
    Buffer all = {0};
    AUTO_JSON json_t *outcome = outcome_json(findings->first_play);
    FOR_EACH_ROW (name, window_files) {
        MappedFile file = file_map(path_join(arena, window, *name));
        Bytes bytes = {(const unsigned char *)(file.bytes ? file.bytes : ""), file.size};
        buffer_format(arena, &all, "%" PRIx64 "\n", exact_checksum(bytes));
        file_unmap(&file);
    }
    buffer_format(arena, &all, "%" PRIu64 " %s", findings->window_buffers,
                  json_render(arena, outcome));
    return text_format(arena, "%016" PRIx64,
                       exact_checksum((Bytes){(const unsigned char *)all.items, all.count}));
}

static bool read_findings(Arena *arena, const char *folder, PlayFindings *findings)
{
    const char *text =
        file_head(arena, path_join(arena, folder, FINDINGS_FILE), MOST_FINDINGS_BYTES);
    AUTO_JSON json_t *object = json_parse(FINDINGS_FILE, text, IGNORED_ERROR);
    findings->first_play = outcome_parse(arena, text);
    findings->window_buffers = (uint64_t)json_integer_value(json_at(object, "window_buffers"));
    return findings->first_play &&
           text_equal(json_text_at(object, "checksum"),
                      checksum_of(arena, path_join(arena, folder, RECORDING_FOLDER), findings));
}

const Recording *window_cache_find(CachedWindow *place, PlayFindings *findings)
{
    Arena *arena = place->arena;
    const char *folder = cache_use(arena, &place->cache, place->name, &place->lock);
    PlayFindings found = *findings;
    Recording *recording;
    if (!folder)
        return NULL;
    if (read_findings(arena, folder, &found) &&
        recording_open(arena, path_join(arena, folder, RECORDING_FOLDER), &recording,
                       IGNORED_ERROR)) {
        found.cached_window = folder;
        found.is_from_cache = true;
        *findings = found;
        return recording;
    }
    window_cache_drop(place);
    return NULL;
}

bool window_cache_drop(CachedWindow *place)
{
    if (place->lock)
        close_descriptor(place->lock);
    return cache_remove(&place->cache, place->name);
}

static bool went_well(const PlayFindings *findings)
{
    const PlayOutcome *outcome = findings->first_play;
    return outcome && !findings->first_play_stop && !findings->first_play_later_stop &&
           !outcome->has_failed && !outcome->mismatches[MISMATCH_VALUES].count &&
           !outcome->mismatches[MISMATCH_ROUNDING_ON_SAME_DRIVER].count;
}

typedef struct {
    const char *window;
    const PlayFindings *findings;
} Storing;

static bool fill_entry(const void *context, const char *folder)
{
    SCOPED_ARENA(scratch);
    const Storing *storing = context;
    const char *target = path_join(&scratch, folder, RECORDING_FOLDER);
    if (!make_new_directory(target, 0700, IGNORED_ERROR))
        return false;
    FOR_EACH_ROW (name, window_files) {
        const char *from = path_join(&scratch, storing->window, *name);
        const char *to = path_join(&scratch, target, *name);
        if (!make_hard_link(from, to) && !file_copy(from, to, 0600, IGNORED_ERROR))
            return false;
    }
    AUTO_JSON json_t *object = outcome_json(storing->findings->first_play);
    json_object_set_new(object, "window_buffers",
                        json_integer((json_int_t)storing->findings->window_buffers));
    json_object_set_new(object, "checksum",
                        json_text(checksum_of(&scratch, storing->window, storing->findings)));
    return file_write(path_join(&scratch, folder, FINDINGS_FILE), json_render(&scratch, object),
                      0600, IGNORED_ERROR);
}

void window_cache_store(CachedWindow *place, const char *window, PlayFindings *findings)
{
    if (went_well(findings))
        findings->cached_window =
            cache_add(place->arena, &place->cache, place->name, tree_bytes(window), fill_entry,
                      &(Storing){window, findings});
}
