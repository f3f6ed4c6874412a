#include "analysis/imbalance/busy.h"

#include <math.h>

static bool prepare(cl_busy *busy)
{
    const cl_loads *loads = busy->loads;
    cl_graph *graph = loads->graph;
    size_t count = loads->workers.count;
    if (busy->spells.count)
        return !graph->failed;
    CL_VEC(cl_spell_source) sources = {0};
    for (uint32_t i = 0; i < count; i++) {
        cl_spell_source source = {.track_id = loads->workers.items[i].track_id, .list = i};
        cl_graph_allocated(graph, cl_vec_push(&sources, source));
    }
    size_t names = cl_intern_count(&loads->names.texts) + 1U;
    if (cl_graph_allocated(graph, cl_vec_resize(&busy->spells, count) ||
                                      cl_vec_resize(&busy->of_worker, count) ||
                                      cl_vec_resize(&busy->of_sort, names)))
        cl_spells_read(graph, sources.items, sources.count, busy->spells.items, count);
    cl_vec_free(&sources);
    return !graph->failed;
}

/* Spells of one worker that overlap, as a GPU's kernels may, count once. */
static void add_worker(const cl_busy *busy, cl_busy_curve *curve, uint32_t worker)
{
    const cl_spells *spells = &busy->spells.items[worker];
    int64_t covered = INT64_MIN;
    curve->worker_count++;
    for (size_t i = 0; i < spells->count; i++) {
        const cl_spell *spell = &spells->items[i];
        if (spell->stop <= covered)
            continue;
        cl_pair start = {CL_MAX(spell->start, covered), 1};
        cl_graph_allocated(busy->loads->graph,
                           cl_vec_push(&curve->changes, start) ||
                               cl_vec_push(&curve->changes, (cl_pair){spell->stop, -1}));
        covered = spell->stop;
    }
}

static void accumulate(cl_graph *graph, cl_busy_curve *curve)
{
    cl_pair *changes = curve->changes.items;
    if (!cl_graph_allocated(graph, cl_sort_pairs(changes, curve->changes.count) ||
                                       cl_vec_resize(&curve->sums, curve->changes.count)))
        return;
    for (size_t i = 1; i < curve->changes.count; i++) {
        double length = (double)(changes[i].key - changes[i - 1].key);
        curve->sums.items[i] = curve->sums.items[i - 1] + length * (double)changes[i - 1].value;
        changes[i].value += changes[i - 1].value;
    }
}

static double sum_until(const cl_busy_curve *curve, int64_t time)
{
    size_t next = cl_pairs_lower_bound(curve->changes.items, curve->changes.count, time);
    if (!next || next > curve->sums.count)
        return 0;
    cl_pair last = curve->changes.items[next - 1];
    return curve->sums.items[next - 1] + (double)(time - last.key) * (double)last.value;
}

static int64_t mean_between(const cl_busy_curve *curve, int64_t start, int64_t stop)
{
    double sum = fmax(sum_until(curve, stop) - sum_until(curve, start), 0);
    return llround(sum / (double)curve->worker_count);
}

int64_t cl_busy_time(cl_busy *busy, uint32_t worker, int64_t start, int64_t stop)
{
    if (!prepare(busy))
        return 0;
    cl_busy_curve *curve = &busy->of_worker.items[worker];
    if (!curve->worker_count) {
        add_worker(busy, curve, worker);
        accumulate(busy->loads->graph, curve);
    }
    return mean_between(curve, start, stop);
}

int64_t cl_mean_idle_time(cl_busy *busy, uint32_t worker, int64_t start, int64_t stop)
{
    if (!prepare(busy))
        return 0;
    const cl_loads *loads = busy->loads;
    uint32_t sort = loads->workers.items[worker].sort;
    cl_busy_curve *curve = &busy->of_sort.items[sort];
    if (!curve->worker_count) {
        for (uint32_t i = 0; i < loads->workers.count; i++) {
            if (loads->workers.items[i].sort == sort)
                add_worker(busy, curve, i);
        }
        accumulate(loads->graph, curve);
    }
    return stop - start - mean_between(curve, start, stop);
}

static void free_curves(cl_busy_curve *curves, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        cl_vec_free(&curves[i].changes);
        cl_vec_free(&curves[i].sums);
    }
}

void cl_busy_free(cl_busy *busy)
{
    for (size_t i = 0; i < busy->spells.count; i++)
        cl_vec_free(&busy->spells.items[i]);
    free_curves(busy->of_worker.items, busy->of_worker.count);
    free_curves(busy->of_sort.items, busy->of_sort.count);
    cl_vec_free(&busy->spells);
    cl_vec_free(&busy->of_worker);
    cl_vec_free(&busy->of_sort);
}
