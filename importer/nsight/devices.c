/* Puts kernels, copies and fills on their streams, and hands them to importer/gpu/ with the calls
 * and the records of synchronisation. */
#include <inttypes.h>
#include <stdio.h>

#include "importer/nsight/reader.h"

enum {
    MOST_STREAMS = 1 << 16,
    PAGEABLE = 0,         /* a sort of memory */
    FIRST_MIGRATION = 11, /* this direction and those after it are of unified memory */
};

#define GPU_ORDER (UINT64_C(1) << 60)
#define MIGRATIONS_ORDER (2 * GPU_ORDER - 1)

/* The exporter writes the largest 32-bit number where there is no stream or event. */
static int64_t id_or_none(int64_t id)
{
    return id >= 0 && id < UINT32_MAX ? id : -1;
}

static bool is_migration(const nsight_row *row)
{
    return row->table == NSIGHT_COPY && row->gpu.direction >= FIRST_MIGRATION;
}

/* The driver moves pages by itself, during the kernels that touch them and on no stream. */
static uint32_t add_device_track(nsight_reader *reader, const nsight_row *row)
{
    int64_t device = CL_MAX(id_or_none(row->gpu.device), 0);
    int64_t stream = CL_MAX(id_or_none(row->gpu.stream), 0);
    char gpu[32];
    (void)snprintf(gpu, sizeof gpu, "GPU %" PRId64, device);
    reader->text.size = 0;
    if (is_migration(row)) {
        cl_buffer_add_text(&reader->text, gpu);
        cl_track track = {CL_TRACK_CHANNEL, .order = {MIGRATIONS_ORDER, (uint64_t)device}};
        return nsight_add_track(reader, track, NSIGHT_MIGRATIONS);
    }
    cl_buffer_printf(&reader->text, "Stream %" PRId64, stream);
    cl_track track = {CL_TRACK_DEVICE, .order = {GPU_ORDER + (uint64_t)device, (uint64_t)stream},
                      .serial = true};
    return nsight_add_track(reader, track, gpu);
}

static gpu_work_sort sort_of_work(const nsight_row *row)
{
    if (row->table != NSIGHT_COPY)
        return GPU_KERNEL_OR_FILL;
    if (row->gpu.to_memory == PAGEABLE)
        return GPU_COPY_TO_PAGEABLE;
    return row->gpu.from_memory == PAGEABLE ? GPU_COPY_FROM_PAGEABLE : GPU_COPY;
}

static void add_work(nsight_reader *reader, cl_map *tracks, uint32_t place)
{
    cl_part *part = reader->part;
    const nsight_row *row = &reader->process->rows.items[place];
    int64_t device = CL_MAX(id_or_none(row->gpu.device), 0);
    int64_t stream = CL_MAX(id_or_none(row->gpu.stream), 0);
    uint64_t key = (uint64_t)device << 32 | (is_migration(row) ? UINT32_MAX : (uint64_t)stream);
    uint32_t track = cl_map_get(tracks, key);
    if (!track && tracks->count == MOST_STREAMS) {
        cl_warn(&part->warnings, "too_many_tracks", 1,
                "%s: work on streams past the 65536th is left out", part->source);
        return;
    }
    if (!track && (track = add_device_track(reader, row)))
        part->failed |= cl_map_put(tracks, key, track) != 0;
    uint32_t item = nsight_add_item(reader, place, track, 0);
    gpu_work work = {CL_MAX(row->gpu.correlation, 0), item, .sort = sort_of_work(row)};
    if (!item || is_migration(row))
        return;
    gpu_add_work(&reader->gpu, work, device, stream);
    if (row->gpu.context != NSIGHT_NONE)
        part->failed |= cl_map_put(&reader->context_devices, (uint64_t)row->gpu.context,
                                   (uint32_t)device + 1) != 0;
}

