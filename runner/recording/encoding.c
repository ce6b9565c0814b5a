#include "recording/encoding.h"

#include "recording/format.h"

#include <endian.h>
#include <string.h>

/* An entry is its type, a mask with a bit for each of these numbers that is not 0, those numbers,
 * and then its list, its text and its data. */
enum {
    AT_OBJECT,
    AT_PARENT,
    AT_OTHER,
    AT_INDEX,
    AT_FLAGS,
    AT_DATA_SIZE,
    AT_DIMENSIONS,
    AT_GLOBAL,
    AT_LOCAL = AT_GLOBAL + 3,
    AT_GLOBAL_OFFSET = AT_LOCAL + 3,
    AT_OFFSET = AT_GLOBAL_OFFSET + 3,
    AT_OTHER_OFFSET,
    AT_SIZE,
    AT_REFERS_TO,
    AT_STATUS,
    AT_LIST_COUNT,
    AT_TEXT_LENGTH,
    NUMBER_COUNT
};

static unsigned char *put_number(unsigned char *to, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        *to++ = (unsigned char)(value | 0x80);
    *to++ = (unsigned char)value;
    return to;
}

static bool take_number(Bytes *input, uint64_t *value)
{
    *value = 0;
    for (unsigned shift = 0; shift < 64 && input->size; shift += 7) {
        unsigned char byte = *input->start++;
        input->size--;
        *value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return true;
    }
    return false;
}

static unsigned char *put_bytes(unsigned char *to, const void *bytes, size_t size)
{
    return size ? mempcpy(to, bytes, size) : to;
}

static const unsigned char *take_bytes(Bytes *input, size_t size)
{
    if (size > input->size)
        return NULL;
    input->start += size;
    input->size -= size;
    return input->start - size;
}

uint64_t piece_count(uint64_t data_size)
{
    return data_size <= INLINE_BYTES ? 0 : (data_size - 1) / PIECE_BYTES + 1;
}

unsigned char *encode_piece(unsigned char *to, const Piece *piece)
{
    uint64_t hash[] = {htole64(piece->hash[0]), htole64(piece->hash[1])};
    return put_bytes(put_number(put_number(to, piece->offset), piece->stored_size), hash,
                     sizeof hash);
}

bool decode_piece(Bytes *input, Piece *piece)
{
    const unsigned char *hash;
    if (!take_number(input, &piece->offset) || !take_number(input, &piece->stored_size) ||
        !(hash = take_bytes(input, sizeof piece->hash)))
        return false;
    memcpy(piece->hash, hash, sizeof piece->hash);
    piece->hash[0] = le64toh(piece->hash[0]);
    piece->hash[1] = le64toh(piece->hash[1]);
    return piece->offset <= INT64_MAX / 2 && piece->stored_size <= 2 * PIECE_BYTES;
}

/* Other entries are named by how far back they are, since a loop in the app then gives the same
 * bytes in each round. This is its own inverse. It keeps 0 as 0, and so the entry's own number. */
static uint64_t relative(uint64_t value, EntryNumber own)
{
    return value && value < own ? own - value : value;
}

size_t most_encoded_size(const Entry *entry)
{
    return (2 + NUMBER_COUNT + entry->list_count) * MOST_NUMBER_BYTES + strlen(entry->text) + 1 +
           entry->data.stored.size;
}

static void numbers_of_entry(const Entry *entry, uint64_t *numbers)
{
    const EntryFields *fields = &entry->fields;
    numbers[AT_OBJECT] = fields->object;
    numbers[AT_PARENT] = fields->parent;
    numbers[AT_OTHER] = fields->other;
    numbers[AT_INDEX] = fields->index;
    numbers[AT_FLAGS] = fields->flags;
    numbers[AT_DATA_SIZE] = entry->data.size;
    numbers[AT_DIMENSIONS] = fields->range.dimensions;
    memcpy(&numbers[AT_GLOBAL], fields->range.global, sizeof fields->range.global);
    memcpy(&numbers[AT_LOCAL], fields->range.local, sizeof fields->range.local);
    memcpy(&numbers[AT_GLOBAL_OFFSET], fields->range.offset, sizeof fields->range.offset);
    numbers[AT_OFFSET] = fields->offset;
    numbers[AT_OTHER_OFFSET] = fields->other_offset;
    numbers[AT_SIZE] = fields->size;
    numbers[AT_REFERS_TO] = relative(fields->refers_to, entry->number);
    numbers[AT_STATUS] = (uint32_t)fields->status;
    numbers[AT_LIST_COUNT] = entry->list_count;
    numbers[AT_TEXT_LENGTH] = strlen(entry->text);
}

