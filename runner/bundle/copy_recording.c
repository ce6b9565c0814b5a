/* Adds a run's recording to a work unit that is being saved. Its files are compressed, so no search
 * of them would find a secret. It is therefore unpacked, scrubbed and written anew. */
#include "base/access.h"
#include "base/path.h"
#include "base/write.h"
#include "bundle/remnants.h"
#include "bundle/saving.h"
#include "bundle/scrub_image.h"
#include "recording/rewrite.h"
#include "recording/room.h"

#include <string.h>
#include <sys/param.h>

#define PLACE "the recording"

/* A buffer's contents may come in several entries, and private text may lie across two. */
typedef struct {
    ObjectId buffer;
    uint64_t end;
    size_t size, finds;
    char bytes[2 * REWRITE_OVERLAP_BYTES]; /* The last `size` bytes before `end` come first. */
} Joint;

typedef struct {
    Scrubber *scrubber;
    const Treatments *treatments;
    /* This is for what must still compile. A name may be a word of the code by chance, so it is
     * only reported, unless a label shows it to be one, as in a home directory's path. */
    Treatment of_code;
    bool lost_secret, changed_leftovers, changed_values, has_checksums;
    Buffer name; /* This holds the latest name that was scrubbed. */
    Remnants remnants;
    Room *original; /* This holds leftovers as they were before they were scrubbed. */
    size_t original_size;
    Joint *joint;
} RecordingScrub;

static bool is_program_data(EntryType type)
{
    return type == ENTRY_SOURCE || type == ENTRY_INCLUDE || type == ENTRY_BINARY ||
           type == ENTRY_BINARY_TAKEN;
}

/* What a driver left in a new buffer is nobody's input, and may be any memory of the app. */
static bool is_leftovers(const EntryFields *fields)
{
    return (fields->type == ENTRY_CONTENTS || fields->type == ENTRY_PART) &&
           fields->flags & FLAG_UNINITIALISED;
}

/* An app often reads all of a buffer of which a kernel has filled only a part. */
static bool may_repeat_leftovers(const RecordingScrub *scrub, EntryType type)
{
    return scrub->changed_leftovers && (type == ENTRY_READ_BACK || type == ENTRY_UNMAP);
}

static bool is_buffer_data(EntryType type)
{
    return type == ENTRY_READ_BACK || type == ENTRY_UNMAP || type == ENTRY_WRITE ||
           type == ENTRY_CONTENTS || type == ENTRY_PART;
}

static const Treatment *treatment_of_data(const RecordingScrub *scrub, EntryType type)
{
    if (may_repeat_leftovers(scrub, type))
        return &scrub->treatments->description;
    return is_program_data(type) ? &scrub->of_code : &scrub->treatments->input;
}

static bool scrub_part(RecordingScrub *scrub, const Treatment *treatment, char *part, size_t size)
{
    unsigned removed = scrub_memory(scrub->scrubber, treatment, part, size, PLACE);
    scrub->lost_secret |= (removed & ALL_SECRETS) != 0;
    return removed;
}

/* A later part begins with the end of the one before, which has already been scrubbed. */
static const char *keep_original(RecordingScrub *scrub, bool is_later, const char *part,
                                 size_t size)
{
    char *original = room_for(scrub->original, size);
    size_t kept = is_later ? REWRITE_OVERLAP_BYTES : 0;
    memmove(original, original + scrub->original_size - kept, kept);
    memcpy(original + kept, part + kept, size - kept);
    scrub->original_size = size;
    return original;
}

static void change_leftovers(RecordingScrub *scrub, bool is_later, uint64_t offset, char *part,
                             size_t size)
{
    const char *original = keep_original(scrub, is_later, part, size);
    if (scrub_part(scrub, &scrub->treatments->description, part, size)) {
        scrub->changed_leftovers = true;
        remnants_learn(&scrub->remnants, offset, original, part, size);
    }
    /* A driver may hand out memory again that a kernel has used in part. */
    scrub->changed_leftovers |= remnants_replace(&scrub->remnants, offset, part, size);
}

/* The earlier entry has been written by now. It loses its share as a remnant, in the next pass. */
static void search_joint(RecordingScrub *scrub, const Entry *entry, uint64_t offset,
                         const char *part, size_t size)
{
    Joint *joint = scrub->joint;
    size_t near = MIN(size, REWRITE_OVERLAP_BYTES), both = joint->size + near;
    if (joint->buffer == entry->fields.object && joint->end == offset) {
        SCOPED_ARENA(scratch);
        const Treatments *treatments = scrub->treatments;
        memcpy(joint->bytes + joint->size, part, near);
        char *clean = memcpy(arena_alloc(&scratch, both), joint->bytes, both);
        if (scrub_part(scrub,
                       is_leftovers(&entry->fields) ? &treatments->description : &treatments->input,
                       clean, both)) {
            remnants_learn(&scrub->remnants, offset - joint->size, joint->bytes, clean, both);
            joint->finds++;
        }
    }
    joint->buffer = entry->fields.object;
    joint->end = offset + size;
    joint->size = near;
    memcpy(joint->bytes, part + size - near, near);
}

