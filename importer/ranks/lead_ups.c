/* A rank that works between its polls may only be passing the time. That matters only if what it
 * polled for came during that work, or may have: it would else have lasted as long anyway, or the
 * path leaves it by the wait that follows. */
#include "importer/ranks/exchange.h"
#include "schema/mpi_calls.h"

static void make_blind(cl_part *part, cl_item *work)
{
    cl_part_declare(part, &(cl_trait){CL_TRAIT_BLIND, CL_MPI_BLIND_LEAD_UP, .kind = CL_KIND_RANGE},
                    1);
    cl_style style = *cl_item_style(part, work);
    style.name = cl_part_plain_name(part, CL_MPI_BLIND_LEAD_UP);
    part->failed |= cl_vec_push(&part->styles, style) != 0;
    if (!part->failed)
        work->style = (uint32_t)part->styles.count - 1;
}

static void judge_lead_up(const cl_exchange *exchange, const ranks_rank *rank,
                          const ranks_outcome *outcome, uint32_t completion)
{
    cl_part *part = rank->part;
    uint32_t item = completion ? part->sides.completions.items[completion].lead_up : 0;
    if (!item)
        return;
    cl_item *work = &part->items.items[item];
    int64_t met = outcome->awaited_at + ranks_shift_from(exchange, outcome->awaited.rank, rank);
    if (outcome->absent || (outcome->awaits && met > work->start && met <= work->stop))
        make_blind(part, work);
}

void ranks_judge_lead_ups(const cl_exchange *exchange, const ranks_rank *rank)
{
    const cl_sides *sides = &rank->part->sides;
    for (size_t i = 0; i < sides->list.count && !rank->part->failed; i++) {
        judge_lead_up(exchange, rank, &rank->outcomes.items[i], sides->list.items[i].done);
        judge_lead_up(exchange, rank, &rank->outcomes.items[i], sides->list.items[i].probe);
    }
}
