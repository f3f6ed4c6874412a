#include "analysis/path/totals.h"

#include <assert.h>
#include <stdlib.h>

#include "base/sort.h"
#include "schema/mpi_calls.h"

/* Rows of one list. The rest are summed in a last one, whose name is null. */
enum { MOST_LISTED = 2000 };

static const char *const grouping_words[CL_GROUPINGS] = {"activity", "kind", "reason", "name",
                                                         "range",    "node", "source"};

static const cl_result_column total_columns[] = {
    {"scope", CL_PATH_SCOPE_AT(cl_path_total, scope)},
    {"grouping", CL_WORD_AT(cl_path_total, by, grouping_words, CL_GROUPINGS)},
    {"name", CL_OPTIONAL_TEXT_AT(cl_path_total, name)},
    {"kind", CL_OPTIONAL_KIND_AT(cl_path_total, kind)},
    {"node", CL_INTEGER_AT(cl_path_total, node)},
    {"ns", CL_TIME_AT(cl_path_total, time)},
    {"gap_ns", CL_TIME_AT(cl_path_total, gap_time)},
    {"total_ns", CL_TIME_AT(cl_path_total, total_time)},
    {"steps", CL_INTEGER_AT(cl_path_total, steps)},
    {"longest_interval_id", CL_ID_AT(cl_path_total, longest_id)},
    {"longest_start_ns", CL_TIME_AT(cl_path_total, longest_start)},
    {"longest_stop_ns", CL_TIME_AT(cl_path_total, longest_stop)},
    {"doubtful_ns", CL_TIME_AT(cl_path_total, doubtful_time)},
    {0},
};

const cl_result_table cl_path_total_table = {
    "path_totals",
    "the path's time in each scope, by kind, reason, name, range, node and source line",
    total_columns, false};

static cl_tally_row *add_row(cl_totals *totals, cl_tally *tally, uint64_t key)
{
    int status = cl_vec_push(&tally->rows, (cl_tally_row){.key = key}) ||
                 cl_map_put(&tally->places, key, (uint32_t)tally->rows.count);
    cl_graph_allocated(totals->names->graph, status);
    return status ? &totals->spare : cl_vec_last(&tally->rows);
}

static inline cl_tally_row *row_of(cl_totals *totals, cl_grouping by, uint64_t key)
{
    cl_tally *tally = &totals->tallies[by];
    uint32_t place = cl_map_get(&tally->places, key);
    return place ? &tally->rows.items[place - 1] : add_row(totals, tally, key);
}

typedef struct {
    int64_t start;
    int64_t length;
    int64_t id;
    bool is_new; /* not the continuation of a folded step */
    bool is_doubtful;
} piece;

static void count(cl_tally_row *row, const piece *step)
{
    row->time += step->length;
    row->doubtful_time += step->is_doubtful ? step->length : 0;
    row->steps += step->is_new;
    if (step->length > row->longest) {
        row->longest = step->length;
        row->longest_start = step->start;
        row->longest_id = step->id;
    }
}

/* A mapped task is the unit that its author tunes. Any other task may be a whole thread, so a range
 * inside it says more, and so does a construct unless the task has a place in the code itself. */
static bool yields_name(cl_graph *graph, cl_vertex_slot owner, cl_vertex_slot inner)
{
    const cl_vertex *task = cl_vertex_at(graph, owner);
    return inner && task->kind == CL_KIND_TASK &&
           (cl_vertex_at(graph, inner)->kind == CL_KIND_RANGE || !task->attributes) &&
           !cl_run_uses(&graph->profile->traits, CL_USES_MAPPED_TASKS);
}

static bool is_users_range(cl_totals *totals, cl_vertex_slot slot)
{
    return !totals->uses_mpi || !cl_is_range_of_mpi(cl_names_text(
                                    totals->names, cl_names_of_vertex(totals->names, slot)));
}

/* Counts the ranges around a step, and returns the interval that names it: the nearest that is not
 * a range, unless that yields its name, or else the step's own. */
static cl_vertex_slot count_ranges(cl_totals *totals, const cl_walk_step *step, const piece *whole)
{
    cl_vertex_slot owner = 0;
    cl_vertex_slot inner = 0; /* the innermost range or construct inside the owner */
    bool is_innermost = true;
    for (cl_vertex_slot slot = step->slot; slot;) {
        const cl_vertex *vertex = cl_vertex_at(totals->names->graph, slot);
        bool is_range = vertex->kind == CL_KIND_RANGE || vertex->kind == CL_KIND_CONSTRUCT;
        if (is_range && !inner && !owner)
            inner = slot;
        if (!is_range) {
            owner = owner || cl_kind_is_wait(vertex->kind) ? owner : slot;
        } else if (!step->gap && is_users_range(totals, slot)) {
            uint32_t name = cl_names_of_vertex(totals->names, slot);
            cl_tally_row *row = row_of(totals, CL_GROUP_RANGE, name);
            if (is_innermost)
                count(row, whole);
            row->more += row->last_counted == totals->added ? 0 : whole->length;
            row->last_counted = totals->added;
            is_innermost = false;
        }
        slot = vertex->parent;
    }
    if (!owner)
        return step->slot;
    return yields_name(totals->names->graph, owner, inner) ? inner : owner;
}

