/* Splits a path's steps where a doubt begins and ends. */
#include "analysis/path/doubt/doubt.h"

static void add_part(cl_graph *graph, cl_walk *split, cl_walk_step step, int64_t start,
                     int64_t stop)
{
    step.start = start;
    if (start < stop)
        cl_graph_allocated(graph, cl_vec_push(&split->steps, step));
}

static void split_step(cl_graph *graph, cl_walk *split, cl_walk_step step, int64_t stop,
                       const cl_pairs *spans, cl_doubt doubt)
{
    cl_walk_step doubted = step;
    doubted.doubt = (uint8_t)doubt;
    int64_t done = step.start;
    size_t next = cl_pairs_lower_bound(spans->items, spans->count, step.start);
    for (next -= next > 0; next < spans->count && spans->items[next].key < stop; next++) {
        cl_pair span = {CL_MAX(spans->items[next].key, done),
                        CL_MIN(spans->items[next].value, stop)};
        if (span.key >= span.value)
            continue;
        add_part(graph, split, step, done, span.key);
        add_part(graph, split, doubted, span.key, span.value);
        done = span.value;
    }
    add_part(graph, split, step, done, stop);
}

void cl_cast_doubt(cl_graph *graph, cl_walk *walk, cl_doubt doubt, cl_spans_of_step *spans_of,
                   void *context)
{
    static const cl_pairs none;
    cl_walk split = {0};
    for (size_t i = 0; i < walk->steps.count && cl_graph_rest(graph); i++) {
        cl_walk_step step = walk->steps.items[i];
        bool is_explained = !step.doubt && !cl_gap_is_unexplained(step.gap);
        const cl_pairs *spans = is_explained ? spans_of(context, &step) : NULL;
        split_step(graph, &split, step, cl_walk_stop(walk, i), spans ? spans : &none, doubt);
    }
    cl_vec_free(&walk->steps);
    walk->steps = split.steps;
}
