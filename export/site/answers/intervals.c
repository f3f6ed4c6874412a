/* The jobs that write every interval's blocks, and the list of their contents. */
#include <inttypes.h>
#include <pthread.h>
#include <stdlib.h>

#include "export/site/answers/block.h"
#include "export/site/answers/shared_graph.h"

enum {
    BLOCKS_IN_JOB = 8,
    BLOCKS_IN_ROUND = 16 * CL_BLOCK_CONTENTS, /* whose contents are in memory together */
    LANE_SEARCHES = 50000,                    /* in the whole run: see gates.c */
};

#define LEAST_GRAPH_BYTES ((size_t)2 << 20)
#define MOST_GRAPH_BYTES ((size_t)48 << 20)

typedef struct {
    int64_t first_id;
    size_t count;
    cl_buffer contents;
} block;

typedef struct {
    cl_answers *answers;
    CL_VEC(block) blocks; /* in order of id */
    cl_pairs order;       /* (start, place in `blocks`): causes are near in time, not in id */
    size_t first;         /* this and the next: the round at hand, as places in `order` */
    size_t end;
    cl_shared_graph graph;
    pthread_mutex_t lock; /* guards the rest */
    size_t writer_count;
    CL_VEC(cl_block_writer *) idle;
} plan;

static void close_writer(cl_block_writer *writer)
{
    if (!writer)
        return;
    for (size_t i = 0; i < writer->fact_count; i++)
        cl_results_close(&writer->facts[i]);
    cl_results_close(&writer->path);
    cl_columns_free(&writer->columns);
    cl_map_free(&writer->source_values);
    cl_trail_free(&writer->trail);
    cl_subjects_free(&writer->subjects);
    cl_names_free(&writer->names);
    cl_graph_close(&writer->graph);
    cl_reader_close(writer->reader);
    free(writer);
}

static int open_writer(const plan *all, cl_block_writer *writer, cl_error *error)
{
    const cl_profile *profile = all->answers->site->profile;
    writer->answers = all->answers;
    writer->lane_searches = LANE_SEARCHES / all->blocks.count;
    if (cl_reader_open(profile, &writer->reader, error) ||
        cl_graph_open(&writer->graph, writer->reader, all->answers->site->progress, error))
        return -1;
    cl_shared_graph_lend(&all->graph, &writer->graph, &writer->lost);
    writer->names.graph = &writer->graph;
    writer->subjects.names = &writer->names;
    cl_trail_init(&writer->trail, &writer->graph);
    writer->trail.lost = &writer->lost;
    writer->trail.caveats.stalled_tops = &all->answers->stalled_tops;
    for (const cl_pass *const *pass = cl_passes; *pass; pass++) {
        if ((*pass)->fact &&
            cl_results_open(profile, (*pass)->fact, &CL_WHOLE_RUN, 0, writer->graph.progress,
                            &writer->facts[writer->fact_count++], error))
            return -1;
    }
    return cl_results_open(profile, cl_path_pass.fact, &CL_WHOLE_RUN, 0, writer->graph.progress,
                           &writer->path, error);
}

static cl_block_writer *take_writer(plan *all, cl_error *error)
{
    pthread_mutex_lock(&all->lock);
    cl_block_writer *writer = all->idle.count ? all->idle.items[--all->idle.count] : NULL;
    all->writer_count += !writer;
    size_t share = cl_memory_cap() / 4 / all->writer_count;
    pthread_mutex_unlock(&all->lock);
    if (!writer) {
        writer = calloc(1, sizeof *writer);
        if (writer ? open_writer(all, writer, error) : cl_fail_memory(error)) {
            close_writer(writer);
            return NULL;
        }
    }
    writer->graph.size_limit = CL_MIN(CL_MAX(share, LEAST_GRAPH_BYTES), MOST_GRAPH_BYTES);
    return writer;
}

static void put_back(plan *all, cl_block_writer *writer)
{
    pthread_mutex_lock(&all->lock);
    if (writer->graph.failed || cl_vec_push(&all->idle, writer))
        close_writer(writer);
    pthread_mutex_unlock(&all->lock);
}

static cl_visit keep_interval(void *context, const cl_interval *stored)
{
    cl_block_writer *writer = context;
    if (writer->count == CL_BLOCK_INTERVALS)
        return CL_STOP;
    cl_interval *kept = &writer->intervals[writer->count++];
    int64_t offset = cl_profile_offset(writer->graph.profile, stored->id);
    *kept = *stored;
    kept->start += offset;
    kept->stop += offset;
    kept->created += stored->created == CL_NO_TIME ? 0 : offset;
    kept->ready += stored->ready == CL_NO_TIME ? 0 : offset;
    return CL_CONTINUE;
}

static int read_operation(cl_block_writer *writer, const cl_interval *interval,
                          cl_operation_row *row, cl_error *error)
{
    *row = (cl_operation_row){0};
    if (!interval->operation)
        return 0;
    int64_t node = cl_id_node(interval->id);
    cl_operation_row *known =
        &writer->recent_operations[interval->operation % CL_RECENT_OPERATIONS];
    if (known->operation != interval->operation || known->node != node) {
        int found = cl_operation_get(writer->reader, node, interval->operation, known, error);
        if (found < 0)
            return -1;
        if (!found)
            *known = (cl_operation_row){.node = node, .operation = interval->operation};
    }
    *row = *known;
    return 0;
}