/* Some versions write device 0 in every record of a sync, so its context's work decides. */
static int64_t device_of(const nsight_reader *reader, const nsight_row *row)
{
    uint32_t known = cl_map_get(&reader->context_devices, (uint64_t)row->gpu.context);
    return known ? (int64_t)known - 1 : id_or_none(row->gpu.device);
}

/* A call that another made, as MPI or the runtime does, was set aside and so follows nothing. */
static void add_call(nsight_reader *reader, uint32_t item)
{
    const nsight_row *row = nsight_row_of(reader, item);
    nsight_item own = reader->items.items[item];
    const nsight_row *outer = own.parent ? nsight_row_of(reader, own.parent) : NULL;
    if (row->gpu.correlation <= 0 || (outer && outer->table == NSIGHT_CUDA_CALL &&
                                      outer->gpu.correlation == row->gpu.correlation))
        return;
    gpu_call_sort sort = gpu_sort_of_call(nsight_name_of(reader, row));
    gpu_add_call(&reader->gpu, item, row->gpu.correlation, sort);
    if (own.is_aside && sort != GPU_OTHER_CALL)
        nsight_add_cause(reader, own.parent, item, CL_EDGE_LAUNCH, nsight_span(reader, item).start);
}

/* Each record of an event, as (its id and its call's correlation, its place in the rows). */
static int64_t record_key(int64_t event, int64_t correlation)
{
    return (int64_t)((uint64_t)event << 32 | (uint64_t)correlation);
}

/* A wait is for the event's latest record before it. Returns NULL if the export lacks that. */
static const nsight_row *awaited_record(const nsight_reader *reader, const cl_pairs *records,
                                        const nsight_row *sync)
{
    if (id_or_none(sync->gpu.event) < 0 || id_or_none(sync->gpu.correlation) < 0)
        return NULL;
    size_t count = cl_pairs_lower_bound(records->items, records->count,
                                        record_key(sync->gpu.event, sync->gpu.correlation));
    const nsight_row *record =
        count ? &reader->process->rows.items[records->items[count - 1].value] : NULL;
    bool is_same = record && record->gpu.event == sync->gpu.event &&
                   (id_or_none(sync->gpu.event_turn) <= 0 || record->gpu.event_turn <= 0 ||
                    record->gpu.event_turn == sync->gpu.event_turn);
    return is_same ? record : NULL;
}

/* Versions differ in how they number the sorts of sync, so the call's name decides. */
static void add_sync(nsight_reader *reader, const cl_pairs *records, const nsight_row *row)
{
    gpu_trace *gpu = &reader->gpu;
    uint32_t call = cl_map_get(&gpu->call_items, (uint64_t)row->gpu.correlation);
    if (!call)
        return;
    gpu_sync sync = {gpu->calls.items[call].sort, row->gpu.correlation, device_of(reader, row),
                     id_or_none(row->gpu.stream), .recorded_by = -1};
    const nsight_row *record = awaited_record(reader, records, row);
    if (record && (sync.sort == GPU_EVENT_SYNC || device_of(reader, record) == sync.device)) {
        sync.device = device_of(reader, record);
        sync.recorded_on = record->gpu.stream;
        sync.recorded_by = record->gpu.correlation;
    }
    bool awaits_event = sync.sort == GPU_EVENT_SYNC || sync.sort == GPU_STREAM_WAIT;
    if (sync.sort == GPU_DEVICE_SYNC || (awaits_event && sync.recorded_by >= 0) ||
        (sync.sort == GPU_STREAM_SYNC && sync.stream >= 0))
        gpu_add_sync(gpu, sync);
}

