/* What a rank took beyond the others, while they waited for it. The pass `imbalance` finds those
 * stretches of the path. The rest of each step is left to the other causes. */
#include "analysis/findings/late_rank/late_rank.h"

#include "analysis/findings/loop/loop.h"
#include "analysis/ranks/places.h"

static void add_piece(cl_inquiry *inquiry, cl_lateness *late, cl_late_stretch row)
{
    cl_vertex_slot slot = cl_graph_slot(inquiry->graph, row.interval_id);
    if (!slot || !cl_graph_slot(inquiry->graph, row.wait_id))
        return;
    cl_late_piece own = {.row = row};
    if (row.is_gap) {
        own.place = cl_place_before(&inquiry->subjects, slot);
        own.subject =
            (cl_subject){cl_names_of_text(&inquiry->names, "time between calls"), own.place.source};
    } else {
        own.subject = own.place = cl_subject_of_work(inquiry, slot, row.stop);
    }
    cl_graph_allocated(inquiry->graph, cl_vec_push(&late->pieces, own));
}

/* What seldom makes a rank late, and makes an iteration slow when it does, is left to the rule on
 * slow iterations. */
static void drop_seldom(cl_inquiry *inquiry, cl_lateness *late)
{
    const cl_loop *loop = inquiry->loop;
    cl_map latest = {0}; /* iteration, from 1, by subject */
    cl_map counts = {0};
    for (size_t i = 0; i < late->pieces.count; i++) {
        uint64_t key = cl_subject_key(late->pieces.items[i].subject);
        int64_t iteration = cl_iteration_at(loop, late->pieces.items[i].row.stop - 1);
        if (cl_loop_judges(loop, iteration) && cl_map_get(&latest, key) != iteration + 1)
            cl_graph_allocated(inquiry->graph,
                               cl_map_put(&latest, key, (uint32_t)iteration + 1) ||
                                   cl_map_put(&counts, key, cl_map_get(&counts, key) + 1));
    }
    size_t kept = 0;
    for (size_t i = 0; i < late->pieces.count; i++) {
        cl_late_piece own = late->pieces.items[i];
        int64_t iteration = cl_iteration_at(loop, own.row.stop - 1);
        if (cl_loop_judges(loop, iteration) &&
            (cl_map_get(&counts, cl_subject_key(own.subject)) >= loop->count / 2 ||
             loop->iterations->list.items[iteration].class != CL_SLOW))
            late->pieces.items[kept++] = own;
    }
    late->pieces.count = kept;
    cl_map_free(&latest);
    cl_map_free(&counts);
}

static void prepare(cl_inquiry *inquiry, cl_account *account)
{
    cl_graph *graph = inquiry->graph;
    cl_lateness *late = account->state;
    if (!inquiry->has_ranks)
        return;
    if (cl_results_open(graph->profile, "imbalance", inquiry->asked, 0, NULL, &late->results,
                        &graph->error))
        graph->failed = true;
    cl_late_stretch row;
    for (int64_t number = 1; cl_late_row_read(graph, late, &cl_late_stretch_table, number, &row);
         number++)
        add_piece(inquiry, late, row);
    if (inquiry->loop)
        drop_seldom(inquiry, late);
}

static bool take(cl_inquiry *inquiry, const cl_seen_step *step, cl_account *account)
{
    cl_lateness *late = account->state;
    cl_late_piece *pieces = late->pieces.items;
    int64_t done = step->stretch.start;
    while (late->next < late->pieces.count && pieces[late->next].row.stop <= done)
        late->next++;
    for (size_t i = late->next; i < late->pieces.count && pieces[i].row.start < step->stretch.stop;
         i++) {
        cl_late_piece *own = &pieces[i];
        cl_stretch part = {CL_MAX(own->row.start, done), CL_MIN(own->row.stop, step->stretch.stop),
                           own->row.interval_id};
        bool is_of_step = step->gap ? own->row.is_gap && !cl_gap_is_unexplained(step->gap)
                                    : part.id == step->vertex.id;
        own->is_on_path |= is_of_step;
        if (!is_of_step || part.start >= part.stop)
            continue;
        int64_t before = account->time;
        cl_charge_subject(inquiry, account, own->subject.name, own->subject, part);
        cl_take_part(inquiry, part.stop - part.start);
        own->charged += account->time - before;
        done = part.stop;
    }
    return false;
}

static void free_state(void *state)
{
    cl_lateness *late = state;
    cl_results_close(&late->results);
    cl_vec_free(&late->pieces);
}

const cl_finding_rule cl_late_rank_rule = {
    .code = "late_rank",
    .least_percent = 5,
    .prepare = prepare,
    .take = take,
    .state_size = sizeof(cl_lateness),
    .free_state = free_state,
    .judge = cl_judge_late_ranks,
    .advice = {{NULL, "Give that rank less of this work. If it has no more than the others, look "
                      "at its host: a slow or shared core, disk or GPU does the same."}},
};
