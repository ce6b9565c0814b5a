#include "player/player_process.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/reaper.h"
#include "base/variables.h"
#include "base/write.h"
#include "driver/icd_folder.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { POLL_MILLISECONDS = 50, MOST_REPLY_BYTES = 64 << 20, OUTPUT_TAIL_BYTES = 4096 };
static const double kill_seconds = 12, ending_seconds = 10;

/* A healthy compiler can take far longer than any launch, so each phase has its own limit. What
 * goes wrong outside the recorded calls says nothing about them. */
static const struct {
    const char *activity;
    double stall_factor, least_seconds;
    bool is_recorded_work;
} phases[] = {
    [PHASE_OPENING] = {"while it read the recording", 1, 600, false},
    [PHASE_LOADING] = {"while it started the driver", 1, 60, false},
    [PHASE_BUILDING] = {"in a build", 10, 0, true},
    [PHASE_PLAYING] = {"in a call", 1, 0, true},
    [PHASE_DESCRIBING] = {"while it asked for a kernel's argument types", 10, 60, false},
    [PHASE_DONE] = {"at its end", 1, 0, false},
};

/* A kernel on a processor can overwrite anything in the player, so this is checked like input. */
static PlayProgress progress_of(const PlayerProcess *process)
{
    PlayProgress progress = {0};
    if (process->progress.start)
        progress = *(volatile PlayProgress *)(void *)process->progress.start;
    if (progress.phase >= COUNT_OF(phases))
        progress.phase = PHASE_PLAYING;
    return progress;
}

bool player_stop(Player *player, PlayEnding ending, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    player->stop = (PlayStop){.ending = ending,
                              .entry = progress_of(player->process).entry,
                              .text = text_vformat(player->process->arena, format, arguments),
                              .log = ""};
    va_end(arguments);
    process_kill(player->process);
    return false;
}

void excuse_if_incomplete(Player *player)
{
    PlayStop *stop = &player->stop;
    if (stop->ending < PLAY_BUILD_FAILED || !progress_of(player->process).is_incomplete)
        return;
    stop->ending = PLAY_CANNOT;
    stop->text = text_format(player->process->arena,
                             "%s, and the recording is incomplete, which may be why", stop->text);
}

typedef struct {
    Words argv, environment;
    const char *directory, *output_path;
    PlayProgress *progress;
} PlayerCommand;

static void execute(const void *context)
{
    const PlayerCommand *command = context;
    int output = file_open(command->output_path, O_WRONLY | O_APPEND, 0, IGNORED_ERROR);
    if (output < 0 || dup2(output, STDOUT_FILENO) < 0 || dup2(output, STDERR_FILENO) < 0 ||
        chdir(command->directory) != 0)
        _exit(126);
    fork_below_reaper_noting(&command->progress->wait_status);
    interrupts_release();
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    execve(command->argv.items[0], (char *const *)command->argv.items,
           (char *const *)command->environment.items);
    perror(command->argv.items[0]);
    _exit(127);
}

/* A loader that ignored the choice would lay one driver's faults to another. */
static bool choose_driver(Arena *arena, const PlayerDriver *driver, const char *directory,
                          Words *variables, Error *error)
{
    if (!driver->opencl)
        return true;
    LibrarySearch search = {"/proc/self/exe", directory,
                            variable_value(*variables, "LD_LIBRARY_PATH")};
    const char *loader = find_library(arena, &search, OPENCL_LOADER);
    if (loader && !loader_obeys_variables(loader))
        return FAIL(error, CAUSE_CANNOT_START,
                    "the OpenCL loader %s cannot be told which driver to load; install "
                    "ocl-icd-libopencl1",
                    loader);
    return icd_folder_write(arena, driver->opencl, path_join(arena, directory, "driver"), variables,
                            error);
}

static bool share_files(PlayerProcess *process, Error *error)
{
    process->progress.descriptor = memfd_create("player-progress", MFD_CLOEXEC);
    process->contents.descriptor = memfd_create("player-contents", MFD_CLOEXEC);
    process->notices = memfd_create("player-notices", MFD_CLOEXEC);
    return (process->contents.descriptor >= 0 && process->notices >= 0 &&
            view_reserve(&process->progress, sizeof(PlayProgress))) ||
           FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot share memory with the player");
}

bool process_start(const char *recording, const PlayerDriver *driver, const char *folder,
                   Player *player)
{
    PlayerProcess *process = player->process;
    Arena *arena = process->arena;
    Error error;
    const char *program, *directory = path_join(arena, folder, unique_name(arena));
    Words variables = words_copy(arena, driver->variables);
    player->output_path = path_join(arena, directory, "output.txt");
    if (!player_program(arena, &program, &error) || !make_new_directory(directory, 0700, &error) ||
        !file_write(player->output_path, "", 0600, &error) ||
        !choose_driver(arena, driver, directory, &variables, &error) ||
        !share_files(process, &error))
        return player_stop(player, PLAY_CANNOT, "%s", error.text);

    PlayerCommand command = {words_copy(arena, driver->launcher),
                             environment_with(arena, variables), directory, player->output_path,
                             (PlayProgress *)(void *)process->progress.start};
    words_extend(arena, &command.argv,
                 WORDS(arena, program, STEERED_FLAG, path_absolute(arena, recording)));
    process->child = child_start(execute, &command);
    int files[SHARED_COUNT] = {[SHARED_PROGRESS] = process->progress.descriptor,
                               [SHARED_CONTENTS] = process->contents.descriptor,
                               [SHARED_NOTICES] = process->notices};
    if (!process->child.pid)
        return player_stop(player, PLAY_CANNOT, "cannot start the player: %s", strerror(errno));
    /* If this fails the process has ended, and the wait for the first reply says how. */
    files_send(process->child.socket, files);
    return true;
}

