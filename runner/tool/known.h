/* This table holds what we know of each profiler, debugger and tracer.
 *
 * Patterns are shell patterns joined by '|'. `when` and `unless` are matched against each of the
 * tool's options, written as "flag" or "flag value". In words that we add, {slot} stands for the
 * slot and {tool} for the run's tool/ directory. */
#pragma once

#include "tool/options.h"

#define CONTAINER_SCRIPT "container-script"
#define NVIDIA_TOOLS "/opt/nvidia"
#define AS_TEXT "To read it: less {file}"
#define SPREADSHEET "To read it, open {file} in a spreadsheet program."

/* The sentence says how to open a file whose path matches `files`, or is NULL for a file that is
 * opened as part of another. It may hold {program}, {file}, its {directory}, and {given} for the
 * path that the tool was given. */
typedef struct {
    const char *files, *sentence;
} ToolViewer;

typedef struct {
    const char *when, *unless;
    const char *flags; /* This option names the output. We use its first spelling. */
    bool joined;       /* It must be written as flag=value. */
    const char *name;  /* The output gets this name in tool/ if the user names none. */
    /* The tool adds one of these patterns to the name. "=" stands for no ending. */
    const char *endings;
    /* It first takes one of these endings off the name. NULL means those that it adds.
     * Otherwise the first of `endings` is the usual one, and is no pattern. */
    const char *replaces;
    /* The report is a folder that may hold other files, so only these names count. */
    const char *file_names;
    /* These are the endings of files that the tool removes once its report is whole. */
    const char *leftovers;
    const char *last_lines; /* The last line of a whole report matches one of these. */
    const char *viewer;     /* This sentence takes the place of the tool's `viewers`. */
    bool may_be_empty;
    bool is_log; /* It takes the messages that would go to the tool's log, and is not checked. */
    bool not_a_report; /* It is only kept out of the slot, and not checked. */
} ToolOutput;

typedef struct {
    const char *when, *unless;
    const char *add[4];
    enum { IN_ANY_RUN, IN_BATCH_RUN, IN_INTERACTIVE_RUN } run;
    const char *runtime; /* The rule applies only in the runtime of this name, unless it is NULL. */
} ToolRule;

/* The tool applies this option without being asked. `off` is the value that turns it off. */
typedef struct {
    const char *flags, *value, *off;
} ToolDefault;

/* These options tell a profiler of CUDA kernels which launches to take. */
typedef struct {
    const char *count_flags, *skip_flags;
    /* With any other option that matches, it may count the launches unlike a recording. */
    const char *filters;
    const char *ending_flags; /* With these it ends the app after the last launch that it takes. */
} LaunchChoice;

