/* `stress` may pass an app only on what it has seen of the app's checkpoints and outputs. */
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "stress/window.h"
#include "watch/disturber.h"
#include "watch/ending.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "in_folder.h"

static const char *write_below(const char *folder, const char *name, const char *text)
{
    const char *path = path_join(&arena, folder, name);
    assert_true(make_parent_directories(path, 0700, &error));
    assert_true(file_write(path, text, 0600, &error));
    return path;
}

static TracedFiles data_directory_called(const char *name)
{
    const char *data = path_join(&arena, parent, name);
    TracedFiles files = {.data_directory = data,
                         .slot_directory = path_join(&arena, data, "slots/0")};
    *LIST_ADD(&arena, &files.outputs) =
        (NamedOutput){path_join(&arena, data, "results/out"), "out"};
    assert_true(make_directories(files.slot_directory, 0700, &error));
    return files;
}

static uint64_t report_checkpoint(StateDigests *digests, DisturbanceLog *log)
{
    *LIST_ADD(&arena, &log->reports) = (StatusReport){.checkpointed = true};
    state_digests_look(digests, log);
    return log->reports.items[log->reports.count - 1].state_digest;
}

TEST(state_in_the_project_directory_tells_two_checkpoints_apart)
{
    StateDigests digests = {.files = data_directory_called("project"), .outputs = &(OutputSeen){0}};
    DisturbanceLog log = {.arena = &arena};
    write_below(digests.files.slot_directory, "step", "1");
    write_below(digests.files.data_directory, "projects/alpha/sums", "right");
    uint64_t first = report_checkpoint(&digests, &log);
    assert_int_equal(report_checkpoint(&digests, &log), first);
    write_below(digests.files.data_directory, "projects/alpha/sums", "wrong");
    assert_int_not_equal(report_checkpoint(&digests, &log), first);
}

/* The app has written a heading, is disturbed, and then checkpoints with each of these outputs. */
static const char *sentence_on_window(const char *name, Words outputs)
{
    Task task = task_new();
    task_add_file(&arena, &task, ROLE_OUTPUT, "out");
    TracedFiles before = data_directory_called(text_format(&arena, "%s-undisturbed", name));
    write_below(before.data_directory, "results/out", "heading\n1\n2\n");
    DisturbanceLog survey = {.arena = &arena}, log = {.arena = &arena};
    *LIST_ADD(&arena, &survey.operations) = (FileOperation){OPERATION_WRITE, .name = "out"};
    Undisturbed undisturbed = {{.task = &task, .run_directory = before.data_directory},
                               .log = &survey};

    StateDigests digests = {.files = data_directory_called(name), .outputs = &(OutputSeen){0}};
    LIST_ADD(&arena, &log.made);
    FOR_EACH (text, outputs) {
        write_below(digests.files.data_directory, "results/out", *text);
        report_checkpoint(&digests, &log);
    }
    Report report = {.task = &task,
                     .observation = &(Observation){.disturbed = &log},
                     .run_directory = digests.files.data_directory};
    const char *sentence;
    compare_window(&arena, &undisturbed, &report, &sentence);
    return sentence;
}

TEST(an_output_that_has_stopped_growing_proves_nothing_in_a_window)
{
    assert_string_equal(sentence_on_window("stops", WORDS(&arena, "heading\n", "heading\n")),
                        NOTHING_COMPARED);
    assert_string_equal(sentence_on_window("grows", WORDS(&arena, "heading\n", "heading\n1\n")),
                        "The first 10 bytes of out match.");
}

/* Gives the file that the look after a checkpoint finds mapped in an app, which is a fork. */
static const char *found_when_mapping(const char *name, int sharing)
{
    TracedFiles files = data_directory_called("mapped");
    AUTO_CLOSE int file = open(write_below(files.slot_directory, name, "state"), O_RDWR);
    void *memory = mmap(NULL, 1, PROT_READ | PROT_WRITE, sharing, file, 0);
    assert_ptr_not_equal(memory, MAP_FAILED);
    Task task = task_new();
    Slot slot = {.task = &task, .data_directory = files.data_directory};
    Disturber disturber = {.log = {.arena = &arena, .plan = &(DisturbancePlan){.surveys = true}}};
    Observation observation = {0};
    Watch watch = {.request = &(WatchRequest){.slot = &slot, .disturber = &disturber},
                   .observation = &observation,
                   .start = LIST_ADD(&arena, &observation.starts),
                   .stop.is_reached = true};
    pid_t app = fork();
    assert_true(app >= 0);
    if (!app)
        _exit((int)sleep(60));
    watch.events.tracker.run = (RunTree){.ancestor = getpid(), .first.pid = app};
    *LIST_ADD(&arena, &disturber.log.reports) = (StatusReport){.checkpointed = true};
    disturber_look(&watch);
    kill(app, SIGKILL);
    waitpid(app, NULL, 0);
    munmap(memory, 1);
    return disturber.log.mapped_file;
}

TEST(a_checkpoint_in_a_mapped_file_is_noticed)
{
    assert_non_null(found_when_mapping("state", MAP_SHARED));
    assert_null(found_when_mapping("input", MAP_PRIVATE));
    assert_null(found_when_mapping("boinc_mmap_file", MAP_SHARED));
}

static bool write_in_two_halves(const char *path, double pause)
{
    AUTO_CLOSE int file = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    bool has_begun = write_all(file, "a", 1);
    sleep_seconds(pause);
    return has_begun && write_all(file, "b", 1);
}

/* Otherwise both halves would be the first write, and no kill could be aimed between them. */
TEST(the_writes_of_a_slow_checkpoint_are_numbered_through)
{
    TracedFiles files = data_directory_called("slow");
    const char *path = path_join(&arena, files.slot_directory, "state");
    FileTracer *tracer;
    if (!file_tracer_start(&arena, &files, &tracer, &error)) {
        print_message("%s\n", error.text);
        skip();
    }
    pid_t app = fork();
    if (!app)
        _exit(!(file_tracer_enter(tracer) && write_in_two_halves(path, 0) &&
                write_in_two_halves(path, 0.6)));
    int status;
    waitpid(app, &status, 0);
    FileOperations operations = file_tracer_operations(&arena, tracer);
    file_tracer_end(tracer);
    assert_int_equal(status, 0);
    const FileOperation *last = &operations.items[operations.count - 1];
    assert_int_equal(last->number + last->count - 1, 2);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(state_in_the_project_directory_tells_two_checkpoints_apart),
        cmocka_unit_test(an_output_that_has_stopped_growing_proves_nothing_in_a_window),
        cmocka_unit_test(a_checkpoint_in_a_mapped_file_is_noticed),
        cmocka_unit_test(the_writes_of_a_slow_checkpoint_are_numbered_through),
    };
    return RUN_IN_FOLDER(tests);
}
