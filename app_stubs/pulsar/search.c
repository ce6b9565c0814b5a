/* This app stands in for Einstein@Home's pulsar search, on the real BOINC API. It does no real
 * science, but it does find the pulse train in its input.
 *
 *   pulsar-standin -i INPUT -o RESULT -c CHECKPOINT [--pace MILLISECONDS] [--device N]
 *
 * The input is gzip text: the sampling rate in hertz, then one sample to a line. --pace sleeps
 * after each chunk and checkpoints there, which makes a long task of a short one. */
#include "../boinc_from_c.h"
#include "backend.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <zlib.h>

enum { SAMPLES = 16384, BINS = SAMPLES / 2, HARMONICS = 4, CANDIDATES = 10, LOWEST_BIN = 80 };
enum { ERROR_FILE = 3, ERROR_OPTION = 4 };

typedef struct {
    char input[512], result[512], checkpoint[512];
    long pace_ms;
} Arguments;

/* The checkpoint file is a copy of this structure. */
typedef struct {
    int next_bin;
    float powers[BINS];
} Spectrum;

static void fail(int code, const char *what, const char *name)
{
    fprintf(stderr, "[ERROR] %s %s\n", what, name);
    boinc_finish(code);
    exit(code);
}

static Arguments parse_arguments(int argc, char **argv)
{
    Arguments arguments = {0};
    for (int i = 1; i < argc; i += 2) {
        char *path = !strcmp(argv[i], "-i")   ? arguments.input
                     : !strcmp(argv[i], "-o") ? arguments.result
                     : !strcmp(argv[i], "-c") ? arguments.checkpoint
                                              : NULL;
        if (i + 1 == argc)
            fail(ERROR_OPTION, "No value for", argv[i]);
        if (path)
            boinc_resolve_filename(argv[i + 1], path, sizeof arguments.input);
        else if (!strcmp(argv[i], "--pace"))
            arguments.pace_ms = strtol(argv[i + 1], NULL, 10);
        else if (strcmp(argv[i], "--device") != 0)
            fail(ERROR_OPTION, "Unknown option", argv[i]);
    }
    return arguments;
}

/* Gives the sampling rate, and samples with a mean of 0 and a variance of 1. */
static double read_samples(const char *path, float *samples)
{
    gzFile file = gzopen(path, "rb");
    char line[64];
    double rate = file && gzgets(file, line, sizeof line) ? strtod(line, NULL) : 0, sum = 0,
           squares = 0;
    for (int i = 0; i < SAMPLES; i++) {
        if (rate <= 0 || !gzgets(file, line, sizeof line))
            fail(ERROR_FILE, "Cannot read all samples of", path);
        samples[i] = strtof(line, NULL);
        sum += samples[i];
        squares += samples[i] * samples[i];
    }
    gzclose(file);
    double mean = sum / SAMPLES, deviation = sqrt(squares / SAMPLES - mean * mean);
    for (int i = 0; i < SAMPLES; i++)
        samples[i] = (float)((samples[i] - mean) / deviation);
    return rate;
}

static void load_checkpoint(const char *path, Spectrum *spectrum)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return;
    if (fread(spectrum, sizeof *spectrum, 1, file) != 1 || spectrum->next_bin < 0 ||
        spectrum->next_bin % CHUNK_BINS)
        fail(ERROR_FILE, "Damaged checkpoint", path);
    fclose(file);
    fprintf(stderr, "[INFO ] Continuing at bin %d\n", spectrum->next_bin);
}

static void save_checkpoint(const char *path, const Spectrum *spectrum)
{
    FILE *file = fopen("checkpoint.tmp", "wb");
    if (!file || fwrite(spectrum, sizeof *spectrum, 1, file) != 1 || fclose(file) ||
        rename("checkpoint.tmp", path))
        fail(ERROR_FILE, "Cannot write", path);
}

static void pause_for(long milliseconds)
{
    struct timespec left = {milliseconds / 1000, milliseconds % 1000 * 1000000};
    while (nanosleep(&left, &left) && errno == EINTR)
        continue;
}

static void fill_spectrum(const Arguments *arguments, const float *samples, Spectrum *spectrum)
{
    int problem = backend_open(samples, SAMPLES);
    while (!problem && spectrum->next_bin < BINS) {
        boinc_fraction_done((double)spectrum->next_bin / BINS);
        pause_for(arguments->pace_ms);
        problem = backend_powers(spectrum->next_bin, spectrum->powers + spectrum->next_bin);
        spectrum->next_bin += CHUNK_BINS;
        if (arguments->pace_ms)
            boinc_begin_critical_section(); /* boinc_checkpoint_completed expects to end one. */
        if (!problem && (arguments->pace_ms || boinc_time_to_checkpoint())) {
            save_checkpoint(arguments->checkpoint, spectrum);
            boinc_checkpoint_completed();
        }
    }
    if (problem)
        fail(problem, "The device failed on", arguments->input);
    backend_close();
}

static void write_candidates(const char *path, const Spectrum *spectrum, double rate)
{
    static float sums[BINS / HARMONICS];
    for (size_t bin = LOWEST_BIN; bin < BINS / HARMONICS; bin++)
        for (size_t harmonic = 1; harmonic <= HARMONICS; harmonic++)
            sums[bin] += spectrum->powers[bin * harmonic];
    FILE *file = fopen(path, "w");
    if (!file)
        fail(ERROR_FILE, "Cannot write", path);
    fprintf(file, "%% Stand-in pulsar search: frequency, power, harmonics summed\n\n");
    for (int rank = 0; rank < CANDIDATES; rank++) {
        int best = 0;
        for (int bin = 0; bin < BINS / HARMONICS; bin++)
            best = sums[bin] > sums[best] ? bin : best;
        fprintf(file, "%.4f %.2f %d\n", best * rate / SAMPLES, sums[best], HARMONICS);
        sums[best] = 0;
    }
    if (fprintf(file, "%%DONE%%\n") < 0 || fclose(file))
        fail(ERROR_FILE, "Cannot write", path);
}

int main(int argc, char **argv)
{
    static float samples[SAMPLES];
    static Spectrum spectrum;
    int problem = boinc_init();
    if (problem)
        return problem;
    fprintf(stderr, "[INFO ] Stand-in pulsar search\n");
    Arguments arguments = parse_arguments(argc, argv);
    double rate = read_samples(arguments.input, samples);
    load_checkpoint(arguments.checkpoint, &spectrum);
    fill_spectrum(&arguments, samples, &spectrum);
    write_candidates(arguments.result, &spectrum, rate);
    remove(arguments.checkpoint);
    return boinc_finish(0);
}
