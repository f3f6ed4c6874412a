/* Gives rows their names and attributes, and adds them and their edges to the part. */
#include <assert.h>
#include <inttypes.h>

#include "base/json.h"
#include "importer/nsight/reader.h"
#include "importer/ranks/ranks.h"

static const struct {
    cl_kind kind;
    const char *category;
} looks[NSIGHT_TABLE_COUNT] = {
    [NSIGHT_NVTX] = {CL_KIND_RANGE, "nvtx"},
    [NSIGHT_MPI_MESSAGE] = {CL_KIND_RANGE, "mpi"},
    [NSIGHT_MPI_COLLECTIVE] = {CL_KIND_RANGE, "mpi"},
    [NSIGHT_MPI_REQUEST] = {CL_KIND_RANGE, "mpi"},
    [NSIGHT_MPI_OTHER] = {CL_KIND_RANGE, "mpi"},
    [NSIGHT_CUDA_CALL] = {CL_KIND_RANGE, "cuda_runtime"},
    [NSIGHT_OVERHEAD] = {CL_KIND_RANGE, "overhead"},
    [NSIGHT_OS_CALL] = {CL_KIND_RANGE, "osrt"},
    [NSIGHT_KERNEL] = {CL_KIND_KERNEL, "kernel"},
    [NSIGHT_GRAPH] = {CL_KIND_KERNEL, "graph"},
    [NSIGHT_COPY] = {CL_KIND_COPY, "gpu_memcpy"},
    [NSIGHT_FILL] = {CL_KIND_FILL, "gpu_memset"},
};

const char *nsight_name_of(const nsight_reader *reader, const nsight_row *row)
{
    const char *name = nsight_string(reader->export, row->name);
    return name ? name : "";
}

static uint32_t take_text(nsight_reader *reader)
{
    uint32_t text = cl_part_text(reader->part, cl_buffer_text(&reader->text));
    reader->text.size = 0;
    return text;
}

uint32_t nsight_add_track(nsight_reader *reader, cl_track track, const char *group)
{
    track.name = take_text(reader);
    track.group = cl_part_text(reader->part, group);
    uint32_t number = cl_part_track(reader->part);
    if (number)
        reader->part->tracks.items[number] = track;
    return number;
}

/* The runtime's names end with the version that brought them in, as cudaMalloc_v3020 does. */
static size_t length_without_version(const char *name)
{
    enum { LEAST_DIGITS = 4 };
    const char *last = strrchr(name, '_');
    size_t digits = last && last[1] == 'v' ? strspn(last + 2, "0123456789") : 0;
    return digits >= LEAST_DIGITS && !last[2 + digits] ? (size_t)(last - name) : strlen(name);
}

static const char *word_for(const char *const *words, size_t count, int64_t value)
{
    return value >= 0 && (size_t)value < count ? words[value] : "Unknown";
}

/* As PyTorch's profiler names copies, so that one rule and one habit fit both. */
static void add_copy_name(cl_buffer *out, const nsight_row *row)
{
    static const char *const directions[] = {
        "Unknown", "HtoD", "DtoH", "HtoA", "AtoH",         "AtoA",         "AtoD",
        "DtoA",    "DtoD", "HtoH", "PtoP", "Unified HtoD", "Unified DtoH", "Unified DtoD",
    };
    static const char *const memories[] = {"Pageable", "Pinned",        "Device",        "Array",
                                           "Managed",  "Device Static", "Managed Static"};
    cl_buffer_printf(out, "Memcpy %s",
                     word_for(directions, CL_COUNT(directions), row->gpu.direction));
    if (row->gpu.from_memory != NSIGHT_NONE || row->gpu.to_memory != NSIGHT_NONE)
        cl_buffer_printf(out, " (%s -> %s)",
                         word_for(memories, CL_COUNT(memories), row->gpu.from_memory),
                         word_for(memories, CL_COUNT(memories), row->gpu.to_memory));
}

static uint32_t name_row(nsight_reader *reader, const nsight_row *row)
{
    cl_buffer *out = &reader->text;
    const char *name = nsight_name_of(reader, row);
    out->size = 0;
    if (row->table == NSIGHT_COPY)
        add_copy_name(out, row);
    else if (row->table == NSIGHT_FILL)
        cl_buffer_add_text(out, "Memset");
    else if (row->table == NSIGHT_GRAPH)
        cl_buffer_printf(out, "CUDA graph %" PRId64, CL_MAX(row->gpu.graph, 0));
    else if (!*name)
        cl_buffer_printf(out, "unnamed (%s)", looks[row->table].category);
    else if (row->table == NSIGHT_OVERHEAD)
        cl_buffer_printf(out, "Profiler overhead: %s", name);
    else
        cl_buffer_add(out, name,
                      row->table == NSIGHT_CUDA_CALL ? length_without_version(name) : strlen(name));
    return cl_part_plain_name(reader->part, cl_buffer_text(out));
}

static void add_details(nsight_reader *reader, const nsight_row *row)
{
    const nsight_detail *details = nsight_tables[row->table].details;
    const int64_t *values = cl_intern_get(&reader->export->tuples, row->details);
    for (size_t i = 0; i < NSIGHT_MOST_DETAILS && details[i].column; i++) {
        const char *text =
            details[i].is_string ? nsight_string(reader->export, (uint32_t)values[i]) : NULL;
        if (details[i].is_string ? !text : values[i] < 0)
            continue;
        cl_buffer_printf(&reader->text, ",\"%s\":", details[i].key);
        if (text)
            cl_json_add_text(&reader->text, "", text);
        else
            cl_buffer_add_integer(&reader->text, values[i]);
    }
}

