#include "analysis/compare/loop_diff.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/compare/line_match.h"
#include "analysis/compare/name_key.h"
#include "base/sort.h"

enum { MOST_LINES = 2000 };

/* A cost, under the line or name that it is compared by. */
typedef struct {
    uint32_t group;
    uint32_t cause; /* numbered alike in both runs */
    size_t run;
    const cl_loop_cost *cost;
} item;

/* A line or name in one run. */
typedef struct {
    cl_timings timings;
    const cl_loop_cost *largest; /* NULL if it was never on the path */
    const cl_loop_cost *typical; /* its largest in the typical iteration, or NULL */
} side;

typedef struct {
    side sides[2];
    cl_shift shift;
    uint32_t cause; /* the one that changed the most that way, or 0 */
    uint32_t group;
} change;

typedef struct {
    const cl_loop_costs *runs[2];
    cl_diff_choice choice;
    cl_shift shift; /* of the iterations' lengths */
    cl_yardstick yardstick;
    cl_line_match lines;
    cl_intern names; /* those of costs that go by no line */
    cl_intern causes;
    cl_buffer text;
    CL_VEC(item) items;
    CL_VEC(double) cause_effects; /* by cause, from 0; all zeros between two groups */
    CL_VEC(change) changes;
} comparison;

static int match_lines(comparison *work)
{
    for (size_t run = 0; run < 2; run++) {
        const cl_loop_costs *loop = work->runs[run];
        for (size_t i = 0; i < loop->costs.count; i++) {
            const cl_loop_cost *cost = &loop->costs.items[i];
            if (cost->source &&
                cl_line_match_add(&work->lines, run, cl_loop_text(loop, cost->source),
                                  cl_loop_text(loop, cost->name), cost->time))
                return -1;
        }
    }
    return cl_line_match_settle(&work->lines);
}

/* A name goes by its key, so that "step#7" and "step#8" are one. 0 for no memory. */
static uint32_t group_of(comparison *work, size_t run, const cl_loop_cost *cost)
{
    const cl_loop_costs *loop = work->runs[run];
    if (cost->source && work->choice.by != CL_ALL_BY_NAME)
        return cl_line_match_key(&work->lines, run, cl_loop_text(loop, cost->source));
    work->text.size = 0;
    cl_name_key(&work->text, cl_loop_text(loop, cost->name));
    const char *name = cl_buffer_text(&work->text);
    uint32_t number = name ? cl_intern_add_text(&work->names, name) : 0;
    return number ? work->lines.key_count + number : 0;
}

static int compare_items(const void *left, const void *right)
{
    const item *a = left;
    const item *b = right;
    if (a->group != b->group)
        return CL_COMPARE(a->group, b->group);
    if (a->run != b->run)
        return CL_COMPARE(a->run, b->run);
    if (a->cost->iteration != b->cost->iteration)
        return CL_COMPARE(a->cost->iteration, b->cost->iteration);
    return CL_COMPARE(a->cost, b->cost);
}

static int list_items(comparison *work)
{
    for (size_t run = 0; run < 2; run++) {
        const cl_loop_costs *loop = work->runs[run];
        for (size_t i = 0; i < loop->costs.count; i++) {
            const cl_loop_cost *cost = &loop->costs.items[i];
            if (!cl_line_match_is_wanted(&work->lines, run, cl_loop_text(loop, cost->source)))
                continue;
            uint32_t cause = cl_intern_add_text(&work->causes, cl_loop_text(loop, cost->cause));
            uint32_t group = group_of(work, run, cost);
            if (!cause || !group || cl_vec_push(&work->items, (item){group, cause, run, cost}) ||
                (cause > work->cause_effects.count && cl_vec_push(&work->cause_effects, 0)))
                return -1;
        }
    }
    if (work->items.count)
        qsort(work->items.items, work->items.count, sizeof(item), compare_items);
    return 0;
}

