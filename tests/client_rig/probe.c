/* probe: a stand-in science app that records how it was started.
 * Plain C, links no BOINC code.
 *
 * Each start writes $PROBE_OUT/<result_name>/<n>/ (n = 1, 2, ... per restart):
 *   view.txt       stable between runs and machines; diff this one
 *   raw.txt        the messages that it received, with their times
 *   init_data.xml  byte-for-byte copy
 *
 * Arguments starting with '@' are actions, run in order; others are only recorded.
 *   @read=NAME   resolve a logical name and record the first line
 *   @write=NAME  resolve a logical name and write one line to it
 *   @restart     on the first start only: exit 0 with no finish file
 */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

enum { CHANNEL = 1024, CONTROL = 0, HEARTBEAT = 4, STATUS = 5, TRICKLE_DOWN = 7 };

static FILE *view, *raw;
static char data_dir[PATH_MAX]; /* two levels above the slot; shown as $DATA */
static char slot_dir[PATH_MAX]; /* shown as $SLOT */
static char init[1 << 18];
static volatile char *shm;
static int heartbeats;

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_REALTIME, &t);
    return (double)t.tv_sec + (double)t.tv_nsec / 1e9;
}

static int integer(const char *text)
{
    return (int)strtol(text, NULL, 10);
}

static size_t slurp(const char *path, char *buf, size_t cap)
{
    FILE *f = fopen(path, "r");
    size_t n = f ? fread(buf, 1, cap - 1, f) : 0;
    if (f)
        fclose(f);
    buf[n] = 0;
    return n;
}

/* Print [s] on one line, with run-specific paths and odd bytes made visible. */
static void show(FILE *f, const char *s)
{
    size_t ns = strlen(slot_dir), nd = strlen(data_dir);
    fputc('[', f);
    while (*s) {
        unsigned char c = (unsigned char)*s;
        if (f == view && !strncmp(s, slot_dir, ns)) {
            fputs("$SLOT", f);
            s += ns;
            continue;
        }
        if (f == view && nd > 1 && !strncmp(s, data_dir, nd)) {
            fputs("$DATA", f);
            s += nd;
            continue;
        }
        if (c == '\n')
            fputs("\\n", f);
        else if (c < 32 || c > 126)
            fprintf(f, "\\x%02x", c);
        else
            fputc(c, f);
        s++;
    }
    fputs("]\n", f);
}

/* Copy the text between the first <tag> and the </tag> after it. */
static int element(const char *doc, const char *tag, char *out, size_t cap)
{
    char open[80], close[80];
    snprintf(open, sizeof open, "<%s>", tag);
    snprintf(close, sizeof close, "</%s>", tag);
    const char *a = strstr(doc, open), *b = a ? strstr(a, close) : NULL;
    if (!b)
        return 0;
    a += strlen(open);
    snprintf(out, cap, "%.*s", (int)(b - a), a);
    return 1;
}

static void resolve(const char *name, char *out, size_t cap)
{
    char head[512];
    struct stat st;
    snprintf(out, cap, "%s", name);
    if (lstat(name, &st) || S_ISLNK(st.st_mode))
        return;
    slurp(name, head, sizeof head);
    head[strcspn(head, "\n")] = 0;
    element(head, "soft_link", out, cap);
}

static void list_slot(const char *dir)
{
    struct dirent **names;
    int n = scandir(*dir ? dir : ".", &names, NULL, alphasort);
    for (int i = 0; i < n; i++) {
        const char *name = names[i]->d_name;
        char path[PATH_MAX], text[512];
        struct stat st;
        snprintf(path, sizeof path, "%s%s", dir, name);
        if (!strcmp(name, ".") || !strcmp(name, "..") || lstat(path, &st))
            continue;
        unsigned mode = st.st_mode & 07777;
        if (S_ISDIR(st.st_mode)) {
            fprintf(view, "slot dir %s %04o\n", path, mode);
            strncat(path, "/", sizeof path - strlen(path) - 1);
            list_slot(path);
        } else if (S_ISLNK(st.st_mode)) {
            ssize_t len = readlink(path, text, sizeof text - 1);
            text[len < 0 ? 0 : len] = 0;
            fprintf(view, "slot symlink %s %s ", path, access(path, F_OK) ? "dangling" : "ok");
            show(view, text);
        } else if (!strcmp(path, "init_data.xml")) {
            fprintf(view, "slot file %s %04o\n", path, mode);
        } else {
            fprintf(view, "slot file %s %04o %lld ", path, mode, (long long)st.st_size);
            show(view, st.st_size < 256 && slurp(path, text, sizeof text) ? text : "");
        }
    }
}

