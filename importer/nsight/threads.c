/* Each thread's ranges and calls, which come from several tables, nested on one track. */
#include <stdlib.h>

#include "importer/nsight/reader.h"
#include "schema/tile.h"

enum { MOST_THREADS = 1 << 16 };

/* The groups of tracks are shown in this order. The GPUs come second. */
#define THREADS_ORDER UINT64_C(1)
#define BESIDE_ORDER (UINT64_C(2) << 60)
#define OTHER_THREADS_ORDER (UINT64_C(3) << 60)

/* A watchdog or a driver's thread only polls, and does so until the session ends. */
static bool is_work(const nsight_reader *reader, const nsight_row *row)
{
    if (row->table == NSIGHT_CUDA_CALL)
        return gpu_sort_of_call(nsight_name_of(reader, row)) != GPU_OTHER_CALL;
    return row->table == NSIGHT_NVTX ? row->nvtx.type != NSIGHT_NVTX_MARK
                                     : nsight_is_mpi(row->table);
}

/* What the profiler does before the program's first event, or after its last, is not of the run. */
static bool is_outside_program(const nsight_process *process, const nsight_row *row)
{
    return row->table == NSIGHT_OVERHEAD &&
           (row->stop <= process->first || row->start >= process->last);
}

static void sort_by_thread(nsight_reader *reader)
{
    cl_part *part = reader->part;
    cl_map places = {0};
    for (uint32_t i = 0; i < reader->process->rows.count && !part->failed; i++) {
        const nsight_row *row = &reader->process->rows.items[i];
        if (!nsight_is_of_thread(row->table) || is_outside_program(reader->process, row))
            continue;
        if (!cl_map_get(&places, row->thread) && reader->threads.count < MOST_THREADS)
            part->failed |= cl_vec_push(&reader->threads, (nsight_thread){.id = row->thread}) ||
                            cl_map_put(&places, row->thread, (uint32_t)reader->threads.count);
        uint32_t place = cl_map_get(&places, row->thread);
        if (!place) {
            cl_warn(&part->warnings, "too_many_tracks", 1,
                    "%s: events of threads past the 65536th are left out", part->source);
            continue;
        }
        nsight_thread *thread = &reader->threads.items[place - 1];
        thread->works = thread->works || is_work(reader, row);
        part->failed |= cl_vec_push(&thread->rows, (cl_pair){row->start, i}) != 0;
    }
    cl_map_free(&places);
}

/* If no thread shows any work, the main one stands for the program. */
static void ensure_a_worker(nsight_reader *reader)
{
    nsight_thread *chosen = reader->threads.items;
    for (size_t i = 0; i < reader->threads.count; i++) {
        nsight_thread *thread = &reader->threads.items[i];
        if (thread->works)
            return;
        chosen = thread->id == reader->process->pid ? thread : chosen;
    }
    if (chosen)
        chosen->works = true;
}

static uint32_t add_track(nsight_reader *reader, const nsight_thread *thread, cl_track track,
                          const char *group)
{
    const char *name =
        nsight_string(reader->export, cl_map_get(&reader->process->thread_names, thread->id));
    reader->text.size = 0;
    if (name)
        cl_buffer_printf(&reader->text, "%s (%u)", name, (unsigned)thread->id);
    else
        cl_buffer_printf(&reader->text, "Thread %u", (unsigned)thread->id);
    track.order[1] = thread->id != reader->process->pid;
    track.order[2] = thread->id;
    return nsight_add_track(reader, track, group);
}

static uint32_t side_track_of(nsight_reader *reader, nsight_thread *thread)
{
    if (!thread->side_track)
        thread->side_track = add_track(
            reader, thread, (cl_track){CL_TRACK_CHANNEL, .order = {BESIDE_ORDER}}, NSIGHT_BESIDE);
    return thread->side_track;
}

void nsight_set_aside(nsight_reader *reader, nsight_thread *thread, uint32_t item)
{
    cl_part *part = reader->part;
    cl_style style = *cl_item_style(part, &part->items.items[item]);
    style.track = side_track_of(reader, thread);
    uint32_t number = cl_part_style(part, style);
    if (part->failed)
        return;
    cl_item *own = &part->items.items[item];
    *own = (cl_item){own->start, own->stop, .style = number, .has_causes = own->has_causes};
    reader->items.items[item].is_aside = true;
}

static int64_t stop_of(const nsight_process *process, const nsight_row *row)
{
    return row->stop == NSIGHT_NONE ? process->last : row->stop;
}

