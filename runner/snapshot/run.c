/* Steers a player over a snapshot. Its recording only makes the objects and the launches. The pages
 * go straight to the player, which is quicker than to pack and unpack them. */
#include "base/clock.h"
#include "base/path.h"
#include "base/temporary.h"
#include "snapshot/end_pointers.h"
#include "snapshot/modules.h"
#include "snapshot/state_entries.h"

enum { MOST_DIFFERING_BYTES = 512 << 20 };

static void add_modules(Arena *arena, const Snapshot *snapshot, ObjectId context,
                        NewEntries *entries)
{
    ModuleSearch search = module_search_begin(arena, snapshot->buffers);
    module_search_add(&search, snapshot->kernel.program);
    while (search.others.count)
        module_search_add(&search, search.others.items->module);
    FOR_EACH (module, search.needed) {
        *LIST_ADD(arena, entries) =
            (NewEntry){{ENTRY_BINARY, (*module)->id, .parent = context}, .data = (*module)->binary};
        FOR_EACH (buffer, snapshot->buffers)
            if (buffer->module && buffer->module->id == (*module)->id)
                *LIST_ADD(arena, entries) =
                    (NewEntry){{ENTRY_BUFFER, buffer->id, context, (*module)->id,
                                .offset = buffer->address, .size = buffer->size},
                               .text = buffer->name};
    }
    FOR_EACH (buffer, snapshot->buffers)
        if (!buffer->module)
            *LIST_ADD(arena, entries) =
                (NewEntry){.fields = {ENTRY_BUFFER, buffer->id, context, .flags = buffer->flags,
                                      .offset = buffer->address, .size = buffer->size}};
    FOR_EACH (texture, snapshot->textures) {
        NewEntry entry = texture_entry(texture);
        if (!*texture->name)
            entry.fields.object = context;
        if (!*texture->name || modules_have(search.needed, texture->owner))
            *LIST_ADD(arena, entries) = entry;
    }
}

static void add_kernel(Arena *arena, const KernelState *kernel, NewEntries *entries)
{
    *LIST_ADD(arena, entries) =
        (NewEntry){{ENTRY_KERNEL, kernel->id, .parent = kernel->program->id}, .text = kernel->name};
    add_setting_entries(arena, entries, kernel->id, kernel->settings);
    for (uint32_t i = 0; i < kernel->arguments.count; i++) {
        const ArgumentState *argument = &kernel->arguments.items[i];
        if (argument->kind == ARGUMENT_VALUE)
            *LIST_ADD(arena, entries) =
                (NewEntry){{ENTRY_ARGUMENT, kernel->id, .index = i, .offset = argument->offset},
                           .data = argument->value};
    }
}

static NewEntries preparations(Arena *arena, const Snapshot *snapshot)
{
    const RecordingFacts *facts = snapshot->facts;
    ObjectId context = facts->last_object + 1;
    NewEntries entries = {0};
    *LIST_ADD(arena, &entries) = (NewEntry){{.type = ENTRY_PROCESS}, .text = facts->api};
    *LIST_ADD(arena, &entries) = (NewEntry){
        {ENTRY_CONTEXT, context, .index = facts->capability},
        .text = text_format(arena, "%s\n%s\n%s\n%s\n%s", facts->platform, facts->platform_version,
                            facts->device, facts->vendor, facts->driver_version)};
    add_setting_entries(arena, &entries, context, snapshot->context_settings);
    *LIST_ADD(arena, &entries) =
        (NewEntry){.fields = {ENTRY_QUEUE, snapshot->call.parent, .parent = context}};
    add_modules(arena, snapshot, context, &entries);
    add_kernel(arena, &snapshot->kernel, &entries);
    *LIST_ADD(arena, &entries) = (NewEntry){.fields = {ENTRY_WINDOW, .size = snapshot->launch - 1}};
    return entries;
}

/* The launches follow the entry `ready`. */
static bool write_recording(const Snapshot *snapshot, unsigned rounds, const char *folder,
                            EntryNumber *ready, Error *error)
{
    SCOPED_ARENA(scratch);
    RecordingWriter *writer;
    NewEntries entries = preparations(&scratch, snapshot);
    *ready = entries.count;
    if (!writer_open(&scratch, folder, &writer, error))
        return false;
    FOR_EACH (entry, entries)
        if (!writer_add(writer, entry, error))
            return false;
    for (unsigned round = 0; round < rounds; round++)
        if (!writer_add(writer, &(NewEntry){.fields = snapshot->call}, error))
            return false;
    return writer_close(writer, 0, error);
}

