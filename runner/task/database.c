#include "task/database.h"

#include "base/access.h"
#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"

#include <errno.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAIN_NAME "copy"

/* A result that waits for its upload is in the database, so it may be large. */
enum { LARGEST_FILE = 1 << 30, MOST_ATTEMPTS = 100, PART_BYTES = 1 << 20, MOST_STEPS = 50000000 };

static const double retry_seconds = 0.02;

/* A file that is absent reads as empty, as the log is after a clean exit. */
static bool read_whole(Arena *arena, const char *path, Buffer *bytes, Error *error)
{
    *bytes = (Buffer){0};
    if (!check_access(path, error))
        return false;
    errno = EINVAL;
    AUTO_CLOSE int file = open_regular(path);
    struct stat status;
    if (file < 0 || fstat(file, &status) != 0)
        return errno == ENOENT || FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
    if (status.st_size > LARGEST_FILE)
        return FAIL(error, CAUSE_BAD_INPUT, "%s is larger than the limit of 1 GB", path);
    bytes->items = arena_alloc(arena, (size_t)status.st_size + 1);
    ssize_t length = read(file, bytes->items, (size_t)status.st_size);
    if (length < 0)
        return FAIL_ERRNO(error, CAUSE_BAD_INPUT, "cannot read %s", path);
    bytes->count = (size_t)length;
    return true;
}

static bool still_holds(const char *path, Buffer bytes)
{
    for (size_t at = 0;; at += PART_BYTES) {
        SCOPED_ARENA(scratch);
        Buffer part = file_part(&scratch, path, (off_t)at, PART_BYTES);
        size_t left = bytes.count - at;
        if (part.count != (left < PART_BYTES ? left : PART_BYTES) ||
            (part.count && memcmp(part.items, bytes.items + at, part.count) != 0))
            return false;
        if (left < PART_BYTES)
            return true;
    }
}

static void release_arena(void *arena)
{
    arena_release(arena);
}

/* If both files read the same a second time, they held these bytes together between the readings.
 * That is what a crash would have left, and SQLite is made to recover from that. Time stamps are
 * too coarse to tell. */
bool database_copy(Arena *arena, const char *path, DatabaseCopy *copy, Error *error)
{
    const char *wal = text_format(arena, "%s" WAL_ENDING, path_real(arena, path));
    Arena *attempt = arena_alloc(arena, sizeof *attempt);
    arena_on_release(arena, release_arena, attempt);
    copy->path = path;
    for (int count = 0; count < MOST_ATTEMPTS; count++) {
        if (!read_whole(attempt, path, &copy->main, error) ||
            !read_whole(attempt, wal, &copy->wal, error))
            return false;
        if (still_holds(path, copy->main) && still_holds(wal, copy->wal))
            return true;
        arena_release(attempt);
        sleep_seconds(retry_seconds);
    }
    return FAIL(error, CAUSE_STILL_RUNNING, "%s changed each time that it was read; try again",
                path);
}

/* SQLite sees the copy through this file system of two files, neither of which can be written. */
typedef struct {
    sqlite3_file base;
    Buffer bytes;
} MemoryFile;

static int read_memory(sqlite3_file *file, void *to, int amount, sqlite3_int64 offset)
{
    Buffer bytes = ((MemoryFile *)file)->bytes;
    size_t left = (size_t)offset < bytes.count ? bytes.count - (size_t)offset : 0;
    memset(to, 0, (size_t)amount);
    if (left)
        memcpy(to, bytes.items + offset, left < (size_t)amount ? left : (size_t)amount);
    return left < (size_t)amount ? SQLITE_IOERR_SHORT_READ : SQLITE_OK;
}

static int give_size(sqlite3_file *file, sqlite3_int64 *size)
{
    *size = (sqlite3_int64)((MemoryFile *)file)->bytes.count;
    return SQLITE_OK;
}

static int refuse_write(sqlite3_file *file, const void *bytes, int amount, sqlite3_int64 offset)
{
    (void)file, (void)bytes, (void)amount, (void)offset;
    return SQLITE_READONLY;
}

static int refuse_truncation(sqlite3_file *file, sqlite3_int64 size)
{
    return refuse_write(file, NULL, 0, size);
}

static int give_zero(sqlite3_file *file)
{
    (void)file;
    return 0;
}

static int do_nothing(sqlite3_file *file, int level)
{
    (void)level;
    return give_zero(file);
}

static int find_no_lock(sqlite3_file *file, int *is_locked)
{
    return *is_locked = give_zero(file);
}

static int know_no_control(sqlite3_file *file, int operation, void *argument)
{
    (void)file, (void)operation, (void)argument;
    return SQLITE_NOTFOUND;
}

