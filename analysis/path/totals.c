#include "analysis/path/totals.h"

#include <stdlib.h>

#include "base/sort.h"

/* Rows of one list. The rest are summed in a last one, whose name is null. */
enum { MOST_LISTED = 2000 };

const char *cl_path_scope_name(cl_path_scope scope)
{
    return scope == CL_PATH_FULL ? "full" : "application";
}

static cl_total *add_row(cl_totals *totals, cl_tally *tally, uint64_t key)
{
    int status = cl_vec_push(&tally->rows, (cl_total){.key = key}) ||
                 cl_map_put(&tally->places, key, (uint32_t)tally->rows.count);
    cl_graph_allocated(totals->names->graph, status);
    return status ? &totals->spare : cl_vec_last(&tally->rows);
}

static inline cl_total *row_of(cl_totals *totals, cl_tally *tally, uint64_t key)
{
    uint32_t place = cl_map_get(&tally->places, key);
    return place ? &tally->rows.items[place - 1] : add_row(totals, tally, key);
}

typedef struct {
    int64_t start;
    int64_t length;
    int64_t id;
    bool is_new; /* not the continuation of a folded step */
} piece;

static void count(cl_total *row, const piece *step)
{
    row->time += step->length;
    row->steps += step->is_new;
    if (step->length > row->longest) {
        row->longest = step->length;
        row->longest_start = step->start;
        row->longest_id = step->id;
    }
}

/* Counts the ranges around a step, and returns what it is part of: the nearest interval that is not
 * a range, or else the step's own. */
static cl_vertex_slot count_ranges(cl_totals *totals, const cl_walk_step *step, const piece *whole)
{
    cl_vertex_slot owner = 0;
    bool is_innermost = true;
    for (cl_vertex_slot slot = step->slot; slot;) {
        const cl_vertex *vertex = cl_vertex_at(totals->names->graph, slot);
        if (vertex->kind != CL_KIND_RANGE && vertex->kind != CL_KIND_CONSTRUCT) {
            owner = owner || cl_kind_is_wait(vertex->kind) ? owner : slot;
        } else if (!step->gap) {
            uint32_t name = cl_names_of_vertex(totals->names, slot);
            cl_total *row = row_of(totals, &totals->ranges, name);
            if (is_innermost)
                count(row, whole);
            row->more += row->stamp == totals->added ? 0 : whole->length;
            row->stamp = totals->added;
            is_innermost = false;
        }
        slot = vertex->parent;
    }
    return owner ? owner : step->slot;
}

void cl_totals_add(cl_totals *totals, const cl_walk_step *step, int64_t stop)
{
    cl_graph *graph = totals->names->graph;
    const cl_vertex *vertex = cl_vertex_at(graph, step->slot);
    bool folds = totals->scope == CL_PATH_APPLICATION;
    bool folded = folds && step->in_runtime;
    bool continues = folded && totals->in_runtime && step->inferred == totals->was_inferred;
    piece whole = {step->start, stop - step->start, vertex->id, !continues};
    totals->was_inferred = step->inferred;
    totals->in_runtime = folded;
    totals->steps += whole.is_new;
    totals->time += whole.length;
    totals->inferred += step->inferred ? whole.length : 0;
    if (!totals->added++)
        totals->has_activities = cl_has_activities(graph);
    if (totals->has_activities) {
        cl_activity activity = cl_activity_of(totals->names, step->slot, step->gap);
        count(row_of(totals, &totals->activities, activity), &whole);
    }

    bool is_gap = step->gap && !folded;
    cl_kind kind = is_gap ? CL_KIND_GAP : vertex->kind;
    count(row_of(totals, &totals->kinds, folded ? CL_KIND_RUNTIME : kind), &whole);
    count(row_of(totals, &totals->nodes, (uint64_t)cl_id_node(vertex->id)), &whole);
    if (is_gap)
        count(&totals->gaps[step->gap], &whole);

    cl_vertex_slot owner = count_ranges(totals, step, &whole);
    if (!totals->runtime_name)
        totals->runtime_name = cl_names_of_text(totals->names, cl_kind_name(CL_KIND_RUNTIME));
    uint64_t key;
    if (folds && vertex->in_runtime)
        key = (uint64_t)cl_id(CL_KIND_RUNTIME, totals->runtime_name);
    else
        key = (uint64_t)cl_id(cl_vertex_at(graph, owner)->kind,
                              cl_names_of_vertex(totals->names, owner));
    cl_total *row = row_of(totals, &totals->owners, key);
    if (is_gap)
        row->more += whole.length;
    else
        count(row, &whole);
}

typedef enum { BY_ACTIVITY, BY_KIND, BY_GAP, BY_NAME, BY_RANGE, BY_NODE } grouping;