static void add_syncs(nsight_reader *reader)
{
    const nsight_row *rows = reader->process->rows.items;
    size_t count = reader->process->rows.count;
    cl_pairs records = {0};
    for (size_t i = 0; i < count; i++) {
        if (rows[i].table == NSIGHT_CUDA_EVENT && id_or_none(rows[i].gpu.event) >= 0 &&
            id_or_none(rows[i].gpu.correlation) >= 0) {
            cl_pair record = {record_key(rows[i].gpu.event, rows[i].gpu.correlation), (int64_t)i};
            reader->part->failed |= cl_vec_push(&records, record) != 0;
        }
    }
    reader->part->failed |= cl_sort_pairs(records.items, records.count) != 0;
    for (size_t i = 0; i < count && !reader->part->failed; i++) {
        if (rows[i].table == NSIGHT_SYNC)
            add_sync(reader, &records, &rows[i]);
    }
    size_t named = 0;
    for (size_t i = 0; i < reader->gpu.syncs.count; i++)
        named += reader->gpu.syncs.items[i].sort == GPU_STREAM_WAIT;
    reader->gpu.lacks_stream_waits = named < reader->gpu.stream_waits.count || !named;
    cl_vec_free(&records);
}

static uint32_t add_wait(void *context, uint32_t call, int64_t start, int64_t stop)
{
    nsight_reader *reader = context;
    nsight_item own = reader->items.items[call];
    return own.is_aside || own.is_parent ? 0 : nsight_add_wait(reader, call, start, stop);
}

static void add_cause(void *reader, uint32_t cause, uint32_t effect, cl_edge_kind kind, int64_t at)
{
    nsight_add_cause(reader, cause, effect, kind, at);
}

/* Only the calls tie the threads to the GPUs. With either end missing, a wait for a GPU looks like
 * the thread's own work. */
static void check_both_ends(nsight_reader *reader)
{
    static const cl_trait any_range = {CL_TRAIT_BLIND, "", CL_KIND_RANGE, .is_part = true};
    static const cl_trait gpu_waits[] = {
        {CL_TRAIT_BLIND, "Synchronize", CL_KIND_RANGE, .is_part = true},
        {CL_TRAIT_BLIND, "Memcpy", CL_KIND_RANGE, .is_part = true},
    };
    cl_part *part = reader->part;
    bool has_launches = false;
    for (size_t i = 0; i < reader->gpu.calls.count; i++)
        has_launches |= reader->gpu.calls.items[i].sort == GPU_LAUNCH ||
                        reader->gpu.calls.items[i].sort == GPU_GRAPH_LAUNCH;
    bool has_kernels = reader->process->tables & (1U << NSIGHT_KERNEL | 1U << NSIGHT_GRAPH);
    if (has_kernels && !(reader->process->tables & 1U << NSIGHT_CUDA_CALL)) {
        cl_part_declare(part, &any_range, 1);
        cl_warn(&part->warnings, "no_launches", 1,
                "%s: it has kernels but no CUDA calls (CUPTI_ACTIVITY_KIND_RUNTIME), so a wait for "
                "a GPU cannot be told from the CPU's work",
                part->source);
    } else if (has_launches && !has_kernels) {
        cl_part_declare(part, gpu_waits, CL_COUNT(gpu_waits));
        cl_warn(&part->warnings, "no_kernels", 1,
                "%s: it has launches but no kernels (CUPTI_ACTIVITY_KIND_KERNEL), so a GPU that "
                "seems idle may have been busy",
                part->source);
    }
}

void nsight_add_devices(nsight_reader *reader)
{
    cl_part *part = reader->part;
    reader->gpu = (gpu_trace){.part = part, .output = {reader, add_wait, add_cause}};
    cl_map tracks = {0};
    for (uint32_t i = 0; i < reader->process->rows.count && !part->failed; i++) {
        nsight_table_id table = reader->process->rows.items[i].table;
        if (table == NSIGHT_CUDA_CALL && reader->row_items.items[i])
            add_call(reader, reader->row_items.items[i]);
        else if (table >= NSIGHT_KERNEL && table <= NSIGHT_FILL)
            add_work(reader, &tracks, i);
    }
    cl_map_free(&tracks);
    add_syncs(reader);
    check_both_ends(reader);
    if (reader->gpu.works.count)
        cl_part_declare(
            part, &(cl_trait){CL_TRAIT_MAIN_GROUP, "GPU ", .is_part = true, .at_start = true}, 1);
    if (!part->failed)
        gpu_link(&reader->gpu);
}