/* A gap that the logs do not explain is no fault of the line that it held up. */
static void count_source(cl_totals *totals, uint32_t source, cl_gap_reason gap, const piece *whole)
{
    if (!source || cl_gap_is_unexplained(gap))
        return;
    cl_tally_row *row = row_of(totals, CL_GROUP_SOURCE, source);
    piece own = *whole;
    own.is_new = true; /* a folded stretch may serve several lines */
    if (gap)
        row->more += own.length;
    else
        count(row, &own);
}

static bool is_charged_gaps(cl_grouping by)
{
    return by == CL_GROUP_NAME || by == CL_GROUP_SOURCE;
}

void cl_totals_add(cl_totals *totals, const cl_walk_step *step, int64_t stop, uint32_t source)
{
    assert(step->start < stop && (!totals->added || totals->last_stop <= step->start));
    cl_graph *graph = totals->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, step->slot);
    bool folds = totals->scope == CL_PATH_APPLICATION;
    bool folded = folds && step->in_runtime;
    bool continues = folded && totals->was_folded && step->start == totals->last_stop &&
                     step->doubt == totals->last_doubt;
    piece whole = {step->start, stop - step->start, vertex->id, !continues,
                   step->doubt != CL_NO_DOUBT};
    totals->last_doubt = step->doubt;
    totals->was_folded = folded;
    totals->last_stop = stop;
    totals->steps += whole.is_new;
    totals->time += whole.length;
    totals->unknown += step->gap == CL_GAP_UNKNOWN ? whole.length : 0;
    if (step->gap == CL_GAP_UNKNOWN && step->start >= totals->begins) {
        totals->unknown_cause_count++;
        totals->unknown_cause_time += whole.length;
    }
    totals->stall_count += step->gap == CL_GAP_STALL;
    totals->stalled += step->gap == CL_GAP_STALL ? whole.length : 0;
    totals->in_doubt[step->doubt] += whole.length;
    if (!totals->added++) {
        totals->has_activities = cl_run_uses(&graph->profile->traits, CL_USES_GPU_STREAMS);
        totals->uses_mpi = cl_run_uses(&graph->profile->traits, CL_USES_MPI);
    }
    if (totals->has_activities) {
        cl_activity activity = cl_activity_of(totals->names, step->slot, step->gap);
        count(row_of(totals, CL_GROUP_ACTIVITY, activity), &whole);
    }

    bool is_gap = step->gap && !folded;
    cl_kind kind = is_gap ? CL_KIND_GAP : vertex->kind;
    count(row_of(totals, CL_GROUP_KIND, folded ? CL_KIND_RUNTIME : kind), &whole);
    count(row_of(totals, CL_GROUP_NODE, (uint64_t)cl_id_node(vertex->id)), &whole);
    if (is_gap)
        count(row_of(totals, CL_GROUP_GAP, step->gap), &whole);

    count_source(totals, source, step->gap, &whole);
    cl_vertex_slot owner = count_ranges(totals, step, &whole);
    if (!totals->runtime_name)
        totals->runtime_name = cl_names_of_text(totals->names, cl_kind_name(CL_KIND_RUNTIME));
    uint64_t key;
    if (step->gap == CL_GAP_STALL) /* no fault of what it held up */
        key = (uint64_t)cl_id(CL_KIND_GAP,
                              cl_names_of_text(totals->names, cl_gap_reason_name(CL_GAP_STALL)));
    else if (folds && vertex->in_runtime)
        key = (uint64_t)cl_id(CL_KIND_RUNTIME, totals->runtime_name);
    else
        key = (uint64_t)cl_id(cl_vertex_at(graph, owner)->kind,
                              cl_names_of_vertex(totals->names, owner));
    cl_tally_row *row = row_of(totals, CL_GROUP_NAME, key);
    if (is_gap)
        row->more += whole.length;
    else
        count(row, &whole);
}

static int64_t total_time_of(const cl_tally_row *row, cl_grouping by)
{
    return by == CL_GROUP_RANGE ? row->more : row->time + row->more;
}

static int compare_rows(const void *left, const void *right, void *grouping)
{
    const cl_tally_row *a = left;
    const cl_tally_row *b = right;
    cl_grouping by = *(const cl_grouping *)grouping;
    int by_time = CL_COMPARE(total_time_of(b, by), total_time_of(a, by));
    return by_time ? by_time : CL_COMPARE(a->key, b->key);
}

