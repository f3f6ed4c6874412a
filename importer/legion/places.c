/* Processors, memories and channels, and the tracks that stand for them. */
#include <assert.h>
#include <inttypes.h>

#include "importer/legion/reader.h"

enum { NO_KIND = 0, GPU = 1, IO = 4, DYNAMIC_GPU_MEMORY = 14 };
enum {
    ORDER_EFFECTS = 6,
    ORDER_OUTSIDE = 12,
    ORDER_MEMORIES = 100,
    ORDER_CHANNELS = 200,
    ORDER_PARTITIONING = 300,
    ORDER_REQUESTS = 400,
};

/* By kind. Application processors are shown first. */
static const struct {
    const char *name;
    uint64_t order;
} processor_kinds[] = {
    {"Processor", 9}, {"GPU host", 2}, {"CPU", 3},    {"Utility", 10}, {"I/O", 11},
    {"Group", 7},     {"Set", 8},      {"OpenMP", 4}, {"Python", 5},
};

const char *lg_memory_kind_name(int64_t kind)
{
    static const char *const names[] = {
        "Memory",    "Unknown",     "Global",  "System",      "Registered", "Socket",
        "Zero-Copy", "Framebuffer", "Disk",    "HDF5",        "Posix File", "L3 Cache",
        "L2 Cache",  "L1 Cache",    "GPU UVM", "GPU Dynamic",
    };
    return names[(uint64_t)kind < CL_COUNT(names) ? kind : 0];
}

void lg_add_memory_name(cl_buffer *out, uint64_t id, int64_t kind)
{
    if (id)
        cl_buffer_printf(out, "n%" PRId64 " %s %u", lg_node_of_place(id), lg_memory_kind_name(kind),
                         lg_index_of_place(id));
    else
        cl_buffer_add_text(out, "unknown");
}

uint32_t lg_track(lg_reader *reader, lg_place place)
{
    cl_part *part = reader->part;
    uint32_t number = part->failed ? 0 : cl_intern_add(&reader->places, &place, sizeof place);
    if (number == part->tracks.count &&
        (!cl_part_track(part) || cl_vec_resize(&reader->place_details, part->tracks.count)))
        number = 0;
    part->failed |= !number;
    return number;
}

static void describe_place(lg_reader *reader, lg_place place, const lg_record *record)
{
    uint32_t track = lg_track(reader, place);
    if (track)
        reader->place_details.items[track] =
            (lg_place_details){record->values[F_kind], record->values[F_capacity], true};
}

void lg_on_processor(lg_reader *reader, const lg_record *record)
{
    uint64_t id = record->values[F_proc_id];
    describe_place(reader, (lg_place){LG_PLACE_PROCESSOR, id, 0}, record);
    if (record->values[F_kind] == GPU)
        describe_place(reader, (lg_place){LG_PLACE_DEVICE, id, 0}, record);
}

void lg_on_memory(lg_reader *reader, const lg_record *record)
{
    uint64_t id = record->values[F_mem_id];
    describe_place(reader, (lg_place){LG_PLACE_MEMORY, id, 0}, record);
    cl_part_describe(reader->part, (cl_term){LG_MEMORY, id, 0},
                     (cl_meaning){.number = (uint32_t)record->values[F_kind] + INT64_C(1)});
}

static int64_t memory_kind(const lg_reader *reader, uint64_t id)
{
    return cl_dictionary_get(&reader->part->dictionary, (cl_term){LG_MEMORY, id, 0}).number;
}

static void name_processor(lg_reader *reader, lg_place place, lg_place_details details,
                           cl_track *track, cl_buffer *name)
{
    size_t kind = details.kind < CL_COUNT(processor_kinds) ? details.kind : 0;
    bool device = place.sort == LG_PLACE_DEVICE;
    const char *group = device ? "GPU device" : processor_kinds[kind].name;
    track->kind = device ? CL_TRACK_DEVICE : CL_TRACK_PROCESSOR;
    track->group = cl_part_text(reader->part, group);
    track->order[0] = device ? 1 : processor_kinds[kind].order;
    track->serial = kind != IO;
    track->keep_empty = details.described && lg_node_of_place(place.first) == reader->part->node;
    cl_buffer_printf(name, "%s %u", group, lg_index_of_place(place.first));
}

/* Any number of threads may run on it at once, and none of them is a worker. */
static void name_outside_processor(lg_reader *reader, lg_place place, cl_track *track,
                                   cl_buffer *name)
{
    reader->has_outside_processor = true;
    track->kind = CL_TRACK_PROCESSOR;
    track->group = cl_part_text(reader->part, LG_OUTSIDE_GROUP);
    track->order[0] = ORDER_OUTSIDE;
    cl_buffer_printf(name, LG_OUTSIDE_GROUP " %u", lg_index_of_place(place.first));
}

