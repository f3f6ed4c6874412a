/* Fields and records of releases later than those known here. They are counted in a warning, and
 * kept as metadata. */
#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "importer/legion/reader.h"

enum { ENTRY_WORDS = 3, LONGEST_KEY = 128 };

static void note_extra(lg_reader *reader, const char *key, const lg_extra *extra)
{
    uint64_t name = lg_describe_text(reader, key);
    uint64_t value = extra->text ? lg_describe_text(reader, extra->text) : extra->value;
    lg_note_entry(reader, extra->text ? LG_NOTE_STRING : LG_NOTE_NUMBER, name, value);
}

void lg_note_extras(lg_reader *reader, const lg_record *record)
{
    for (size_t i = 0; i < record->extra_count; i++)
        note_extra(reader, record->extras[i].name, &record->extras[i]);
}

static uint32_t keep_note(lg_reader *reader)
{
    size_t size = reader->part->failed ? 0 : reader->note.count * sizeof *reader->note.items;
    reader->note.count = 0;
    if (!size)
        return 0;
    uint32_t number = cl_intern_add(&reader->extra_notes, reader->note.items, size);
    reader->part->failed |= !number;
    return number;
}

uint32_t lg_keep_extras(lg_reader *reader, const lg_record *record)
{
    assert(reader->note.count == 0);
    lg_note_extras(reader, record);
    return keep_note(reader);
}

void lg_note_kept_extras(lg_reader *reader, uint32_t number)
{
    if (number)
        lg_add_words(reader, cl_intern_get(&reader->extra_notes, number),
                     cl_intern_size(&reader->extra_notes, number) / sizeof(uint64_t));
}

void lg_attach_extras(lg_reader *reader, const char *kind, const lg_record *record)
{
    cl_key key = lg_key(reader, record, record->values[F_inst_uid] ? F_inst_uid : F_fevent);
    if (!key || !record->extra_count)
        return;
    for (size_t i = 0; i < record->extra_count; i++) {
        char name[LONGEST_KEY];
        (void)snprintf(name, sizeof name, "%.60s.%.60s", kind, record->extras[i].name);
        note_extra(reader, name, &record->extras[i]);
    }
    lg_push(reader, &reader->attachments, (cl_pair){key, keep_note(reader)});
}

void lg_on_unknown_record(lg_reader *reader, const char *kind, const lg_record *record)
{
    cl_part *part = reader->part;
    lg_attach_extras(reader, kind, record);
    if (!cl_warn_again(&part->warnings, "unknown_record"))
        cl_warn(&part->warnings, "unknown_record", 1,
                "%s: byte %" PRId64 ": records of an unknown kind, such as %.60s, are kept only as "
                "metadata of the interval that they name",
                part->source, cl_stream_offset(reader->stream), kind);
}

void lg_count_unknown_field(lg_reader *reader, const char *kind, const char *field)
{
    cl_part *part = reader->part;
    if (!cl_warn_again(&part->warnings, "unknown_field"))
        cl_warn(&part->warnings, "unknown_field", 1,
                "%s: records have unknown fields, such as %.60s in %.60s; those of an interval are "
                "kept as its metadata",
                part->source, field, kind);
}

/* Of several values that an item gets for one key, the first stands. */
static void note_new_entries(lg_reader *reader, uint32_t item, uint32_t note, cl_map *seen)
{
    const uint64_t *words = cl_intern_get(&reader->extra_notes, note);
    size_t count = cl_intern_size(&reader->extra_notes, note) / sizeof *words;
    for (size_t at = 0; at < count; at += ENTRY_WORDS) {
        uint64_t name = words[at + 1];
        if (cl_map_get(seen, name) == item)
            continue;
        reader->part->failed |= cl_map_put(seen, name, item) != 0;
        lg_add_words(reader, words + at, ENTRY_WORDS);
    }
}

/* `notes` are (item, note), all of one item. */
static void extend_attributes(lg_reader *reader, const cl_pair *notes, size_t count, cl_map *seen)
{
    cl_part *part = reader->part;
    uint32_t item = (uint32_t)notes->key;
    cl_style style = *cl_item_style(part, &part->items.items[item]);
    if (style.attributes)
        lg_add_words(reader, cl_intern_get(&part->attributes, style.attributes),
                     cl_intern_size(&part->attributes, style.attributes) / sizeof(uint64_t));
    for (size_t i = 0; i < count; i++)
        note_new_entries(reader, item, (uint32_t)notes[i].value, seen);
    style.attributes = lg_end_note(reader);
    part->items.items[item].style = cl_part_style(part, style);
}

void lg_finish_extras(lg_reader *reader)
{
    cl_part *part = reader->part;
    cl_pairs *notes = &reader->attachments;
    for (size_t i = 0; i < notes->count; i++)
        notes->items[i].key = cl_part_slot(part, (cl_key)notes->items[i].key, CL_SLOT_ITEM);
    part->failed |= cl_sort_pairs(notes->items, notes->count) != 0;
    cl_map seen = {0};
    for (size_t first = 0, end = 0; first < notes->count && !part->failed; first = end) {
        while (end < notes->count && notes->items[end].key == notes->items[first].key)
            end++;
        if (notes->items[first].key)
            extend_attributes(reader, notes->items + first, end - first, &seen);
    }
    cl_map_free(&seen);
}