static const char *const stable[] = {
    "app_version",
    "userid",
    "teamid",
    "hostid",
    "app_name",
    "plan_class",
    "symstore",
    "project_preferences",
    "team_name",
    "user_name",
    "project_dir",
    "boinc_dir",
    "authenticator",
    "wu_name",
    "result_name",
    "wu_cpu_time",
    "starting_elapsed_time",
    "using_sandbox",
    "user_total_credit",
    "user_expavg_credit",
    "host_total_credit",
    "host_expavg_credit",
    "checkpoint_period",
    "fraction_done_start",
    "fraction_done_end",
    "gpu_type",
    "gpu_device_num",
    "gpu_opencl_dev_index",
    "gpu_usage",
    "ncpus",
    "rsc_fpops_est",
    "rsc_fpops_bound",
    "rsc_memory_bound",
    "rsc_disk_bound",
    "computation_deadline",
    "no_priority_change",
    "process_priority",
    "process_priority_special",
    NULL,
};

static void record_init_data(void)
{
    char v[4096];
    for (int i = 0; stable[i]; i++)
        if (element(init, stable[i], v, sizeof v)) {
            fprintf(view, "init %s ", stable[i]);
            show(view, v);
        }
    for (const char *p = init; (p = strstr(p, "<app_file>")); p++)
        if (element(p, "app_file", v, sizeof v)) {
            fputs("init app_file ", view);
            show(view, v);
        }
    if (element(init, "client_pid", v, sizeof v))
        fprintf(view, "init client_pid %s\n",
                integer(v) == getppid() ? "parent"
                : integer(v)            ? "other"
                                        : "0");
}