/* `side` may be NULL. A note that starts with 0 stands for a text as it is. */
static uint32_t describe_row(nsight_reader *reader, const nsight_row *row, const cl_side *side)
{
    reader->text.size = 0;
    cl_json_add_text(&reader->text, "{\"cat\":", looks[row->table].category);
    if (row->details)
        add_details(reader, row);
    if (side) {
        uint64_t words[CL_SIDE_NOTE_WORDS];
        cl_side_note(side, words);
        cl_side_add_members(&reader->text, words);
    }
    cl_buffer_add_text(&reader->text, "}");
    uint64_t note[] = {0, take_text(reader)};
    return cl_part_attributes(reader->part, note, CL_COUNT(note));
}

static uint32_t style_of(nsight_reader *reader, const nsight_row *row, uint32_t track)
{
    cl_part *part = reader->part;
    bool is_mark = row->table == NSIGHT_NVTX && row->nvtx.type == NSIGHT_NVTX_MARK;
    int64_t key[] = {
        row->table << 1 | is_mark, row->name,         row->details, track, row->gpu.direction,
        row->gpu.from_memory,      row->gpu.to_memory};
    enum { COMMON_WORDS = 4 };
    bool is_named_by_fields = row->table == NSIGHT_COPY || row->table == NSIGHT_GRAPH;
    uint32_t number = cl_intern_add(&reader->style_keys, key,
                                    is_named_by_fields ? sizeof key : COMMON_WORDS * sizeof *key);
    if (number > reader->styles.count) {
        cl_style style = {.kind = is_mark ? CL_KIND_INSTANT : looks[row->table].kind,
                          .track = track,
                          .name = name_row(reader, row)};
        style.attributes = describe_row(reader, row, NULL);
        uint32_t added = cl_part_style(part, style);
        part->failed |= cl_vec_push(&reader->styles, added) != 0;
    }
    part->failed |= !number;
    return part->failed ? 0 : reader->styles.items[number - 1];
}

static cl_key key_of(nsight_reader *reader, uint32_t item)
{
    assert(item && item < reader->items.count);
    cl_key *key = &reader->items.items[item].key;
    if (!*key) {
        *key = cl_part_private_key(reader->part);
        cl_part_define(reader->part, *key, item);
    }
    return *key;
}

uint32_t nsight_add_item(nsight_reader *reader, uint32_t row, uint32_t track, uint32_t outermost)
{
    cl_part *part = reader->part;
    const nsight_row *own = &reader->process->rows.items[row];
    int64_t start = own->start + reader->shift;
    int64_t stop = (own->stop == NSIGHT_NONE ? reader->process->last : own->stop) + reader->shift;
    uint32_t style = style_of(reader, own, track);
    cl_key owner = outermost ? key_of(reader, outermost) : 0;
    if (part->failed)
        return 0;
    uint32_t item = outermost ? cl_part_add_nested(part, style, start, stop, 0, owner)
                              : cl_part_add(part, style, start, stop, 0, NULL);
    part->failed |= cl_vec_resize(&reader->items, part->items.count) != 0;
    if (part->failed)
        return 0;
    reader->items.items[item].row = row;
    reader->row_items.items[row] = item;
    return item;
}

static void restyle(cl_part *part, uint32_t item, cl_style style)
{
    uint32_t number = cl_part_style(part, style);
    if (number)
        part->items.items[item].style = number;
}

void nsight_show_side(nsight_reader *reader, const cl_side *side)
{
    cl_part *part = reader->part;
    cl_style style = *cl_item_style(part, &part->items.items[side->call]);
    style.attributes = describe_row(reader, nsight_row_of(reader, side->call), side);
    restyle(part, side->call, style);
}

void nsight_name_unfollowed(nsight_reader *reader, uint32_t call)
{
    cl_part *part = reader->part;
    cl_style style = *cl_item_style(part, &part->items.items[call]);
    reader->text.size = 0;
    cl_buffer_add_text(&reader->text, nsight_name_of(reader, nsight_row_of(reader, call)));
    cl_buffer_add_text(&reader->text, NSIGHT_NOT_FOLLOWED);
    style.name = cl_part_plain_name(part, cl_buffer_text(&reader->text));
    restyle(part, call, style);
}

uint32_t nsight_add_wait(nsight_reader *reader, uint32_t item, int64_t start, int64_t stop)
{
    cl_part *part = reader->part;
    if (start >= stop)
        return 0;
    cl_item around = nsight_span(reader, item);
    cl_key owner = around.nested ? around.owner_key : key_of(reader, item);
    cl_style style = {.kind = CL_KIND_BLOCKED,
                      .track = cl_item_style(part, &around)->track,
                      .name = cl_part_plain_name(part, cl_kind_name(CL_KIND_BLOCKED))};
    uint32_t number = cl_part_style(part, style);
    return part->failed ? 0 : cl_part_add_nested(part, number, start, stop, 0, owner);
}

void nsight_add_cause(nsight_reader *reader, uint32_t cause, uint32_t effect, cl_edge_kind kind,
                      int64_t at)
{
    if (cause && effect && cause != effect)
        cl_part_add_cause(reader->part, (cl_cause){at, effect, key_of(reader, cause), kind});
}
