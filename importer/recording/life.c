#include "importer/recording/life.h"

#include "base/json.h"
#include "importer/recording/mpi/calls.h"

static void find_first_and_last(const cl_part *part, cl_life *life)
{
    for (uint32_t number = 1; number < part->items.count; number++) {
        const cl_item *item = &part->items.items[number];
        if (item->nested)
            continue;
        if (!life->first_item || item->start < life->start) {
            life->first_item = number;
            life->start = item->start;
        }
        if (!life->last_item || item->stop > life->stop ||
            (item->stop == life->stop && item->start < part->items.items[life->last_item].start)) {
            life->last_item = number;
            life->stop = item->stop;
        }
    }
}

/* The innermost range or construct that was still open at the end, or 0. */
static uint32_t find_open_range(const cl_part *part, int64_t end)
{
    uint32_t found = 0;
    for (uint32_t number = 1; number < part->items.count; number++) {
        const cl_item *item = &part->items.items[number];
        cl_kind kind = cl_item_style(part, item)->kind;
        if (item->stop == end && (kind == CL_KIND_RANGE || kind == CL_KIND_CONSTRUCT) &&
            (!found || item->start > part->items.items[found].start))
            found = number;
    }
    return found;
}

/* A note whose first word is 0 stands for a text of the part. */
static void spell_out(const cl_part *part, const cl_intern *notes, uint32_t number,
                      cl_describer *describe, cl_buffer *out)
{
    const uint64_t *note = cl_intern_get(notes, number);
    if (note[0])
        describe(&(cl_glossary){&part->dictionary, &part->dictionary, NULL}, note,
                 cl_intern_size(notes, number) / sizeof *note, out);
    else
        cl_buffer_add_text(out, cl_intern_get(&part->texts, (uint32_t)note[1]));
}

/* A text of the part, such as "solve at main.c:12". */
static uint32_t name_place(cl_part *part, const cl_style *style)
{
    cl_buffer name = {0};
    cl_buffer facts = {0};
    spell_out(part, &part->names, style->name, cl_omp_describe_name, &name);
    const char *suffix =
        cl_buffer_text(&name) ? strstr(cl_buffer_text(&name), CL_MPI_UNENDED) : NULL;
    name.size -= suffix ? strlen(suffix) : 0;
    if (style->attributes && style->kind == CL_KIND_RANGE)
        spell_out(part, &part->attributes, style->attributes, cl_mpi_describe_attributes, &facts);
    json_t *attributes = facts.size ? cl_json_parsed(cl_buffer_text(&facts)) : NULL;
    const char *file = json_string_value(json_object_get(attributes, "file"));
    int line = (int)json_integer_value(json_object_get(attributes, "line"));
    if (file && line > 0)
        cl_buffer_printf(&name, " at %s:%d", basename(file), line);
    uint32_t text = cl_part_text(part, cl_buffer_text(&name));
    json_decref(attributes);
    cl_buffer_free(&facts);
    cl_buffer_free(&name);
    return text;
}

void cl_recording_describe_life(cl_part *part)
{
    cl_life *life = &part->sides.life;
    if (part->failed || !life->ending)
        return;
    find_first_and_last(part, life);
    if (life->ending == CL_ENDED_WELL)
        return;
    uint32_t open = life->call ? life->call : find_open_range(part, life->stop);
    if (open)
        life->place = name_place(part, cl_item_style(part, &part->items.items[open]));
}