static cl_path_total describe_row(const cl_totals *totals, cl_grouping by, const cl_tally_row *row)
{
    cl_path_total total = {
        .scope = totals->scope,
        .by = by,
        .kind = CL_KIND_COUNT,
        .node = INT64_MIN,
        .time = row->time,
        .doubtful_time = row->doubtful_time,
        .gap_time = is_charged_gaps(by) ? row->more : 0,
        .total_time = total_time_of(row, by),
        .steps = row->steps,
        .longest_id = row->longest_id,
        .longest_start = row->longest_start,
        .longest_stop = row->longest_start + row->longest,
    };
    int64_t key = (int64_t)row->key;
    if (by == CL_GROUP_ACTIVITY) {
        total.name = cl_activity_name((cl_activity)key);
    } else if (by == CL_GROUP_KIND) {
        total.kind = (cl_kind)key;
        total.name = cl_kind_name(total.kind);
    } else if (by == CL_GROUP_GAP) {
        total.name = cl_gap_reason_name((cl_gap_reason)key);
    } else if (by == CL_GROUP_NODE) {
        total.node = key;
    } else if (cl_id_index(key)) {
        total.name = cl_names_text(totals->names, cl_id_index(key));
        total.kind = by == CL_GROUP_NAME ? (cl_kind)cl_id_node(key) : CL_KIND_COUNT;
    }
    return total;
}

static void sum_up_the_rest(cl_tally *tally, cl_grouping by)
{
    cl_tally_row rest = {0};
    for (size_t i = MOST_LISTED - 1; i < tally->rows.count; i++) {
        const cl_tally_row *row = &tally->rows.items[i];
        rest.time += row->time;
        rest.doubtful_time += row->doubtful_time;
        rest.more += is_charged_gaps(by) ? row->more : row->time;
        rest.steps += row->steps;
    }
    tally->rows.items[MOST_LISTED - 1] = rest;
    tally->rows.count = MOST_LISTED;
}

void cl_totals_list(cl_totals *totals, cl_path_totals *list)
{
    for (cl_grouping by = 0; by < CL_GROUPINGS; by++) {
        cl_tally *tally = &totals->tallies[by];
        cl_tally_row *rows = tally->rows.items;
        if (tally->rows.count)
            qsort_r(rows, tally->rows.count, sizeof *rows, compare_rows, &by);
        if (tally->rows.count > MOST_LISTED && (is_charged_gaps(by) || by == CL_GROUP_RANGE))
            sum_up_the_rest(tally, by);
        for (size_t i = 0; i < tally->rows.count && rows[i].time + rows[i].more; i++)
            cl_graph_allocated(totals->names->graph,
                               cl_vec_push(list, describe_row(totals, by, &rows[i])));
    }
}

static json_t *label_json(const cl_path_total *total)
{
    if (total->by == CL_GROUP_NODE)
        return json_pack("{sI}", "node", (json_int_t)total->node);
    json_t *name = cl_json_text(total->name);
    if (total->by == CL_GROUP_RANGE)
        return json_pack("{sosI}", "name", name, "total_ns", (json_int_t)total->total_time);
    if (total->by == CL_GROUP_NAME)
        return json_pack("{ss?sosI}", "kind", cl_kind_words[total->kind], "name", name, "gap_ns",
                         (json_int_t)total->gap_time);
    if (total->by == CL_GROUP_SOURCE)
        return json_pack("{sosI}", "source", name, "gap_ns", (json_int_t)total->gap_time);
    return json_pack("{so}", grouping_words[total->by], name);
}

json_t *cl_path_longest_json(const cl_path_total *total)
{
    if (total->longest_stop <= total->longest_start)
        return json_null();
    return json_pack("{sIsIsI}", "interval_id", (json_int_t)total->longest_id, "start_ns",
                     (json_int_t)total->longest_start, "stop_ns", (json_int_t)total->longest_stop);
}

json_t *cl_path_total_json(const cl_path_total *total)
{
    const cl_json_member members[] = {
        {"ns", json_integer(total->time)},
        {"doubtful_ns", json_integer(total->doubtful_time)},
        {"steps", json_integer(total->steps)},
        {"longest", cl_path_longest_json(total)},
        {0},
    };
    return cl_json_extend(label_json(total), members);
}

json_t *cl_path_totals_json(const cl_path_totals *list, cl_grouping by)
{
    json_t *rows = json_array();
    for (size_t i = 0; i < list->count; i++) {
        if (list->items[i].by == by)
            rows = cl_json_append(rows, cl_path_total_json(&list->items[i]));
    }
    return rows;
}

void cl_totals_free(cl_totals *totals)
{
    for (cl_grouping by = 0; by < CL_GROUPINGS; by++) {
        cl_vec_free(&totals->tallies[by].rows);
        cl_map_free(&totals->tallies[by].places);
    }
}
