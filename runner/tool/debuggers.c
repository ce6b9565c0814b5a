#include "tool/rows.h"

/* gdb takes "r" and "ru" for "run". */
#define RUN_AFTER(flag) flag " r|" flag " r[ <>]*|" flag " ru*|" flag " start*"

/* The API catches SIGPIPE and carries on, so gdb must not end a batch run at that signal. The same
 * goes for the signals with which Wine ends and suspends threads. */
#define LIKE_GDB                                                                                   \
    .syntax = {.names = "ex= ev[al-command]= ie[x]= init-e[val-command]= x= com[mand]= batch "     \
                        "batch-[silent] ar[gs] cd=",                                               \
               .one_dash = true},                                                                  \
    .other_places = "-cd", .separator = "--args",                                                  \
    .rules = {{.add = {"-iex", "handle SIGPIPE nostop print pass"}},                               \
              {.add = {"-iex", "handle SIGQUIT SIGUSR1 nostop noprint pass"}, .runtime = "wine"},  \
              {.add = {"-batch"}, .unless = "-batch*", .run = IN_BATCH_RUN},                       \
              {.add = {"-ex", "run", "-ex", "thread apply all bt"},                                \
               .unless = RUN_AFTER("-ex") "|" RUN_AFTER("-eval-command") "|-x *|-command *",       \
               .run = IN_BATCH_RUN},                                                               \
              {.add = {"-iex", "set logging file {tool}/tool.log", "-iex", "set logging on"},      \
               .run = IN_INTERACTIVE_RUN},                                                         \
              {.add = {"-ix", "{tool}/" CONTAINER_SCRIPT, "-ex", "quit 137"},                      \
               .runtime = "container"}},                                                           \
    .variable_flags = "-iex", .variable_prefix = "set environment ", .batch_flags = "-batch*",     \
    .shell_needed_when = "*set exec-w*", .no_shell = {"-iex", "set startup-with-shell off"},       \
    .status = STATUS_MEANINGLESS, .kills_signalled_app = true,                                     \
    .clean_exit_lines = "*Inferior 1 (process *) exited normally*",                                \
    .crash_lines = FATAL_SIGNAL_AFTER("received signal") "|*received signal CUDA_EXCEPTION*|"      \
                                                         "*terminated with signal SIG[SABIF]*"

#define WITHOUT_ALARMS "set exec-wrapper env --block-signal=ALRM"

/* A payload is usually a script, so gdb has to hold all its processes. It stops whenever one of
 * them exits, and is then made to go on. At its end it exits as the first one did, or as if that
 * had been killed. */
static const char follow_children[] =
    "set detach-on-fork off\n"
    "set schedule-multiple on\n"
    "set print inferior-events off\n"
    "set print thread-events off\n"
    "set auto-load off\n"
    "set print symbol-loading off\n"
    "set disable-randomization off\n"
    "set confirm off\n"
    "set breakpoint pending on\n"
    "define quit-if-exited\n"
    "  if $_inferior == 1 && $_thread == 0 && !$_isvoid($_exitcode)\n"
    "    quit $_exitcode\n"
    "  end\n"
    "end\n"
    "define continue-payload\n"
    "  while $_thread == 0 && $_inferior != 1\n"
    "    inferior 1\n"
    "    continue\n"
    "  end\n"
    "  quit-if-exited\n"
    "end\n"
    "define hookpost-run\n"
    "  continue-payload\n"
    "end\n"
    "define hookpost-continue\n"
    "  continue-payload\n"
    "end\n";

static const KnownTool rows[] = {
    {.name = "gdb",
     .preset = {"-nx", "-batch"},
     LIKE_GDB,
     .in_container = WITH_HOSTS_LIBRARIES,
     .container_script = follow_children},
    {.name = "cuda-gdb",
     .injects_into_cuda = true,
     .preset = {"-nx", "-batch", "-ex", WITHOUT_ALARMS},
     LIKE_GDB,
     .blocks_quit_when = "*--block-signal=*ALRM*",
     .hang_advice = "cuda-gdb can deadlock on the BOINC API's timer signal while CUDA starts; -ex "
                    "'" WITHOUT_ALARMS "' avoids that",
     .own_tmpdir = true},
    {.name = "rocgdb",
     .preset = {"-nx", "-batch", "-ex", "set amdgpu precise-memory on"},
     LIKE_GDB},
    {.name = "rr",
     .syntax = {.letters = "c:hno:p:t:uv:w",
                .names = "o[utput-trace-dir]=",
                .equals_after_letter = true},
     .subcommand = "record",
     .subcommand_implied = true,
     .leading_flags =
         "-[EFMS]|-A?*|--microarch=*|--force-things|--fatal-errors|--mark-stdio|--suppress-"
         "environment-warnings|--log=*|--resource-path=*|--disable-cpuid-faulting",
     /* It renames the file "incomplete" to "version" once the recording is whole. */
     .outputs = {{.flags = "-o|--output-trace-dir",
                  .name = "rr",
                  .endings = "/version",
                  .leftovers = "/incomplete"}},
     .own_tmpdir = true,
     .status = STATUS_OF_APP,
     .error_lines = "\\[FATAL *",
     .viewers = {{"*", "To debug the recording: {program} replay {directory}"}}},
};

const KnownTools debuggers = {rows, COUNT_OF(rows)};
