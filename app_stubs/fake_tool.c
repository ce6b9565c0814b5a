/* This is a fake profiler. When it is called by the name of a tool that cannot be installed or
 * needs a GPU, it copies that tool's quirks. The script in FAKE_TOOL adds other behaviour:
 *
 *   FAKE_TOOL="ACTION;TRIGGER ACTION;TRIGGER+TRIGGER ACTION=VALUE"
 *
 * An action applies when all its triggers hold. A trigger holds if it is one of the tool's options
 * or an item of a comma-separated list among them. ">=N" holds for any option that is a number of
 * at least N, and "!" negates a trigger. The calls of `scripted` show which actions there are. */
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *name;
    const char *report_flag, *report_ending;
    const char *passes_flag; /* With this option the app is run twice. */
    bool writes_to_home;
    bool leaves_directory; /* It runs the app in the program's folder, unless -w is given. */
    bool splits_arguments; /* It splits the app's arguments again at spaces. */
    bool needs_dashes, execs_app, hides_status, kills_app_on_interrupt;
} Quirks;

#define CODEXL "-o", "", .writes_to_home = true, .leaves_directory = true, .splits_arguments = true

static const Quirks tools[] = {
    {"rcprof", CODEXL},
    {"CodeXLGpuProfiler", CODEXL},
    {"sprofile", CODEXL},
    {"rocprof", "-o", "", .passes_flag = "-i"},
    {"rocprofv3", "-d", "/host/kernel_trace.csv", .needs_dashes = true, .execs_app = true},
    {"operf", "-d", "/oprofile_data/samples/current", .hides_status = true,
     .kills_app_on_interrupt = true},
    {"ncu", "-o", ".ncu-rep", .passes_flag = "--replay-mode"},
    {"compute-sanitizer", "--log-file", "", .passes_flag = NULL},
    {NULL, "-o", "", .passes_flag = NULL},
};

static char **options, **app;
static volatile pid_t child;

static const char *value_of(const char *flag)
{
    for (char **word = options; flag && word < app; word++)
        if (!strcmp(*word, flag))
            return word[1];
    return NULL;
}

static bool has_item(const char *word, const char *item)
{
    if (!strncmp(item, ">=", 2))
        return *word != '-' && strtol(word, NULL, 10) >= strtol(item + 2, NULL, 10);
    for (size_t length;; word += length + 1) {
        length = strcspn(word, ",=");
        if (length == strlen(item) && !strncmp(word, item, length))
            return true;
        if (!word[length])
            return false;
    }
}

static bool all_triggered(char *triggers)
{
    for (const char *trigger; (trigger = strsep(&triggers, "+"));) {
        bool negated = *trigger == '!', found = false;
        for (char **word = options; word < app; word++)
            found |= has_item(*word, trigger + negated);
        if (found == negated)
            return false;
    }
    return true;
}

/* Gives the action's value, "" if it has none, or NULL if the script does not call for it. */
static const char *scripted(const char *action)
{
    static char copy[4096];
    const char *script = getenv("FAKE_TOOL");
    snprintf(copy, sizeof copy, "%s", script ? script : "");
    for (char *rest = copy, *rule; (rule = strsep(&rest, ";"));) {
        char *space = strchr(rule, ' '), *name = space ? space + 1 : rule;
        size_t length = strcspn(name, "=");
        if (space)
            *space = '\0';
        if (length == strlen(action) && !strncmp(name, action, length) &&
            all_triggered(space ? rule : NULL))
            return name + length + (name[length] != '\0');
    }
    return NULL;
}

static int scripted_number(const char *action, int otherwise)
{
    const char *value = scripted(action);
    return value ? (int)strtol(value, NULL, 10) : otherwise;
}

static void append(const char *directory, const char *name, const char *text)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s%s", directory, name);
    for (char *slash = path + strlen(directory); (slash = strchr(slash, '/')); *slash++ = '/') {
        *slash = '\0';
        mkdir(path, 0777);
    }
    FILE *file = fopen(path, "a");
    if (!file || fputs(text, file) < 0 || fclose(file))
        perror(path);
}