static int add_to_side(side *own, const cl_loop_costs *loop, const cl_loop_cost *cost,
                       bool is_new_iteration)
{
    if (is_new_iteration && cl_vec_push(&own->timings.times, 0))
        return -1;
    int64_t *time = cl_vec_last(&own->timings.times);
    *time = CL_MIN(*time + cost->time, CL_MAX_TIME);
    if (!own->largest || cost->time > own->largest->time)
        own->largest = cost;
    if (cost->iteration == loop->typical && (!own->typical || cost->time > own->typical->time))
        own->typical = cost;
    return 0;
}

static uint32_t main_cause(comparison *work, const item *first, const item *end, int64_t effect)
{
    double *effects = work->cause_effects.items;
    for (const item *own = first; own < end; own++) {
        double each = (double)own->cost->time / (double)work->runs[own->run]->lengths.count;
        effects[own->cause - 1] += (own->run == 1) == (effect > 0) ? each : -each;
    }
    uint32_t cause = 0;
    double most = 0;
    for (const item *own = first; own < end; own++) {
        if (effects[own->cause - 1] > most) {
            most = effects[own->cause - 1];
            cause = own->cause;
        }
        effects[own->cause - 1] = 0;
    }
    return cause;
}

static int compare_group(comparison *work, const item *first, const item *end)
{
    change found = {.group = first->group};
    side *sides = found.sides;
    int status = 0;
    for (const item *own = first; own < end && !status; own++) {
        bool is_new_iteration =
            !sides[own->run].largest || own[-1].cost->iteration != own->cost->iteration;
        status = add_to_side(&sides[own->run], work->runs[own->run], own->cost, is_new_iteration);
    }
    for (size_t run = 0; run < 2; run++) {
        sides[run].timings.count = work->runs[run]->lengths.count;
        cl_timings_sum_up(&sides[run].timings);
    }
    found.shift = cl_timings_shift(&sides[0].timings, &sides[1].timings, work->yardstick);
    found.cause = main_cause(work, first, end, found.shift.effect);
    cl_vec_free(&sides[0].timings.times);
    cl_vec_free(&sides[1].timings.times);
    return status ? -1 : cl_vec_push(&work->changes, found);
}

static int compare_changes(const void *left, const void *right)
{
    const change *a = left;
    const change *b = right;
    bool a_is_real = a->shift.extent != CL_WITHIN_SPREAD;
    if (a_is_real != (b->shift.extent != CL_WITHIN_SPREAD))
        return a_is_real ? -1 : 1;
    if (imaxabs(a->shift.effect) != imaxabs(b->shift.effect))
        return CL_COMPARE(imaxabs(b->shift.effect), imaxabs(a->shift.effect));
    return CL_COMPARE(a->group, b->group);
}

static int compare_groups(comparison *work)
{
    const item *items = work->items.items;
    for (size_t first = 0, end = 0; first < work->items.count; first = end) {
        while (end < work->items.count && items[end].group == items[first].group)
            end++;
        if (compare_group(work, items + first, items + end))
            return -1;
    }
    if (work->changes.count)
        qsort(work->changes.items, work->changes.count, sizeof(change), compare_changes);
    return 0;
}

static json_t *describe_timings(const cl_timings *timings)
{
    return json_pack("{sIsIsI}", "median_ns", (json_int_t)timings->median, "mean_ns",
                     (json_int_t)timings->mean, "spread_ns", (json_int_t)timings->spread);
}

static json_t *describe_shift(cl_shift shift)
{
    const char *direction = shift.effect > 0 ? "longer" : "shorter";
    const char *extent = shift.extent == CL_IN_TYPICAL ? "typical" : "occasional";
    bool is_real = shift.extent != CL_WITHIN_SPREAD;
    return json_pack("{ss?ss?sI}", "change", is_real ? direction : NULL, "extent",
                     is_real ? extent : NULL, "effect_ns", (json_int_t)shift.effect);
}