void process_kill(PlayerProcess *process)
{
    if (!process->child.pid)
        return;
    SCOPED_ARENA(scratch);
    child_signal(&process->child, SIGTERM);
    child_finish(&scratch, &process->child, kill_seconds);
}

/* The player ends when no more requests can come, and the socket closes once its tool has too. */
void process_end(PlayerProcess *process)
{
    int socket = process->child.socket;
    if (process->child.pid && progress_of(process).ends_by_itself) {
        char chunk[16384];
        shutdown(socket, SHUT_WR);
        for (double end = running_seconds() + ending_seconds;
             running_seconds() < end && check_interrupt(IGNORED_ERROR);)
            if (poll(&(struct pollfd){socket, POLLIN, 0}, 1, POLL_MILLISECONDS) > 0 &&
                read(socket, chunk, sizeof chunk) <= 0)
                break;
    }
    process_kill(process);
}

/* Some compilers see a kernel's assembly only at its first launch, and then end the process. */
static bool died_of_foreign_assembly(Arena *arena, const char *output_path)
{
    Buffer tail = file_part(arena, output_path, file_tail_offset(output_path, OUTPUT_TAIL_BYTES),
                            OUTPUT_TAIL_BYTES);
    return strstr(buffer_text(&tail), "inline asm");
}

static bool stop_for_death(Player *player)
{
    SCOPED_ARENA(scratch);
    PlayProgress progress = progress_of(player->process);
    int number = WIFSIGNALED(progress.wait_status) ? WTERMSIG(progress.wait_status) : 0;
    const char *line = file_last_line(&scratch, player->output_path);
    if (number == SIGKILL || (!number && !progress.wait_status && !*line))
        return player_stop(player, PLAY_CANNOT,
                           "the player was ended from outside, perhaps for lack of memory");
    if (died_of_foreign_assembly(&scratch, player->output_path))
        return player_stop(player, PLAY_CANNOT,
                           "this device cannot run a kernel's assembly: %.200s", line);
    const char *name = number ? sigabbrev_np(number) : NULL;
    const char *how =
        number ? text_format(&scratch, "crashed with SIG%s", name ? name : "RT")
               : text_format(&scratch, "exited with status %d", WEXITSTATUS(progress.wait_status));
    player_stop(player, phases[progress.phase].is_recorded_work ? PLAY_CRASHED : PLAY_CANNOT,
                "the player %s %s%s%.200s", how, phases[progress.phase].activity,
                *line ? "; its last line was: " : "", line);
    player->stop.status = number;
    return false;
}

typedef struct {
    uint64_t steps;
    double since;
} Stall;

static bool check_stall(Player *player, Stall *stall)
{
    PlayerProcess *process = player->process;
    PlayProgress progress = progress_of(process);
    double now = running_seconds();
    if (progress.steps != stall->steps || stall->since == 0)
        *stall = (Stall){progress.steps, now};
    double limit = fmax(process->stall_seconds * phases[progress.phase].stall_factor,
                        phases[progress.phase].least_seconds);
    if (process->stall_seconds <= 0 || now - stall->since < limit)
        return true;
    return player_stop(player, phases[progress.phase].is_recorded_work ? PLAY_HUNG : PLAY_CANNOT,
                       "the player got no further for %s %s", duration_text(process->arena, limit),
                       phases[progress.phase].activity);
}

bool process_await_reply(Player *player, MessageHeader *header, Bytes *body)
{
    PlayerProcess *process = player->process;
    process->received.count = 0;
    for (Stall stall = {0};;) {
        Bytes received = {(const unsigned char *)process->received.items, process->received.count};
        if (message_take(&received, header, body))
            return true;
        if (received.size > MOST_REPLY_BYTES)
            return player_stop(player, PLAY_CANNOT, "the player's reply is damaged");
        Error error;
        if (!check_interrupt(&error))
            return player_stop(player, PLAY_INTERRUPTED, "%s", error.text);
        if (poll(&(struct pollfd){process->child.socket, POLLIN, 0}, 1, POLL_MILLISECONDS) <= 0) {
            if (!check_stall(player, &stall))
                return false;
            continue;
        }
        char chunk[16384];
        ssize_t length = read(process->child.socket, chunk, sizeof chunk);
        if (length <= 0)
            return stop_for_death(player);
        buffer_add(process->arena, &process->received, chunk, (size_t)length);
    }
}
