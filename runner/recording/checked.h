/* This is what the files of the checker share. */
#pragma once

#include "recording/addresses.h"
#include "recording/checker.h"
#include "recording/rules.h"
#include "recording/table.h"

typedef struct {
    ObjectType type;
    RecordedApi api;
    bool is_gone, is_used, has_settings;
    uint32_t link_depth, arguments, textures;
    ObjectId parent, last_variable;
    uint64_t address;
    uint64_t size; /* This is a buffer's size, or that of a kernel's largest argument. */
    EntryNumber made_at;
} Object;

struct Checker {
    Table *objects, *calls, *remarks;
    /* Released objects leave these two sets of numbers: their own, and those of their entries. */
    Table *released, *makers_of_released;
    uint64_t kept_bytes, omitted[ENTRY_TYPE_COUNT];

    bool has_met[RECORDED_API_COUNT];
    RecordedApi api; /* This is that of the first command, or until then of the latest object. */
    bool has_object, has_worked, both_work;
    Table *cuda_objects; /* This is a set of numbers too. */

    AddressMap *addresses;
    Table *earlier_variables; /* This links each variable to the one before it in its module. */
    Table *images, *textures;
    uint64_t bound_textures;
};

/* Gives NULL unless the object exists now. With NOTHING, one of any type will do. */
Object *checker_use(const Checker *checker, uint64_t id, ObjectType type);

/* Gives false if the entry does not exist in its API, or mixes the objects of both. */
bool find_api(Checker *checker, const Entry *entry, RecordedApi *api);
/* Gives false for a command if the other API has already made one. */
bool admit_api(Checker *checker, const Entry *entry, RecordedApi api);

/* Checks what only CUDA asks of an entry that follows its rule, and notes what it does. `made` is
 * the object that the entry is about to make, if any. */
bool cuda_entry_fits(Checker *checker, const Entry *entry, Object *made);
/* Frees the addresses and the textures of an object that is gone. */
void cuda_object_ends(Checker *checker, Object *object);