/* The rows are in the order of their tables, which settles the last ties. */
static int compare_rows(const void *left, const void *right, void *context)
{
    const nsight_process *process = context;
    const cl_pair *a = left;
    const cl_pair *b = right;
    if (a->key != b->key)
        return CL_COMPARE(a->key, b->key);
    int64_t a_stop = stop_of(process, &process->rows.items[a->value]);
    int64_t b_stop = stop_of(process, &process->rows.items[b->value]);
    return a_stop != b_stop ? CL_COMPARE(b_stop, a_stop) : CL_COMPARE(a->value, b->value);
}

/* A call that may wait must hold nothing else. The system calls of any other would take its place
 * on the path, where `ioctl` says less than `cudaMalloc`. */
static bool may_hold(const nsight_reader *reader, const nsight_row *outer, const nsight_row *inner)
{
    if (outer->table == NSIGHT_NVTX)
        return true;
    return inner->table == NSIGHT_OVERHEAD && outer->table == NSIGHT_CUDA_CALL &&
           gpu_sort_of_call(nsight_name_of(reader, outer)) == GPU_OTHER_CALL;
}

static bool ends_elsewhere(const nsight_row *row)
{
    return row->table == NSIGHT_NVTX && row->nvtx.ending_thread > 0 &&
           (row->nvtx.ending_thread & NSIGHT_ID_MASK) != row->thread;
}

/* MPI_Waitall and MPI_Sendrecv have a row for each of their messages. */
static bool is_same_call(const nsight_row *a, const nsight_row *b)
{
    return nsight_is_mpi(a->table) && nsight_is_mpi(b->table) && a->start == b->start &&
           a->stop == b->stop && a->name == b->name;
}

typedef struct {
    uint32_t items[CL_MAX_DEPTH - 1]; /* a wait needs the last level */
    size_t depth;
} open_items;

static void place_row(nsight_reader *reader, nsight_thread *thread, open_items *open,
                      uint32_t place)
{
    const nsight_process *process = reader->process;
    const nsight_row *row = &process->rows.items[place];
    while (open->depth &&
           stop_of(process, nsight_row_of(reader, open->items[open->depth - 1])) <= row->start)
        open->depth--;
    uint32_t parent = open->depth ? open->items[open->depth - 1] : 0;
    const nsight_row *outer = parent ? nsight_row_of(reader, parent) : NULL;
    bool fits = !ends_elsewhere(row) && open->depth < CL_COUNT(open->items) &&
                (!outer || (stop_of(process, row) <= stop_of(process, outer) &&
                            may_hold(reader, outer, row)));
    uint32_t item = fits ? nsight_add_item(reader, place, thread->track, parent ? *open->items : 0)
                         : nsight_add_item(reader, place, side_track_of(reader, thread), 0);
    if (!item)
        return;
    reader->items.items[item].parent = parent;
    reader->items.items[item].is_aside = !fits;
    if (!fits)
        return;
    reader->items.items[parent].is_parent = true;
    open->items[open->depth++] = item;
    reader->part->failed |=
        cl_vec_push(&thread->spans, (cl_pair){nsight_span(reader, item).start, item}) != 0;
}

static void add_thread(nsight_reader *reader, nsight_thread *thread)
{
    cl_track track = {thread->works ? CL_TRACK_PROCESSOR : CL_TRACK_CHANNEL,
                      .order = {thread->works ? THREADS_ORDER : OTHER_THREADS_ORDER},
                      .serial = thread->works};
    thread->track =
        add_track(reader, thread, track, thread->works ? NSIGHT_THREADS : NSIGHT_OTHER_THREADS);
    const nsight_row *rows = reader->process->rows.items;
    cl_pair *order = thread->rows.items;
    qsort_r(order, thread->rows.count, sizeof *order, compare_rows, (void *)reader->process);
    open_items open = {.depth = 0};
    for (size_t i = 0; i < thread->rows.count && !reader->part->failed; i++) {
        if (i && is_same_call(&rows[order[i - 1].value], &rows[order[i].value]))
            reader->row_items.items[order[i].value] = reader->row_items.items[order[i - 1].value];
        else
            place_row(reader, thread, &open, (uint32_t)order[i].value);
    }
}

void nsight_add_threads(nsight_reader *reader)
{
    sort_by_thread(reader);
    ensure_a_worker(reader);
    for (size_t i = 0; i < reader->threads.count && !reader->part->failed; i++)
        add_thread(reader, &reader->threads.items[i]);
}