static void write_report(const Quirks *quirks)
{
    const char *path = value_of(quirks->report_flag);
    if (!path || scripted("no-report"))
        return;
    for (int second = scripted_number("slow-report", 0); second > 0; second--) {
        append(path, quirks->report_ending, "more\n");
        sleep(1);
    }
    append(path, quirks->report_ending, "a fake report\n");
}

static void exec_app(const Quirks *quirks)
{
    char *argv[128] = {realpath(*app, NULL)}, **next = argv + 1;
    const char *value, *directory = value_of("-w");
    if (quirks->leaves_directory && !directory)
        directory = dirname(strdup(argv[0]));
    if ((value = scripted("chdir")))
        directory = value;
    if (directory && chdir(directory))
        perror(directory);
    for (char **word = options; word < app; word++)
        if (!strcmp(*word, "-e"))
            putenv(word[1]);
    if ((value = scripted("preload")))
        setenv("LD_PRELOAD", value, 1);
    if ((value = scripted("env")))
        putenv(strdup(value));
    for (char **word = app + 1; *word && next < argv + 100; word++)
        while (*word && next < argv + 100)
            *next++ = strsep(word, quirks->splits_arguments ? " " : "");
    signal(SIGINT, SIG_DFL);
    signal(SIGTERM, SIG_DFL);
    execv(argv[0], argv);
    _exit(0); /* CodeXL too exits with 0 after a failed exec. */
}

static void kill_child(int signal_number)
{
    (void)signal_number;
    if (child > 0)
        kill(child, SIGKILL);
}

static int run_app(const Quirks *quirks)
{
    int status = 0;
    if (!(child = fork()))
        exec_app(quirks);
    waitpid(child, &status, 0);
    if (quirks->hides_status)
        return WIFSIGNALED(status);
    return WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
}

static void hang_if(const char *action)
{
    const char *how = scripted(action);
    for (volatile bool hangs = how; hangs;)
        if (strcmp(how, "spin") != 0)
            pause();
}

/* With flaky=FILE the script holds only in every second run. */
static void skip_script_now_and_then(void)
{
    const char *counter = scripted("flaky");
    struct stat status;
    if (!counter)
        return;
    append(counter, "", "x");
    if (!stat(counter, &status) && status.st_size % 2)
        unsetenv("FAKE_TOOL");
}

int main(int argc, char **argv)
{
    const Quirks *quirks = tools;
    while (quirks->name && strcmp(quirks->name, basename(argv[0])) != 0)
        quirks++;
    for (app = options = argv + 1; *app && !(strstr(*app, "/projects/") && !access(*app, X_OK));)
        app++;
    skip_script_now_and_then();
    if (app == argv + argc || scripted("reject") ||
        (quirks->needs_dashes && strcmp(app[-1], "--") != 0)) {
        fprintf(stderr, "usage: %s [options] program\n", argv[0]);
        return 1;
    }
    const char *home = getenv("HOME");
    if (quirks->writes_to_home && home)
        append(home, "/.rcpdata", "settings\n");
    if (quirks->kills_app_on_interrupt)
        signal(SIGINT, kill_child);
    if (scripted("ignore-signals")) {
        signal(SIGINT, SIG_IGN);
        signal(SIGTERM, SIG_IGN);
    }
    if (scripted("hold-lock") &&
        lockf(open("boinc_lockfile", O_WRONLY | O_CREAT | O_CLOEXEC, 0666), F_LOCK, 0))
        perror("boinc_lockfile");
    hang_if("hang-before");
    sleep((unsigned)scripted_number("slow-start", 0));
    if (quirks->execs_app) {
        write_report(quirks);
        exec_app(quirks);
    }
    int status = 0;
    for (int pass = scripted_number("passes", value_of(quirks->passes_flag) ? 2 : 1); pass > 0;
         pass--) {
        status = run_app(quirks);
        if (pass > 1 && quirks->passes_flag) /* Real tools read their counters meanwhile. */
            usleep(500000);
    }
    hang_if("hang-after");
    write_report(quirks);
    return scripted_number("exit", status);
}
