#include "reproducer/fixed_text/common.h"

/* ---- The time limit, options, files and values ---- */

/* The child adds this to its verdict, so that a driver that calls exit(0) does not pass. */
enum { CHILD_STATUS = 40 };

unsigned long time_limit;

void finish(int verdict)
{
    if (verdict != COULD_NOT_TRY)
        printf(verdict == PASSED ? "PASS\n" : "FAIL\n");
    fflush(stdout);
    if (time_limit)
        _exit(CHILD_STATUS + verdict);
    exit(verdict);
}

void allow_time(unsigned long times)
{
    alarm((unsigned)(time_limit * times));
}

/* The work is done in a child process, so that a crash or a hang still ends in a verdict. */
int run_in_child(void (*work)(void))
{
    pid_t child = time_limit ? fork() : 0;
    if (child == 0)
        work();
    int ending = 0;
    if (child < 0 || waitpid(child, &ending, 0) < 0) {
        perror("Cannot run a child process");
        return COULD_NOT_TRY;
    }
    int verdict = WIFEXITED(ending) ? WEXITSTATUS(ending) - CHILD_STATUS : -1;
    if (verdict >= PASSED && verdict <= COULD_NOT_TRY)
        return verdict;
    if (WIFEXITED(ending))
        printf("The driver ended the process with status %d.\n", WEXITSTATUS(ending));
    else if (WTERMSIG(ending) == SIGALRM)
        printf("It hangs: a call did not end within the time limit.\n");
    else
        printf("It crashes with signal %d%s.\n", WTERMSIG(ending),
               WTERMSIG(ending) == SIGSEGV ? " (SIGSEGV)" : "");
    printf("FAIL\n");
    return FAILED;
}

bool read_number(const char *text, unsigned long least, unsigned long *number)
{
    char *end;
    *number = strtoul(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && *number >= least && *number <= 100000000;
}

bool is_wanted(const char *wanted, unsigned number, const char *name)
{
    if (!wanted)
        return true;
    if (!wanted[strspn(wanted, "0123456789")])
        return strtoul(wanted, NULL, 10) == number;
    for (; *name; name++) {
        size_t i = 0;
        while (wanted[i] && tolower((unsigned char)wanted[i]) == tolower((unsigned char)name[i]))
            i++;
        if (!wanted[i])
            return true;
    }
    return false;
}

void *allocate(size_t size)
{
    void *memory = calloc(size + 1, 1);
    if (!memory) {
        printf("There is no memory for %zu bytes.\n", size);
        finish(COULD_NOT_TRY);
    }
    return memory;
}

unsigned char *read_file(const char *path, size_t *size)
{
    FILE *file = fopen(path, "rb");
    long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    *size = length < 0 ? 0 : (size_t)length;
    unsigned char *bytes = allocate(*size);
    if (length < 0 || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, 1, *size, file) != *size) {
        printf("Cannot read %s. Run this program in the folder of reproduce.c.\n", path);
        finish(COULD_NOT_TRY);
    }
    fclose(file);
    return bytes;
}

ValueRule exact_rule(ValueRule rule)
{
    return (ValueRule){.type = rule.type, .size = rule.size, .is_guess = rule.is_guess};
}

static void print_element(const ValueRule *rule, const unsigned char *bytes, size_t place)
{
    unsigned long long bits = bits_of_element(bytes, rule->size, place);
    unsigned long long sign = 1ULL << (8 * rule->size - 1);
    double real;
    printf("0x%llx", bits);
    if (real_of_element(rule, bytes, place, &real))
        printf(" (%.*g)", rule->size == 8 ? 17 : 9, real);
    else if (rule->type == AS_SIGNED)
        printf(" (%lld)", (long long)((bits ^ sign) - sign));
}

void print_wrong_element(const ValueRule *rule, const unsigned char *expected,
                         const unsigned char *actual, size_t place, size_t element)
{
    printf("  element %zu is ", element);
    print_element(rule, actual, place);
    printf(", expected ");
    print_element(rule, expected, place);
    printf("\n");
}