static json_t *describe_side(const comparison *work, const change *found, size_t run)
{
    const side *own = &found->sides[run];
    bool shows_typical = found->shift.extent == CL_IN_TYPICAL && own->typical;
    const cl_loop_cost *shown = shows_typical ? own->typical : own->largest;
    const cl_loop_costs *loop = work->runs[run];
    uint32_t source = shown && work->choice.by != CL_ALL_BY_NAME ? shown->source : 0;
    const cl_json_member members[] = {
        {"name", cl_json_text(shown ? cl_loop_text(loop, shown->name) : NULL)},
        {"source", cl_json_text(cl_loop_text(loop, source))},
        {"iteration", shown ? json_integer(shown->iteration) : json_null()},
        {"interval_id",
         shown && shown->interval_id ? json_integer(shown->interval_id) : json_null()},
        {0},
    };
    return cl_json_extend(describe_timings(&own->timings), members);
}

/* It is named after the run in which it takes longer. */
static json_t *describe_change(const comparison *work, const change *found)
{
    json_t *sides[2] = {describe_side(work, found, 0), describe_side(work, found, 1)};
    const json_t *longer = sides[found->shift.effect > 0 || !found->sides[0].largest];
    const cl_json_member members[] = {
        {"name", json_incref(json_object_get(longer, "name"))},
        {"source", json_incref(json_object_get(longer, "source"))},
        {"cause", cl_json_text(found->cause ? cl_intern_get(&work->causes, found->cause) : NULL)},
        {"a", sides[0]},
        {"b", sides[1]},
        {0},
    };
    return cl_json_extend(describe_shift(found->shift), members);
}

static json_t *describe_loop(const cl_loop_costs *loop)
{
    const cl_iteration *typical = &loop->iterations.list.items[loop->typical];
    const cl_iteration *first = &loop->iterations.list.items[loop->first];
    const cl_json_member members[] = {
        {"iterations", json_integer(loop->lengths.count)},
        {"total_ns", json_integer(first[loop->lengths.count - 1].stop - first->start)},
        {"found_by", cl_json_text(loop->iterations.found_by)},
        {"typical", json_pack("{sIsIsI}", "index", (json_int_t)typical->index, "start_ns",
                              (json_int_t)typical->start, "stop_ns", (json_int_t)typical->stop)},
        {0},
    };
    return cl_json_extend(describe_timings(&loop->lengths), members);
}

static json_t *describe(const comparison *work)
{
    const cl_timings *a = &work->runs[0]->lengths;
    const cl_timings *b = &work->runs[1]->lengths;
    json_t *lines = json_array();
    json_int_t real = 0;
    for (size_t i = 0; i < work->changes.count; i++) {
        real += work->changes.items[i].shift.extent != CL_WITHIN_SPREAD;
        if (i < MOST_LINES)
            lines = cl_json_append(lines, describe_change(work, &work->changes.items[i]));
    }
    const cl_json_member members[] = {
        {"is_judged", json_boolean(CL_MIN(a->count, b->count) >= CL_FEWEST_TO_JUDGE)},
        {"a", describe_loop(work->runs[0])},
        {"b", describe_loop(work->runs[1])},
        {"change_count", json_integer(real)},
        {"lines", lines},
        {0},
    };
    return cl_json_extend(describe_shift(work->shift), members);
}

json_t *cl_loop_diff(const cl_loop_costs *a, const cl_loop_costs *b, cl_diff_choice choice)
{
    if (!a->lengths.count || !b->lengths.count)
        return json_null();
    comparison work = {
        {a, b}, choice, .yardstick.iteration = CL_MIN(a->lengths.median, b->lengths.median)};
    work.shift = cl_timings_shift(&a->lengths, &b->lengths, work.yardstick);
    work.yardstick.is_unchanged = work.shift.extent != CL_IN_TYPICAL;
    bool failed = match_lines(&work) ||
                  (choice.source && cl_line_match_want(&work.lines, choice.source)) ||
                  list_items(&work) || compare_groups(&work);
    json_t *answer = failed ? NULL : describe(&work);
    cl_line_match_free(&work.lines);
    cl_intern_free(&work.names);
    cl_intern_free(&work.causes);
    cl_buffer_free(&work.text);
    cl_vec_free(&work.items);
    cl_vec_free(&work.cause_effects);
    cl_vec_free(&work.changes);
    return answer;
}
