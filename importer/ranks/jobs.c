/* Jobs as wholes: one that follows another, and one that was cut short. */
#include <stdlib.h>

#include "importer/ranks/exchange.h"

/* No format gives an item an id with these bits, and nor does link.c. */
#define END_IDS (UINT64_C(9) << 59)

static const cl_life *life_at(const cl_exchange *exchange, size_t position)
{
    return &exchange->ranks.items[position].part->sides.life;
}

static void add_to_job(cl_exchange *exchange, uint32_t position)
{
    const cl_life *life = life_at(exchange, position);
    ranks_job *job = &exchange->jobs.items[exchange->ranks.items[position].job];
    if (!job->count++)
        *job = (ranks_job){life->start, life->stop, .count = 1, .last = position};
    job->start = CL_MIN(job->start, life->start);
    if (life->stop > job->stop) {
        job->stop = life->stop;
        job->last = position;
    }
    job->is_whole = job->count == life->job_size;
    job->is_cut_short |= life->ending > CL_EXITED_EARLY;
    if (life->ending == CL_ENDED_WELL || life->ending == CL_ENDED_WAITING)
        return;
    if (!job->stray_count++ || life->since < life_at(exchange, job->stray)->since)
        job->stray = position;
}

static void find_predecessors(cl_exchange *exchange)
{
    cl_pairs ends = {0};
    for (size_t number = 1; number < exchange->jobs.count; number++) {
        const ranks_job *job = &exchange->jobs.items[number];
        if (job->count)
            exchange->failed |= cl_vec_push(&ends, (cl_pair){job->stop, (int64_t)number}) != 0;
    }
    exchange->failed |= cl_sort_pairs(ends.items, ends.count) != 0;
    for (size_t i = 0; i < ends.count; i++) {
        ranks_job *job = &exchange->jobs.items[ends.items[i].value];
        size_t ended = cl_pairs_lower_bound(ends.items, ends.count, job->start);
        job->predecessor = ended ? (uint32_t)ends.items[ended - 1].value : 0;
    }
    cl_vec_free(&ends);
}

void ranks_survey_jobs(cl_exchange *exchange)
{
    exchange->failed |= cl_vec_resize(&exchange->jobs, exchange->ranks.count + 1) != 0;
    for (uint32_t position = 0; position < exchange->ranks.count && !exchange->failed; position++) {
        if (life_at(exchange, position)->ending && life_at(exchange, position)->last_item)
            add_to_job(exchange, position);
    }
    if (!exchange->failed)
        find_predecessors(exchange);
    if (!exchange->failed)
        ranks_warn_of_jobs(exchange);
}

/* A call that never returned is taken to have waited for a rank that was not waiting itself. */
static void await_stray(const cl_exchange *exchange, const ranks_rank *rank, const ranks_job *job)
{
    cl_part *part = rank->part;
    cl_item call = part->items.items[part->sides.life.call];
    int64_t shift = ranks_shift_from(exchange, job->stray, rank);
    int64_t met = CL_MIN(life_at(exchange, job->stray)->stop + shift, call.stop);
    if (met <= call.start + 1)
        return;
    cl_style style = {.kind = CL_KIND_BLOCKED,
                      .track = cl_item_style(part, &call)->track,
                      .name = cl_part_plain_name(part, cl_kind_name(CL_KIND_BLOCKED))};
    part->failed |= cl_vec_push(&part->styles, style) != 0;
    uint32_t wait = part->failed ? 0
                                 : cl_part_add_nested(part, (uint32_t)part->styles.count - 1,
                                                      call.start + 1, met, 0, call.owner_key);
    bool is_sure = job->is_whole && job->stray_count == 1;
    if (wait)
        cl_part_add_cause(part,
                          (cl_cause){met - shift, wait, cl_part_key(part, END_IDS | job->stray),
                                     is_sure ? CL_EDGE_MESSAGE : CL_EDGE_INFERRED});
}

/* Nothing is logged of what started a job, so that it followed the one before is a guess. */
static void follow_job(cl_part *part, const ranks_job *earlier)
{
    cl_key end = cl_part_key(part, END_IDS | earlier->last);
    cl_part_add_cause(
        part, (cl_cause){earlier->stop, part->sides.life.first_item, end, CL_EDGE_INFERRED});
}

void ranks_link_life(const cl_exchange *exchange, uint32_t position)
{
    const ranks_rank *rank = &exchange->ranks.items[position];
    const ranks_job *job = ranks_job_of(exchange, position);
    cl_part *part = rank->part;
    const cl_life *life = &part->sides.life;
    if (!life->ending || !life->last_item || part->failed)
        return;
    if (position == job->last || (job->stray_count && position == job->stray))
        cl_part_define(part, cl_part_key(part, END_IDS | position), life->last_item);
    if (job->predecessor)
        follow_job(part, &exchange->jobs.items[job->predecessor]);
    if (life->ending == CL_ENDED_WAITING && job->stray_count)
        await_stray(exchange, rank, job);
}
