/* These are the files in the unit's folder. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "core.h"

/* These are the offsets of big-endian numbers in the header of a unit and of a result. */
enum { VERSION = 0, TYPE = 4, CLONE = 52, GEN = 56, RUN = 60, PAYLOAD_SIZE = 100, PROJECT = 152 };
enum { TAR_BLOCK = 512, PATH_BYTES = 1024 };

static void append(Bytes *bytes, const void *data, size_t size)
{
    char *grown = realloc(bytes->data, bytes->size + size + 1);
    if (!grown)
        shut_down(MALLOC_ERROR);
    if (size)
        memcpy(grown + bytes->size, data, size);
    bytes->data = grown;
    bytes->size += size;
    bytes->data[bytes->size] = '\0';
}

Bytes bytes_copy(const void *data, size_t size)
{
    Bytes bytes = {0};
    append(&bytes, data, size);
    return bytes;
}

Bytes bytes_read(const char *path)
{
    FILE *file = fopen(path, "rb");
    if (!file)
        return (Bytes){0};
    Bytes bytes = bytes_copy("", 0);
    char block[65536];
    while (!feof(file) && !ferror(file))
        append(&bytes, block, fread(block, 1, sizeof block, file));
    fclose(file);
    return bytes;
}

/* The last two paths stay valid. */
const char *unit_path(const char *name)
{
    static char paths[2][PATH_BYTES];
    static int turn;
    turn = !turn;
    snprintf(paths[turn], PATH_BYTES, "%s/%s", argument("-dir"), name);
    return paths[turn];
}

static void fail_to_write(const char *name)
{
    log_line("ERROR:117: Failed to write '%s'", name);
    shut_down(FILE_IO_ERROR);
}

void file_write(const char *name, const void *data, size_t size)
{
    FILE *file = fopen(unit_path(name), "wb");
    bool is_written = file && fwrite(data, 1, size, file) == size;
    if (!file || fclose(file) != 0 || !is_written)
        fail_to_write(name);
}

static uint32_t get_number(const char *header, int offset)
{
    uint32_t number = 0;
    for (int i = 0; i < 4; i++)
        number = number << 8 | (uint8_t)header[offset + i];
    return number;
}

static void put_number(char *header, int offset, uint32_t number)
{
    for (int i = 0; i < 4; i++)
        header[offset + i] = (char)(number >> (24 - 8 * i));
}

Unit unit_read(void)
{
    static Bytes file; /* The words point into it. */
    file = bytes_read(unit_path("wudata_01.dat"));
    if (!file.data) {
        log_line("ERROR:116: Failed to open wudata_01.dat");
        shut_down(MISSING_WORK_FILES);
    }
    if (file.size < HEADER_BYTES) {
        log_line("ERROR:114: Bad work unit. Its header is cut short.");
        shut_down(BAD_WORK_UNIT);
    }
    words_add(file.data + HEADER_BYTES);
    return (Unit){.type = get_number(file.data, TYPE),
                  .project = get_number(file.data, PROJECT),
                  .run = get_number(file.data, RUN),
                  .clone = get_number(file.data, CLONE),
                  .gen = get_number(file.data, GEN)};
}

/* Like the real one, it is emptied and then written, so a reader may find it empty. */
void progress_write(const Unit *unit, uint32_t done, uint32_t total)
{
    struct {
        uint32_t type;
        char name[80];
        uint32_t total, done, steps_per_frame;
        char rest[416];
    } info = {.type = (uint32_t)word_number("progress-type", unit->type),
              .total = total,
              .done = done,
              .steps_per_frame = (uint32_t)word_number("steps", STEPS_PER_FRAME)};
    snprintf(info.name, sizeof info.name, "Core%02x p%u", unit->type, unit->project);
    if (!word("no-progress"))
        file_write("wuinfo_01.dat", &info, sizeof info);
}

typedef struct {
    uint32_t frame, size;
} CheckpointHeader;

void checkpoint_write(uint32_t frame)
{
    Bytes state = simulation_checkpoint();
    CheckpointHeader header = {frame, (uint32_t)state.size};
    Bytes file = bytes_copy(&header, sizeof header);
    append(&file, state.data, state.size);
    if (word("checkpoint-in-place")) {
        file_write("01/checkpoint", file.data, file.size / 2);
        host_wait(word_number("checkpoint-in-place", 0.1), false);
        file_write("01/checkpoint", file.data, file.size);
    } else {
        file_write("01/checkpoint.new", file.data, file.size);
        if (!host_replace(unit_path("01/checkpoint.new"), unit_path("01/checkpoint")))
            fail_to_write("01/checkpoint");
    }
    char steps[32];
    snprintf(steps, sizeof steps, "%.0f", frame * word_number("steps", STEPS_PER_FRAME));
    file_write("01/stepsDone", steps, strlen(steps));
    log_line("Checkpoint completed at step %s", steps);
    free(state.data);
    free(file.data);
}

uint32_t checkpoint_read(void)
{
    Bytes file = word("ignore-checkpoint") ? (Bytes){0} : bytes_read(unit_path("01/checkpoint"));
    if (!file.data)
        return 0;
    CheckpointHeader header = {0};
    if (file.size >= sizeof header)
        memcpy(&header, file.data, sizeof header);
    if (file.size != sizeof header + header.size) {
        log_line("ERROR:Failed to validate checkpoint");
        shut_down(BAD_FRAME_CHECKSUM);
    }
    if (!word("lossy-checkpoint"))
        simulation_restore((Bytes){file.data + sizeof header, header.size});
    free(file.data);
    return header.frame;
}

static void add_member(Bytes *tar, const char *name, Bytes content)
{
    static const char zeros[TAR_BLOCK];
    char header[TAR_BLOCK] = {0};
    snprintf(header, 100, "%s", name);
    snprintf(header + 100, 57, "0000666%c0000000%c0000000%c%011o%c%011o%c        ", 0, 0, 0,
             (unsigned)content.size, 0, (unsigned)time(NULL), 0);
    header[156] = '0';
    snprintf(header + 257, 9, "ustar%c00", 0);
    unsigned sum = 0;
    for (int i = 0; i < TAR_BLOCK; i++)
        sum += (uint8_t)header[i];
    snprintf(header + 148, 7, "%06o", sum & 0777777);
    append(tar, header, TAR_BLOCK);
    append(tar, content.data, content.size);
    append(tar, zeros, -content.size % TAR_BLOCK);
    free(content.data);
}

/* A real result has the same header, with digests and a signature, and more members. */
void result_write(const Unit *unit)
{
    static const char zeros[2 * TAR_BLOCK];
    Bytes file = bytes_copy(zeros, HEADER_BYTES);
    log_line("Saving result file ../logfile_01.txt");
    add_member(&file, "logfile_01.txt", bytes_read(unit_path("logfile_01.txt")));
    log_line("Saving result file positions.xtc");
    add_member(&file, "positions.xtc", simulation_positions());
    log_line("Saving result file science.log");
    add_member(&file, "science.log", bytes_read(unit_path("01/science.log")));
    append(&file, zeros, sizeof zeros);
    put_number(file.data, VERSION, 1100);
    put_number(file.data, TYPE, unit->type);
    put_number(file.data, PROJECT, unit->project);
    put_number(file.data, RUN, unit->run);
    put_number(file.data, CLONE, unit->clone);
    put_number(file.data, GEN, unit->gen);
    put_number(file.data, PAYLOAD_SIZE, (uint32_t)(file.size - HEADER_BYTES));
    file_write("wuresults_01.dat", file.data, word("empty-result") ? 0 : file.size);
    free(file.data);
}