typedef struct {
    const char *name;     /* --tool takes this name. */
    const char *programs; /* These are the executable's names. NULL means `name`. */
    const char *subcommand;
    bool subcommand_implied;
    const char *leading_flags; /* These may stand before the subcommand. */
    ToolSyntax syntax;
    const char *preset[6];    /* --tool adds these options. */
    const char *version_flag; /* NULL means --version. */
    ToolOutput outputs[6];
    /* These options name other places where the tool or the app writes. */
    const char *other_places;
    bool expands_percent;  /* It expands % in the paths of its outputs. */
    const char *name_keys; /* It replaces these parts of a path, such as "{pid}", with others. */
    const char *working_files; /* It writes these paths all the time, and perhaps in the slot. */
    ToolViewer viewers[3];     /* Without one, a report is opened by its kind of file. */
    bool splits_paths; /* It splits paths at spaces, so it gets them relative to the slot. */
    ToolRule rules[7];
    ToolDefault defaults[4];
    /* Each mode is one option in all its spellings, or the subcommand of another row. `mode_flags`
     * matches every option that chooses a mode. */
    const char *modes[6], *mode_flags;
    bool has_default_mode; /* Without such an option it is in the first mode. */
    const char *separator; /* This word goes between the options and the app. */

    /* A variable is set for the app alone by the flag, followed by the prefix and NAME=VALUE. */
    const char *variable_flags, *variable_prefix;
    bool variables_in_one_list; /* The flag may be given only once, with commas. */
    bool own_home, own_tmpdir;
    bool needs_absolute_program;
    /* An argument with one of these would not reach the app intact. */
    const char *mangled_characters;

    const char *batch_flags; /* Only a debugger has these. It is interactive without one of them. */
    const char *shell_needed_when;
    /* These start the app without a shell, if no argument needs quoting. */
    const char *no_shell[2];
    enum { STATUS_OWN, STATUS_OF_APP, STATUS_MEANINGLESS } status;
    const char *status_hidden_when;
    const char *repeats_when;     /* It is then certain to launch the app more than once. */
    const char *blocks_quit_when; /* The app then never acts on a request to quit. */
    bool writes_on_timer;         /* It writes from inside the app, even while the app is stuck. */
    const char *hang_advice;      /* This describes a known way in which it hangs a BOINC app. */
    /* These and the next two lists are patterns for lines of its log and its report. */
    const char *crash_lines, *clean_exit_lines;
    /* Without one of these lines the report is cut short, unless an option matches
     * `done_unless`. */
    const char *done_lines, *done_unless;
    const char *finding_lines;       /* These lines tell of errors that it found in the app. */
    const char *finding_status_flag; /* With this option, findings change the app's status. */
    const char *error_lines;         /* These lines say why the tool itself gave up. */
    const char *routine_parts;       /* A line that holds one of these texts never says why. */
    const char *stack_helper; /* It emulates the app, and this program gives the app's stacks. */
    const char *report_names; /* A report that went to another place is recognised by these. */

    /* In a container, it must follow the payload's child processes and pass on its status. */
    enum {
        NOT_IN_CONTAINER,
        WITH_HOSTS_LIBRARIES, /* It loads nothing into the payload, so it suits any image. */
        WITH_IMAGES_LIBRARIES /* It brings a folder of its own, and needs only a C library. */
    } in_container;
    bool crashes_below_static; /* What a static program starts under it crashes or hangs. */
    /* The CUDA Toolkit's command may be only a script that looks for the tool here. */
    const char *installed_at;
    const char *container_script; /* This text is then written to CONTAINER_SCRIPT in tool/. */

    /* These tell a report that holds nothing, or is cut short. */
    const char *heading_lines; /* Even an empty report has lines like these. */
    const char *tables;        /* Files of these names begin with column titles. */
    const char *side_files;    /* Files of these names describe the host and not the run. */
    const char *magic;  /* A file that begins so has the size of its data at `size_offset`, */
    size_t size_offset; /* and that stays 0 until the tool is done. */

    /* These are mostly for GPU profilers. */
    bool kills_signalled_app; /* SIGTERM only pauses the app, which the tool then kills. */
    bool injects_into_cuda;   /* It loads a library into CUDA, which takes only one. */
    const char *traces;       /* It traces these of "cuda", "opencl" and "hip". */
    /* If one of the first options is given, it traces only if that also matches the second. */
    const char *trace_options, *traces_when;
    /* These arguments make it list a report's kernels. {spare} is a path for a scratch file. */
    const char *query[8];
    /* The first matches a list that has kernels. The second matches a list, or a log, that says
     * there are none. */
    const char *query_finds_work, *empty_lines;
    LaunchChoice launch_choice;
} KnownTool;

const KnownTool *known_tool_named(const char *name);
/* `words` begin with the program and end with NULL. */
const KnownTool *known_tool_for(const char *const *words);
Words known_tool_names(Arena *arena);
/* Gives the words that `--tool name` stands for. */
Words known_tool_preset(Arena *arena, const KnownTool *tool, const char *name);
/* Looks on PATH, and then where GPU toolkits install themselves. Gives NULL if it is in neither. */
const char *find_tool_program(Arena *arena, const char *program);