static void attach(void)
{
    char v[64];
    int key = element(init, "shm_key", v, sizeof v) ? integer(v) : 0;
    void *p = MAP_FAILED;
    size_t size = 0;
    if (key == -1) {
        struct stat st;
        int fd = open("boinc_mmap_file", O_RDWR);
        if (fd >= 0 && !fstat(fd, &st))
            p = mmap(NULL, size = (size_t)st.st_size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
        if (fd >= 0)
            close(fd);
        fprintf(view, "shmem mmap %zu\n", size);
    } else {
        struct shmid_ds ds;
        int id = shmget(key, 0, 0);
        if (id >= 0 && !shmctl(id, IPC_STAT, &ds)) {
            p = shmat(id, NULL, 0);
            size = ds.shm_segsz;
        }
        fprintf(view, "shmem sysv %zu\n", size);
    }
    if (p != MAP_FAILED && size >= (size_t)8 * CHANNEL)
        shm = p;
}

/* Drain the client-to-app channels and report progress, for at most `seconds`. */
static void talk(double seconds, int until_heartbeat)
{
    static const int inbound[] = {CONTROL, HEARTBEAT, TRICKLE_DOWN};
    for (double end = now() + seconds; now() < end && !(until_heartbeat && heartbeats);
         usleep(5000)) {
        if (!shm) {
            if (until_heartbeat)
                return;
            continue;
        }
        for (int i = 0; i < 3; i++) {
            volatile char *ch = shm + (size_t)inbound[i] * CHANNEL;
            char msg[CHANNEL];
            if (!ch[0])
                continue;
            snprintf(msg, sizeof msg, "%.*s", CHANNEL - 1, (const char *)ch + 1);
            ch[0] = 0;
            fprintf(raw, "msg %.3f channel %d ", now(), inbound[i]);
            show(raw, msg);
            heartbeats += inbound[i] == HEARTBEAT;
            if (strstr(msg, "<quit/>"))
                exit(0);
            if (strstr(msg, "<abort/>"))
                exit(194);
        }
        volatile char *status = shm + (size_t)STATUS * CHANNEL;
        if (!status[0]) {
            snprintf((char *)status + 1, CHANNEL - 1,
                     "<current_cpu_time>1.0e-02</current_cpu_time>\n"
                     "<checkpoint_cpu_time>0</checkpoint_cpu_time>\n<fraction_done>0.5</"
                     "fraction_done>\n");
            __sync_synchronize();
            status[0] = 1;
        }
    }
}

static char descriptors[3][PATH_MAX];
static char result_name[256] = "unnamed";

/* Gives the number of this start, or 0. */
static int open_records(const char *out)
{
    char dir[PATH_MAX], path[PATH_MAX + 32];
    size_t init_len = slurp("init_data.xml", init, sizeof init);
    element(init, "result_name", result_name, sizeof result_name);
    snprintf(dir, sizeof dir, "%s/%s", out, result_name);
    mkdir(dir, 0777);
    int start = 0, rc;
    do
        snprintf(dir, sizeof dir, "%s/%s/%d", out, result_name, ++start);
    while ((rc = mkdir(dir, 0777)) && errno == EEXIST);
    snprintf(path, sizeof path, "%s/view.txt", dir);
    view = fopen(path, "w");
    snprintf(path, sizeof path, "%s/raw.txt", dir);
    raw = fopen(path, "w");
    snprintf(path, sizeof path, "%s/init_data.xml", dir);
    FILE *copy = fopen(path, "w");
    if (rc || !view || !raw || !copy) {
        perror(dir);
        return 0;
    }
    fwrite(init, 1, init_len, copy);
    fclose(copy);
    setvbuf(view, NULL, _IOLBF, 0);
    setvbuf(raw, NULL, _IOLBF, 0);
    return start;
}

static void record_process(char **argv)
{
    for (int i = 0; argv[i]; i++) {
        fprintf(view, "argv %d ", i);
        show(view, argv[i]);
    }
    char libs[PATH_MAX];
    const char *library_path = getenv("LD_LIBRARY_PATH");
    snprintf(libs, sizeof libs, "%s", library_path ? library_path : "");
    char *cut = libs; /* keep three entries; the rest is whatever was inherited */
    for (int i = 0; i < 3 && cut; i++)
        cut = strchr(cut + (i > 0), ':');
    if (cut)
        *cut = 0;
    fputs("libpath ", view);
    show(view, libs);
    for (int fd = 1; fd <= 2; fd++) {
        fprintf(view, "fd %d append=%d ", fd, !!(fcntl(fd, F_GETFL) & O_APPEND));
        show(view, descriptors[fd]);
    }
    fprintf(view, "nice %d\nsched %s\n", getpriority(PRIO_PROCESS, 0),
            sched_getscheduler(0) == SCHED_IDLE ? "idle" : "other");
}

static void read_logical(const char *name)
{
    char path[PATH_MAX], line[256];
    resolve(name, path, sizeof path);
    if (!slurp(path, line, sizeof line))
        snprintf(line, sizeof line, "(unreadable)");
    line[strcspn(line, "\n")] = 0;
    fprintf(view, "read %s via %s ", name, path);
    show(view, line);
}

static void write_logical(const char *name)
{
    char path[PATH_MAX];
    resolve(name, path, sizeof path);
    FILE *f = fopen(path, "w");
    fprintf(view, "write %s via %s %s\n", name, path, f ? "ok" : "failed");
    if (f) {
        fprintf(f, "%s from %s\n", name, result_name);
        fclose(f);
    }
}

int main(int argc, char **argv)
{
    for (int fd = 0; fd < 3; fd++) { /* before this program opens anything */
        char path[32];
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
        if (readlink(path, descriptors[fd], PATH_MAX - 1) < 0)
            descriptors[fd][0] = 0;
    }
    const char *out = getenv("PROBE_OUT");
    if (!out || !getcwd(slot_dir, sizeof slot_dir) || !realpath("../..", data_dir)) {
        fputs("probe: set PROBE_OUT to an existing absolute folder\n", stderr);
        return 2;
    }
    int start = open_records(out);
    if (!start)
        return 2;
    record_process(argv);
    record_init_data();
    list_slot("");
    attach();

    puts("probe: this line goes to stdout");
    fprintf(stderr, "probe: start %d\n", start);
    talk(3, 1);
    fprintf(view, "heartbeat %s\n", heartbeats ? "yes" : "no");
    for (int i = 1; i < argc; i++) {
        if (!strncmp(argv[i], "@read=", 6))
            read_logical(argv[i] + 6);
        else if (!strncmp(argv[i], "@write=", 7))
            write_logical(argv[i] + 7);
        else if (!strcmp(argv[i], "@restart") && start == 1)
            return 0;
    }
    FILE *f = fopen("boinc_finish_called", "w");
    if (f) {
        fputs("0\n", f);
        fclose(f);
    }
    return 0;
}