static void change_data(void *context, const Entry *entry, uint64_t offset, char *part, size_t size)
{
    RecordingScrub *scrub = context;
    EntryType type = entry->fields.type;
    if (type == ENTRY_PART)
        search_joint(scrub, entry, offset, part, size);
    if (is_leftovers(&entry->fields)) {
        change_leftovers(scrub, offset != entry->fields.offset, offset, part, size);
        return;
    }
    bool has_removed = scrub_part(scrub, treatment_of_data(scrub, type), part, size);
    scrub->changed_values |= has_removed && may_repeat_leftovers(scrub, type);
    scrub->changed_values |=
        is_buffer_data(type) && remnants_replace(&scrub->remnants, offset, part, size);
}

static Bytes change_image(void *context, Arena *arena, Bytes image)
{
    RecordingScrub *scrub = context;
    ImageScrub of_image = {scrub->scrubber, &scrub->of_code, .name = PLACE};
    Bytes clean = scrub_image(arena, &of_image, image);
    scrub->lost_secret |= (of_image.removed & ALL_SECRETS) != 0;
    return clean;
}

/* The name of a kernel, an included file, a variable or a texture must change exactly as the
 * program that uses it. */
static const char *change_text(void *context, const Entry *entry)
{
    RecordingScrub *scrub = context;
    EntryType type = entry->fields.type;
    if (type == ENTRY_KERNEL || type == ENTRY_INCLUDE || type == ENTRY_BUFFER ||
        type == ENTRY_TEXTURE) {
        scrub->name.count = 0;
        buffer_add(scrub->scrubber->arena, &scrub->name, entry->text, strlen(entry->text));
        scrub_memory(scrub->scrubber, &scrub->of_code, scrub->name.items, scrub->name.count, PLACE);
        return scrub->name.items;
    }
    if (type == ENTRY_BUILD || type == ENTRY_COMPILE || type == ENTRY_LINK) {
        SCOPED_ARENA(scratch);
        scrub->lost_secret |= without_private_text(&scratch, &scrub->scrubber->privacy, ALL_SECRETS,
                                                   entry->text) != entry->text;
    }
    return scrub_text(scrub->scrubber, &scrub->treatments->log, entry->text, PLACE);
}

/* A play may now give other values than the app got, which must not be blamed on a driver. */
static const char *omission(void *context)
{
    const RecordingScrub *scrub = context;
    if (scrub->lost_secret)
        return "a key or a password, which was taken out of its data";
    return scrub->changed_values || (scrub->changed_leftovers && scrub->has_checksums)
               ? "a name, which was taken out of the values that the app read"
               : NULL;
}

/* A run that passed has no bug report, but its path and its variables are just as private. */
static Scrubber scrubber_of_run(const Saving *saving)
{
    Arena *arena = saving->arena;
    const char *folder = saving->options->source_folder;
    if (saving->bug)
        return scrubber_of_failed_run(&saving->scrubber, saving->bug);
    BugReport *run = bug_report_new(arena, json_pack("{s:o}", "run_directory", json_text(folder)));
    if (!conditions_read(arena, path_join(arena, folder, CONDITIONS_FILE), &run->conditions,
                         IGNORED_ERROR))
        run->conditions = (Conditions){0};
    return scrubber_of_failed_run(&saving->scrubber, run);
}

static bool copy_scrubbed(Saving *saving, const Recording *recording, const char *target,
                          Error *error)
{
    const Treatments *treatments = &saving->treatments;
    Scrubber scrubber = scrubber_of_run(saving);
    RecordingScrub scrub = {&scrubber,
                            treatments,
                            .of_code = treatments->app_file,
                            .has_checksums = recording_facts(recording)->checksums,
                            .remnants = remnants_new(saving->arena),
                            .original = room_new(saving->arena),
                            .joint = arena_alloc(saving->arena, sizeof(Joint))};
    scrub.of_code.removed |= treatments->log.removed & PRIVATE_LIKELY_NAME;
    scrub.of_code.warning = "private text was replaced in a program of {}";
    size_t earlier_finds;
    do {
        remove_tree(target);
        earlier_finds = scrub.joint->finds;
        scrub.joint->buffer = 0;
        scrub.joint->finds = 0;
        scrub.changed_leftovers = false;
        if (!recording_rewrite(
                recording,
                &(RecordingChanges){change_text, change_data, omission, &scrub, change_image},
                target, error))
            return false;
    } while (scrubber_must_repeat(&scrubber) || scrub.joint->finds > earlier_finds);
    if (scrub.remnants.is_full)
        return FAIL(error, CAUSE_BAD_INPUT, "the driver left too much private text in its buffers");
    scrubber_report(&scrubber, &saving->captured->warnings);
    return true;
}

/* A recording that is damaged does not keep the task itself from being saved. */
bool save_recording(Saving *saving, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *folder = saving->options->source_folder;
    const char *source = folder ? path_join(&scratch, folder, RECORDING_FOLDER) : NULL;
    if (!source || !is_recording(source))
        return true;
    const char *target = path_join(&scratch, saving->folder, RECORDING_FOLDER);
    Recording *recording;
    saving->captured->has_recording = check_tree_stays_inside(source, folder, error) &&
                                      recording_open(&scratch, source, &recording, error) &&
                                      copy_scrubbed(saving, recording, target, error);
    if (saving->captured->has_recording)
        return true;
    if (error->cause != CAUSE_BAD_INPUT)
        return false;
    remove_tree(target);
    words_format(saving->arena, &saving->captured->warnings, "its recording was left out: %s",
                 error->text);
    return true;
}