typedef struct {
    Arena *arena;
    const Snapshot *snapshot;
    Player *player;
    EntryNumber ready;
    SnapshotRun run;
} Running;

static bool prepare_player(Running *running)
{
    SCOPED_ARENA(scratch);
    const DeviceMemory *before = running->snapshot->before;
    if (!player_play(running->player, running->ready))
        return false;
    FOR_EACH (buffer, running->snapshot->buffers) {
        Placement placement = {.size = buffer->size, .buffer = buffer->id};
        if (!player_buffer_address(running->player, buffer->id, &placement.address))
            return false;
        *LIST_ADD(running->arena, &running->run.placements) = placement;
    }
    return memory_write_pages(before, memory_used(&scratch, before), running->player);
}

static void play_rounds(Running *running, unsigned rounds, double seconds)
{
    const Snapshot *snapshot = running->snapshot;
    double deadline = running_seconds() + seconds;
    Patches changes = {0};
    uint64_t differing = 0;
    for (unsigned round = 0; round < rounds; round++) {
        if (round && seconds != 0 &&
            (running_seconds() > deadline || differing > MOST_DIFFERING_BYTES))
            return;
        if (!memory_write_pages(snapshot->before, changes, running->player))
            return;
        double began_at = running_seconds();
        if (!player_play(running->player, running->ready + 1 + round))
            return;
        running->run.launch_seconds = running_seconds() - began_at;
        if (!memory_changes_like(running->arena, snapshot->before, running->player,
                                 round ? running->run.rounds.items[0] : snapshot->expected,
                                 &changes))
            return;
        *LIST_ADD(running->arena, &running->run.rounds) = changes;
        if (changes.items != running->run.rounds.items[0].items)
            differing += patches_size(changes);
    }
}

static const char *kept_text(Arena *arena, const char *text)
{
    return text ? text_copy(arena, text) : NULL;
}

static void take_ending(Running *running)
{
    Arena *arena = running->arena;
    const Player *player = running->player;
    SnapshotRun *run = &running->run;
    run->stop = play_stop_copy(arena, &player->stop);
    run->stop.entry = player->stop.entry > running->ready ? running->snapshot->entry : 0;
    run->platform = kept_text(arena, player->platform);
    run->device = kept_text(arena, player->device);
    run->is_recorded_device = player->is_recorded_device;
    LIST_EXTEND(arena, &run->doubtful_buffers, player->doubtful_buffers);
    FOR_EACH (remark, player->remarks)
        words_add(arena, &run->remarks, text_copy(arena, *remark));
}

static SnapshotRun run_in_player(Arena *arena, const Snapshot *snapshot, const PlayerDriver *driver,
                                 const PlayerOptions *options, unsigned rounds, double seconds,
                                 const char *folder)
{
    SCOPED_ARENA(scratch);
    AUTO_REMOVE const char *own = NULL;
    SCOPED_PLAYER(player);
    Running running = {arena, snapshot, &player, .run.output = ""};
    Error error;
    if (!make_temporary_directory(&scratch, folder, &own, &error) ||
        !write_recording(snapshot, rounds, path_join(&scratch, own, RECORDING_FOLDER),
                         &running.ready, &error)) {
        running.run.stop = play_stop_of_error(arena, &error);
        return running.run;
    }
    PlayerOptions chosen = *options;
    chosen.waits_for_each = true;
    chosen.masked_byte = 0;
    chosen.fill = memory_background(snapshot->before);
    chosen.fills = chosen.fill != 0;
    if (player_start(&scratch, path_join(&scratch, own, RECORDING_FOLDER), driver, &chosen, own,
                     &player) &&
        prepare_player(&running))
        play_rounds(&running, rounds, seconds);
    take_ending(&running);
    running.run.output = player_end_for_output(arena, &player);
    return running.run;
}

SnapshotRun snapshot_run(Arena *arena, const Snapshot *snapshot, const PlayerDriver *driver,
                         const PlayerOptions *options, unsigned rounds, double seconds,
                         const char *folder)
{
    SnapshotRun run = run_in_player(arena, snapshot, driver, options, rounds, seconds, folder);
    if ((options->moves_buffers || options->guard_bytes) && !options->end_pointers)
        doubt_end_pointers(arena, &(MovedLaunch){snapshot, driver, options, folder}, &run);
    return run;
}