unsigned char *encode_entry(unsigned char *to, const Entry *entry)
{
    uint64_t numbers[NUMBER_COUNT], mask = 0;
    numbers_of_entry(entry, numbers);
    for (unsigned i = 0; i < NUMBER_COUNT; i++)
        mask |= (uint64_t)(numbers[i] != 0) << i;
    to = put_number(put_number(to, entry->fields.type), mask);
    for (; mask; mask &= mask - 1)
        to = put_number(to, numbers[__builtin_ctzll(mask)]);
    for (size_t i = 0; i < entry->list_count; i++)
        to = put_number(to, relative(entry->list[i], entry->number));
    if (numbers[AT_TEXT_LENGTH])
        to = put_bytes(to, entry->text, numbers[AT_TEXT_LENGTH] + 1);
    return put_bytes(to, entry->data.stored.start, entry->data.stored.size);
}

static bool take_numbers(Bytes *input, uint64_t *numbers)
{
    uint64_t mask;
    if (!take_number(input, &mask) || mask >> NUMBER_COUNT)
        return false;
    for (; mask; mask &= mask - 1)
        if (!take_number(input, &numbers[__builtin_ctzll(mask)]))
            return false;
    uint64_t narrow = numbers[AT_OBJECT] | numbers[AT_PARENT] | numbers[AT_OTHER] |
                      numbers[AT_INDEX] | numbers[AT_STATUS];
    return narrow <= UINT32_MAX && numbers[AT_LIST_COUNT] <= MOST_LIST_ITEMS &&
           numbers[AT_TEXT_LENGTH] <= MOST_TEXT_BYTES && numbers[AT_DATA_SIZE] <= MOST_DATA_BYTES;
}

static void fields_of_numbers(const uint64_t *numbers, Entry *entry)
{
    EntryFields *fields = &entry->fields;
    fields->object = (ObjectId)numbers[AT_OBJECT];
    fields->parent = (ObjectId)numbers[AT_PARENT];
    fields->other = (ObjectId)numbers[AT_OTHER];
    fields->index = (uint32_t)numbers[AT_INDEX];
    fields->flags = numbers[AT_FLAGS];
    fields->range.dimensions = numbers[AT_DIMENSIONS];
    memcpy(fields->range.global, &numbers[AT_GLOBAL], sizeof fields->range.global);
    memcpy(fields->range.local, &numbers[AT_LOCAL], sizeof fields->range.local);
    memcpy(fields->range.offset, &numbers[AT_GLOBAL_OFFSET], sizeof fields->range.offset);
    fields->offset = numbers[AT_OFFSET];
    fields->other_offset = numbers[AT_OTHER_OFFSET];
    fields->size = numbers[AT_SIZE];
    fields->refers_to = relative(numbers[AT_REFERS_TO], entry->number);
    fields->status = (int32_t)numbers[AT_STATUS];
}

static bool take_text(Bytes *input, size_t length, const char **text)
{
    *text = length ? (const char *)take_bytes(input, length + 1) : "";
    return *text && !(*text)[length];
}

static bool take_data(Bytes *input, uint64_t size, DataRef *data)
{
    const unsigned char *start = input->start;
    uint64_t pieces = piece_count(size);
    if (!pieces && !take_bytes(input, size))
        return false;
    for (Piece piece; pieces; pieces--)
        if (!decode_piece(input, &piece))
            return false;
    *data = (DataRef){size, {start, (size_t)(input->start - start)}};
    return true;
}

bool decode_entry(Bytes *input, Entry *entry, uint64_t *list)
{
    uint64_t type, numbers[NUMBER_COUNT] = {0};
    if (!take_number(input, &type) || !type || type >= ENTRY_TYPE_COUNT ||
        !take_numbers(input, numbers))
        return false;
    entry->fields.type = (EntryType)type;
    fields_of_numbers(numbers, entry);
    entry->list = list;
    entry->list_count = numbers[AT_LIST_COUNT];
    for (size_t i = 0; i < entry->list_count; i++) {
        uint64_t stored;
        if (!take_number(input, &stored))
            return false;
        list[i] = relative(stored, entry->number);
    }
    return take_text(input, numbers[AT_TEXT_LENGTH], &entry->text) &&
           take_data(input, numbers[AT_DATA_SIZE], &entry->data);
}