static int read_block(cl_block_writer *writer, const block *wanted, cl_error *error)
{
    writer->count = 0;
    writer->first_slot = cl_graph_slot(&writer->graph, wanted->first_id);
    if (cl_intervals_visit(writer->reader, wanted->first_id,
                           wanted->first_id + (int64_t)wanted->count - 1, keep_interval, writer,
                           error))
        return -1;
    if (writer->count != wanted->count)
        return cl_fail_damaged(error, writer->graph.profile->path);
    for (size_t i = 0; i < writer->count; i++) {
        if (read_operation(writer, &writer->intervals[i], &writer->operations[i], error))
            return -1;
    }
    return 0;
}

static int write_block(cl_block_writer *writer, block *wanted, cl_site_batch *batch, cl_buffer *out,
                       cl_error *error)
{
    if (read_block(writer, wanted, error))
        return -1;
    cl_block_places(writer, out, &wanted->contents);
    if (cl_site_add(batch, out, error, "answers/places/%" PRId64, wanted->first_id))
        return -1;
    cl_block_links(writer, out);
    if (cl_site_add(batch, out, error, "answers/links/%" PRId64, wanted->first_id))
        return -1;
    cl_block_gates(writer, out);
    if (cl_site_add(batch, out, error, "answers/gates/%" PRId64, wanted->first_id))
        return -1;
    return cl_graph_check(&writer->graph, error);
}

static int write_blocks(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                        cl_error *error)
{
    (void)reader;
    plan *all = context;
    cl_block_writer *writer = take_writer(all, error);
    if (!writer)
        return -1;
    cl_buffer out = {0};
    int status = 0;
    size_t first = all->first + index * BLOCKS_IN_JOB;
    for (size_t i = first; i < CL_MIN(first + BLOCKS_IN_JOB, all->end) && !status; i++)
        status =
            write_block(writer, &all->blocks.items[all->order.items[i].value], batch, &out, error);
    cl_buffer_free(&out);
    put_back(all, writer);
    return status;
}

/* A search reads these to learn which blocks it can pass over. */
static int write_contents(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                          cl_error *error)
{
    (void)reader;
    const plan *all = context;
    cl_buffer out = {0};
    size_t first = all->first + index * CL_BLOCK_CONTENTS;
    for (size_t i = first; i < CL_MIN(first + CL_BLOCK_CONTENTS, all->end); i++) {
        cl_buffer *contents = &all->blocks.items[all->order.items[i].value].contents;
        cl_buffer_add_text(&out, out.size ? "," : "[");
        cl_buffer_add(&out, contents->bytes, contents->size);
        out.failed |= contents->failed;
        cl_buffer_free(contents);
    }
    cl_buffer_add_text(&out, "]");
    int status = cl_site_add(batch, &out, error, "answers/contents/%zu", first / CL_BLOCK_CONTENTS);
    cl_buffer_free(&out);
    return status;
}

static int list_blocks(plan *all, cl_error *error)
{
    const cl_site *site = all->answers->site;
    for (size_t i = 0; i < site->profile->node_count; i++) {
        const cl_node *node = &site->profile->nodes[i];
        for (size_t before = 0; before < node->interval_count; before += CL_BLOCK_INTERVALS) {
            block next = {cl_id(node->node, (uint32_t)before + 1),
                          .count =
                              CL_MIN(node->interval_count - before, (size_t)CL_BLOCK_INTERVALS)};
            cl_interval first;
            if (cl_interval_need(site->reader, next.first_id, &first, error))
                return -1;
            if (cl_vec_push(&all->order,
                            (cl_pair){first.start + node->offset, (int64_t)all->blocks.count}) ||
                cl_vec_push(&all->blocks, next))
                return cl_fail_memory(error);
        }
    }
    return cl_sort_pairs(all->order.items, all->order.count) ? cl_fail_memory(error) : 0;
}

static size_t groups_of(size_t count, size_t size)
{
    return (count + size - 1) / size;
}

static int write_rounds(plan *all, cl_error *error)
{
    cl_site *site = all->answers->site;
    for (; all->first < all->order.count; all->first = all->end) {
        size_t count = CL_MIN(all->order.count - all->first, (size_t)BLOCKS_IN_ROUND);
        all->end = all->first + count;
        if (cl_site_run(site, groups_of(count, BLOCKS_IN_JOB), write_blocks, all, error) ||
            cl_site_run(site, groups_of(count, CL_BLOCK_CONTENTS), write_contents, all, error))
            return -1;
    }
    return 0;
}

int cl_write_intervals(cl_answers *answers, cl_error *error)
{
    plan all = {.answers = answers, .lock = PTHREAD_MUTEX_INITIALIZER};
    bool failed = list_blocks(&all, error) ||
                  cl_shared_graph_load(&all.graph, answers->site, error) ||
                  write_rounds(&all, error);
    for (size_t i = 0; i < all.idle.count; i++)
        close_writer(all.idle.items[i]);
    for (size_t i = 0; i < all.blocks.count; i++)
        cl_buffer_free(&all.blocks.items[i].contents);
    cl_shared_graph_free(&all.graph);
    cl_vec_free(&all.idle);
    cl_vec_free(&all.order);
    cl_vec_free(&all.blocks);
    pthread_mutex_destroy(&all.lock);
    return failed ? -1 : 0;
}