static void name_memory(lg_reader *reader, lg_place place, lg_place_details details,
                        cl_track *track, cl_buffer *name)
{
    int64_t kind = memory_kind(reader, place.first);
    kind = lg_memory_kind_name(kind) == lg_memory_kind_name(0) ? 0 : kind;
    cl_buffer_printf(name, "%s%s", lg_memory_kind_name(kind), kind ? " memory" : "");
    track->kind = CL_TRACK_MEMORY;
    track->group = cl_part_text(reader->part, cl_buffer_text(name));
    track->order[0] = ORDER_MEMORIES + (uint64_t)kind;
    track->capacity = details.kind == DYNAMIC_GPU_MEMORY ? 0 : (int64_t)details.capacity;
    name->size = 0;
    if (lg_node_of_place(place.first) == reader->part->node)
        cl_buffer_printf(name, "%s %u", lg_memory_kind_name(kind), lg_index_of_place(place.first));
    else
        lg_add_memory_name(name, place.first, kind);
}

static void name_channel(lg_reader *reader, lg_place place, cl_track *track, cl_buffer *name)
{
    track->kind = CL_TRACK_CHANNEL;
    track->group = cl_part_text(reader->part, "Channels");
    track->order[0] = ORDER_CHANNELS;
    if (place.sort == LG_PLACE_GATHER_SCATTER) {
        cl_buffer_add_text(name, "Gather and scatter");
        return;
    }
    if (place.sort == LG_PLACE_FILL || place.sort == LG_PLACE_GATHER)
        cl_buffer_add_text(name, place.sort == LG_PLACE_FILL ? "Fill" : "Gather");
    else if (place.sort == LG_PLACE_SCATTER)
        cl_buffer_add_text(name, "Scatter from ");
    if (place.sort == LG_PLACE_COPY || place.sort == LG_PLACE_SCATTER)
        lg_add_memory_name(name, place.first, memory_kind(reader, place.first));
    if (place.sort != LG_PLACE_SCATTER) {
        cl_buffer_add_text(name, " → ");
        lg_add_memory_name(name, place.second, memory_kind(reader, place.second));
    }
}

/* A track that a node has only one of, and that is alone in its group. */
static void name_single(lg_reader *reader, lg_place place, cl_track *track, cl_buffer *name)
{
    static const struct {
        cl_track_kind kind;
        const char *group;
        const char *name;
        uint64_t order;
    } singles[] = {
        {CL_TRACK_PARTITIONING, "Dependent partitioning", "Partitioning", ORDER_PARTITIONING},
        {CL_TRACK_CHANNEL, "Asynchronous effects", "Effects", ORDER_EFFECTS},
        {CL_TRACK_CHANNEL, "Metadata requests", "Requests", ORDER_REQUESTS},
    };
    size_t which = place.sort - LG_PLACE_PARTITIONING;
    assert(which < CL_COUNT(singles));
    track->kind = singles[which].kind;
    track->group = cl_part_text(reader->part, singles[which].group);
    track->order[0] = singles[which].order;
    cl_buffer_add_text(name, singles[which].name);
}

static void name_track(lg_reader *reader, uint32_t number, cl_buffer *name)
{
    lg_place place;
    memcpy(&place, cl_intern_get(&reader->places, number), sizeof place);
    lg_place_details details = reader->place_details.items[number];
    cl_track *track = &reader->part->tracks.items[number];
    *track = (cl_track){.order = {0, place.sort, place.first, place.second}};
    if (place.sort == LG_PLACE_PROCESSOR && details.described && details.kind == NO_KIND) {
        name_outside_processor(reader, place, track, name);
    } else if (place.sort <= LG_PLACE_DEVICE) {
        name_processor(reader, place, details, track, name);
    } else if (place.sort == LG_PLACE_MEMORY) {
        name_memory(reader, place, details, track, name);
    } else if (place.sort >= LG_PLACE_PARTITIONING) {
        name_single(reader, place, track, name);
    } else {
        name_channel(reader, place, track, name);
    }
    track->name = cl_part_text(reader->part, cl_buffer_text(name));
    if (place.sort > LG_PLACE_MEMORY)
        return;
    name->size = 0;
    cl_buffer_printf(name, "{\"legion_id\":\"0x%" PRIx64 "\"}", place.first);
    track->details = cl_part_text(reader->part, cl_buffer_text(name));
    if (!details.described)
        lg_warn(
            reader, "undescribed_place",
            "records name a processor or memory that the log does not describe; it gets a track "
            "of no kind");
}

void lg_finish_places(lg_reader *reader)
{
    cl_buffer name = {0};
    for (uint32_t number = 1; number < reader->part->tracks.count; number++) {
        name.size = 0;
        name_track(reader, number, &name);
    }
    cl_buffer_free(&name);
}