static int open_memory(sqlite3_vfs *system, const char *name, sqlite3_file *file, int flags,
                       int *given_flags)
{
    static const sqlite3_io_methods methods = {.iVersion = 1,
                                               .xClose = give_zero,
                                               .xRead = read_memory,
                                               .xWrite = refuse_write,
                                               .xTruncate = refuse_truncation,
                                               .xSync = do_nothing,
                                               .xFileSize = give_size,
                                               .xLock = do_nothing,
                                               .xUnlock = do_nothing,
                                               .xCheckReservedLock = find_no_lock,
                                               .xFileControl = know_no_control,
                                               .xSectorSize = give_zero,
                                               .xDeviceCharacteristics = give_zero};
    (void)name;
    const DatabaseCopy *copy = system->pAppData;
    file->pMethods = NULL;
    if (!(flags & (SQLITE_OPEN_MAIN_DB | SQLITE_OPEN_WAL)))
        return SQLITE_CANTOPEN;
    *(MemoryFile *)file =
        (MemoryFile){{&methods}, flags & SQLITE_OPEN_WAL ? copy->wal : copy->main};
    if (given_flags)
        *given_flags = flags;
    return SQLITE_OK;
}

static int delete_nothing(sqlite3_vfs *system, const char *name, int syncs)
{
    (void)system, (void)name, (void)syncs;
    return SQLITE_OK;
}

static int find_wal(sqlite3_vfs *system, const char *name, int flags, int *exists)
{
    (void)flags;
    *exists = ends_with(name, WAL_ENDING) && ((const DatabaseCopy *)system->pAppData)->wal.count;
    return SQLITE_OK;
}

static int keep_name(sqlite3_vfs *system, const char *name, int size, char *full)
{
    (void)system;
    sqlite3_snprintf(size, full, "%s", name);
    return SQLITE_OK;
}

static int give_up(void *context)
{
    (void)context;
    return 1;
}

/* Without shared memory, SQLite reads a write-ahead log only in the exclusive mode. */
static int configure(sqlite3 *database, size_t size)
{
    sqlite3_db_config(database, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_db_config(database, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, (int)(size < LARGEST_FILE ? size : LARGEST_FILE));
    sqlite3_progress_handler(database, MOST_STEPS, give_up, NULL);
    return sqlite3_exec(database,
                        "PRAGMA locking_mode=EXCLUSIVE; PRAGMA cell_size_check=ON;"
                        "SELECT count(*) FROM sqlite_master",
                        NULL, NULL, NULL);
}

static const char *column_text(Arena *arena, sqlite3_stmt *statement, int column)
{
    const char *text = (const char *)sqlite3_column_text(statement, column);
    return text_copy(arena, text ? text : "");
}

/* No honest table holds more text than its file, so `room` stops one whose columns are computed. */
static int read_table(Arena *arena, sqlite3 *database, const char *table, size_t room,
                      DatabaseRows *rows)
{
    if (sqlite3_table_column_metadata(database, NULL, table, NULL, NULL, NULL, NULL, NULL, NULL))
        return SQLITE_OK;
    sqlite3_stmt *statement;
    int code = sqlite3_prepare_v2(
        database, text_format(arena, "SELECT name, value FROM [%s]", table), -1, &statement, NULL);
    for (size_t used = 0; code == SQLITE_OK && (code = sqlite3_step(statement)) == SQLITE_ROW;) {
        DatabaseRow row = {table, column_text(arena, statement, 0),
                           column_text(arena, statement, 1)};
        *LIST_ADD(arena, rows) = row;
        used += strlen(row.name) + strlen(row.value) + 1;
        code = used > room ? SQLITE_TOOBIG : SQLITE_OK;
    }
    sqlite3_finalize(statement);
    return code == SQLITE_DONE ? SQLITE_OK : code;
}

bool database_rows(Arena *arena, const DatabaseCopy *copy, Words tables, DatabaseRows *rows,
                   Error *error)
{
    DatabaseCopy files = *copy;
    sqlite3_vfs system = *sqlite3_vfs_find(NULL);
    system.iVersion = 1;
    system.zName = "boinc-replay";
    system.szOsFile = sizeof(MemoryFile);
    system.pAppData = &files;
    system.xOpen = open_memory;
    system.xDelete = delete_nothing;
    system.xAccess = find_wal;
    system.xFullPathname = keep_name;
    sqlite3_vfs_register(&system, 0);

    sqlite3 *database;
    size_t size = copy->main.count + copy->wal.count + PART_BYTES;
    int code = sqlite3_open_v2(MAIN_NAME, &database, SQLITE_OPEN_READONLY, system.zName);
    if (code == SQLITE_OK)
        code = configure(database, size);
    FOR_EACH (table, tables)
        if (code == SQLITE_OK)
            code = read_table(arena, database, *table, size, rows);
    sqlite3_close(database);
    sqlite3_vfs_unregister(&system);
    /* SQLite's fuller message may quote the file, and so a key. */
    return code == SQLITE_OK ||
           FAIL(error, CAUSE_BAD_INPUT, "cannot read %s: %s", copy->path,
                code == SQLITE_ERROR ? "its tables are not those of a Folding@home v8 client"
                                     : sqlite3_errstr(code));
}

const char *database_value(DatabaseRows rows, const char *table, const char *name)
{
    FOR_EACH (row, rows)
        if (text_equal(row->table, table) && text_equal(row->name, name))
            return row->value;
    return NULL;
}