static int compare_rows(const void *left, const void *right, void *by)
{
    const cl_total *a = left;
    const cl_total *b = right;
    grouping group = *(const grouping *)by;
    int64_t first = group == BY_RANGE ? a->more : a->time + a->more;
    int64_t second = group == BY_RANGE ? b->more : b->time + b->more;
    return first != second ? CL_COMPARE(second, first) : CL_COMPARE(a->key, b->key);
}

static json_t *label_row(const cl_totals *totals, grouping by, const cl_total *row)
{
    int64_t key = (int64_t)row->key;
    switch (by) {
    case BY_ACTIVITY:
        return json_pack("{ss}", "activity", cl_activity_name((cl_activity)key));
    case BY_KIND:
        return json_pack("{ss}", "kind", cl_kind_name((cl_kind)key));
    case BY_GAP:
        return json_pack("{ss}", "reason", cl_gap_reason_name((cl_gap_reason)key));
    case BY_NODE:
        return json_pack("{sI}", "node", (json_int_t)key);
    default:
        break;
    }
    uint32_t number = cl_id_index(key);
    json_t *name = cl_json_text(number ? cl_names_text(totals->names, number) : NULL);
    if (by == BY_RANGE)
        return json_pack("{sosI}", "name", name, "total_ns", (json_int_t)row->more);
    return json_pack("{ss?sosI}", "kind", number ? cl_kind_name((cl_kind)cl_id_node(key)) : NULL,
                     "name", name, "gap_ns", (json_int_t)row->more);
}

static json_t *describe_row(const cl_totals *totals, grouping by, const cl_total *row)
{
    json_t *longest = json_null();
    if (row->longest)
        longest = json_pack("{sIsIsI}", "interval_id", (json_int_t)row->longest_id, "start_ns",
                            (json_int_t)row->longest_start, "stop_ns",
                            (json_int_t)row->longest_start + row->longest);
    const cl_json_member members[] = {
        {"ns", json_integer(row->time)},
        {"steps", json_integer(row->steps)},
        {"longest", longest},
        {0},
    };
    return cl_json_extend(label_row(totals, by, row), members);
}

/* Sorts the rows, after which none may be added. */
static json_t *list_rows(const cl_totals *totals, grouping by, cl_total *rows, size_t count)
{
    if (count)
        qsort_r(rows, count, sizeof *rows, compare_rows, &by);
    if (count > MOST_LISTED && (by == BY_NAME || by == BY_RANGE)) {
        cl_total rest = {0};
        for (size_t i = MOST_LISTED - 1; i < count; i++) {
            rest.time += rows[i].time;
            rest.more += by == BY_NAME ? rows[i].more : rows[i].time;
            rest.steps += rows[i].steps;
        }
        rows[MOST_LISTED - 1] = rest;
        count = MOST_LISTED;
    }
    json_t *list = json_array();
    for (size_t i = 0; i < count && rows[i].time + rows[i].more; i++) {
        if (json_array_append_new(list, describe_row(totals, by, &rows[i]))) {
            json_decref(list);
            return NULL;
        }
    }
    return list;
}

static json_t *list_tally(const cl_totals *totals, grouping by, cl_tally *tally)
{
    return list_rows(totals, by, tally->rows.items, tally->rows.count);
}

json_t *cl_totals_json(cl_totals *totals)
{
    int64_t explained = totals->time - totals->gaps[CL_GAP_UNKNOWN].time - totals->inferred;
    for (size_t reason = 0; reason < CL_GAP_COUNT; reason++)
        totals->gaps[reason].key = reason;
    const cl_json_member members[] = {
        {"step_count", json_integer(totals->steps)},
        {"explained_ns", json_integer(explained)},
        {"inferred_ns", json_integer(totals->inferred)},
        {"explained_share", json_real(totals->time ? (double)explained / (double)totals->time : 1)},
        {"by_activity", list_tally(totals, BY_ACTIVITY, &totals->activities)},
        {"by_kind", list_tally(totals, BY_KIND, &totals->kinds)},
        {"by_gap", list_rows(totals, BY_GAP, totals->gaps, CL_GAP_COUNT)},
        {"by_name", list_tally(totals, BY_NAME, &totals->owners)},
        {"by_range", list_tally(totals, BY_RANGE, &totals->ranges)},
        {"by_node", list_tally(totals, BY_NODE, &totals->nodes)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

void cl_totals_free(cl_totals *totals)
{
    cl_tally *tallies[] = {&totals->activities, &totals->kinds, &totals->owners, &totals->ranges,
                           &totals->nodes};
    for (size_t i = 0; i < CL_COUNT(tallies); i++) {
        cl_vec_free(&tallies[i]->rows);
        cl_map_free(&tallies[i]->places);
    }
}
