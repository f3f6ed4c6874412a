#include "analysis/compare/diff.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/compare/name_key.h"
#include "base/sort.h"

enum { MOST_CHANGES = 2000 };

/* A name that ran once has no spread, so a change must also exceed these shares. */
static const double share_of_name = 0.05;
static const double share_of_run = 0.001;

/* A name in one run. */
typedef struct {
    const char *name; /* NULL if the run lacks it */
    bool is_distinctive;
    int64_t count;
    int64_t running;
    int64_t spread;
    int64_t on_path;
    int64_t steps;
    const cl_path_total *longest; /* the total that has its longest step, or NULL */
} side;

typedef struct {
    const char *kind;
    side sides[2];
    const char *change; /* NULL for none, as is the next */
    const char *path_change;
    size_t order;
} pair;

typedef struct {
    cl_intern names[2]; /* each run's, after their kinds */
    cl_intern keys;     /* numbered as the pairs are */
    CL_VEC(pair) pairs;
    cl_buffer text;
} matching;

/* Whether a name tells one program from another, as the runtime's and an entry point's do not. */
static bool is_distinctive(const cl_profile *profile, cl_kind kind, const char *name)
{
    unsigned common_roles = 1U << CL_TRAIT_BACKGROUND | 1U << CL_TRAIT_ENTRY_POINT;
    return (kind == CL_KIND_TASK || kind == CL_KIND_KERNEL || kind == CL_KIND_RANGE ||
            kind == CL_KIND_CONSTRUCT) &&
           !(cl_roles_of(&profile->traits, kind, name) & common_roles);
}

int cl_diff_run_read(cl_reader *reader, const cl_scope *scope, cl_progress *progress,
                     cl_diff_run *run, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    assert(cl_scope_has_all_time(scope, profile));
    *run = (cl_diff_run){0};
    if (cl_statistics_get(profile, scope, progress, &run->statistics, error) ||
        cl_path_open(&run->path, reader, scope, 0, progress, error))
        return -1;
    for (size_t i = 0; i < run->statistics.rows.count; i++) {
        const cl_statistic *row = &run->statistics.rows.items[i];
        if (cl_vec_push(&run->is_distinctive, is_distinctive(profile, row->kind, row->name)))
            return cl_fail_memory(error);
    }
    return cl_path_summary_get(&run->path, CL_PATH_APPLICATION, progress, &run->summary, error);
}

void cl_diff_run_free(cl_diff_run *run)
{
    cl_statistics_free(&run->statistics);
    cl_vec_free(&run->is_distinctive);
    cl_path_summary_free(&run->summary);
    cl_path_close(&run->path);
}

/* Stored results are not trusted, so amounts are kept where two can be added or subtracted. */
static int64_t bounded(int64_t amount)
{
    return CL_MAX(CL_MIN(amount, INT64_MAX / 2), 0);
}

static void add(int64_t *sum, int64_t amount)
{
    *sum = bounded(*sum + bounded(amount));
}

static int64_t longest_of(const cl_path_total *total)
{
    return total ? total->longest_stop - total->longest_start : 0;
}

/* Valid until the next call. NULL if there is no memory. */
static const char *label(matching *match, const char *kind, const char *name, bool exact)
{
    match->text.size = 0;
    cl_buffer_printf(&match->text, "%s %s", kind, exact ? name : "");
    if (!exact)
        cl_name_key(&match->text, name);
    return cl_buffer_text(&match->text);
}

/* A name that both runs have stands for itself; the rest meet under their keys. */
static side *side_of(matching *match, size_t run, const char *kind, const char *name)
{
    const char *text = label(match, kind, name, true);
    if (text && !(cl_intern_find(&match->names[0], text, strlen(text)) &&
                  cl_intern_find(&match->names[1], text, strlen(text))))
        text = label(match, kind, name, false);
    uint32_t number = text ? cl_intern_add_text(&match->keys, text) : 0;
    if (!number)
        return NULL;
    if (number > match->pairs.count &&
        cl_vec_push(&match->pairs, (pair){.kind = kind, .order = number}))
        return NULL;
    side *found = &match->pairs.items[number - 1].sides[run];
    if (!found->name)
        found->name = name;
    return found;
}

static int note_names(matching *match, size_t run, const cl_statistics *statistics)
{
    for (size_t i = 0; i < statistics->rows.count; i++) {
        const cl_statistic *row = &statistics->rows.items[i];
        const char *text = label(match, cl_kind_name(row->kind), row->name, true);
        if (!text || !cl_intern_add_text(&match->names[run], text))
            return -1;
    }
    return 0;
}

static int add_statistics(matching *match, size_t run, const cl_diff_run *read)
{
    const cl_statistics *statistics = &read->statistics;
    for (size_t i = 0; i < statistics->rows.count; i++) {
        const cl_statistic *row = &statistics->rows.items[i];
        if (!cl_kind_is_activity(row->kind))
            continue;
        side *sums = side_of(match, run, cl_kind_name(row->kind), row->name);
        if (!sums)
            return -1;
        sums->is_distinctive |= read->is_distinctive.items[i];
        add(&sums->count, row->sums.count);
        add(&sums->running, bounded(row->sums.total) - bounded(row->sums.waiting));
        sums->spread = CL_MAX(sums->spread, row->deviation);
    }
    return 0;
}

static int add_path(matching *match, size_t run, const cl_path_totals *totals)
{
    for (size_t i = 0; i < totals->count; i++) {
        const cl_path_total *total = &totals->items[i];
        if (total->by != CL_GROUP_NAME || !total->name || total->kind == CL_KIND_COUNT)
            continue;
        side *sums = side_of(match, run, cl_kind_name(total->kind), total->name);
        if (!sums)
            return -1;
        add(&sums->on_path, total->total_time);
        add(&sums->steps, total->steps);
        if (longest_of(total) > longest_of(sums->longest))
            sums->longest = total;
    }
    return 0;
}

/* Whether the time of some pieces differs by more than their spread explains. What more or fewer
 * pieces account for is no matter of spread. */
static bool differs(const int64_t times[2], const int64_t counts[2], int64_t spread, double least)
{
    double difference = fabs((double)(times[1] - times[0]));
    least = fmax(least, share_of_name * (double)times[0]);
    if (difference <= least)
        return false;
    double each = (double)times[0] / (double)CL_MAX(counts[0], 1);
    double by_count = each * (double)(counts[1] - counts[0]);
    if ((times[1] > times[0] ? by_count : -by_count) > least)
        return true;
    return difference > (double)spread * (double)CL_MIN(counts[0], counts[1]);
}

static const char *change_by_name(const side *a, const side *b, double least)
{
    if (!differs((int64_t[]){a->running, b->running}, (int64_t[]){a->count, b->count},
                 CL_MAX(a->spread, b->spread), least))
        return NULL;
    if (!a->count || !b->count)
        return a->count ? "gone" : "new";
    return b->running > a->running ? "longer" : "shorter";
}

static const char *change_on_path(const side *a, const side *b, double least)
{
    if (!differs((int64_t[]){a->on_path, b->on_path}, (int64_t[]){a->steps, b->steps},
                 CL_MAX(a->spread, b->spread), least))
        return NULL;
    if (!a->on_path || !b->on_path)
        return a->on_path ? "left" : "joined";
    return b->on_path > a->on_path ? "longer" : "shorter";
}

/* The names that both runs have, or 0 if they seem to be of different programs. */
static int64_t count_common(const matching *match)
{
    int64_t common = 0;
    bool has_own[2] = {false, false};
    bool shares_own = false;
    for (size_t i = 0; i < match->pairs.count; i++) {
        const pair *row = &match->pairs.items[i];
        bool in_a = row->sides[0].is_distinctive;
        bool in_b = row->sides[1].is_distinctive;
        common += row->sides[0].count && row->sides[1].count;
        has_own[0] |= in_a;
        has_own[1] |= in_b;
        shares_own |= in_a && in_b;
    }
    return has_own[0] && has_own[1] && !shares_own ? 0 : common;
}

static int64_t effect_of(const pair *row)
{
    return row->sides[1].on_path - row->sides[0].on_path;
}

static int compare_pairs(const void *left, const void *right)
{
    const pair *a = left;
    const pair *b = right;
    int64_t first = a->path_change ? imaxabs(effect_of(a)) : 0;
    int64_t second = b->path_change ? imaxabs(effect_of(b)) : 0;
    if (first == second) {
        first = imaxabs(a->sides[1].running - a->sides[0].running);
        second = imaxabs(b->sides[1].running - b->sides[0].running);
    }
    return first != second ? CL_COMPARE(second, first) : CL_COMPARE(a->order, b->order);
}

static json_t *describe_side(const side *sums)
{
    return json_pack("{sosIsIsIsIso}", "name", cl_json_text(sums->name), "count",
                     (json_int_t)sums->count, "running_ns", (json_int_t)sums->running,
                     "deviation_ns", (json_int_t)sums->spread, "path_ns", (json_int_t)sums->on_path,
                     "longest", sums->longest ? cl_path_longest_json(sums->longest) : json_null());
}

static json_t *describe_pair(const pair *row)
{
    const char *name = row->sides[1].name ? row->sides[1].name : row->sides[0].name;
    return json_pack("{sssoss?ss?sIsoso}", "kind", row->kind, "name", cl_json_text(name), "change",
                     row->change, "path_change", row->path_change, "effect_ns",
                     (json_int_t)effect_of(row), "a", describe_side(&row->sides[0]), "b",
                     describe_side(&row->sides[1]));
}

static json_t *describe(matching *match, int64_t a_length, int64_t b_length)
{
    int64_t common = count_common(match);
    double least = share_of_run * (double)CL_MIN(a_length, b_length);
    size_t changed = 0;
    for (size_t i = 0; common && i < match->pairs.count; i++) {
        pair row = match->pairs.items[i];
        row.change = change_by_name(&row.sides[0], &row.sides[1], least);
        row.path_change = change_on_path(&row.sides[0], &row.sides[1], least);
        if (row.change || row.path_change)
            match->pairs.items[changed++] = row;
    }
    if (changed)
        qsort(match->pairs.items, changed, sizeof(pair), compare_pairs);
    json_t *changes = json_array();
    for (size_t i = 0; i < CL_MIN(changed, MOST_CHANGES); i++)
        changes = cl_json_append(changes, describe_pair(&match->pairs.items[i]));
    return json_pack("{sIsIsIsIso}", "a_ns", (json_int_t)a_length, "b_ns", (json_int_t)b_length,
                     "common_names", (json_int_t)common, "change_count", (json_int_t)changed,
                     "changes", changes);
}

json_t *cl_diff(const cl_diff_run runs[2])
{
    matching match = {0};
    bool failed =
        note_names(&match, 0, &runs[0].statistics) || note_names(&match, 1, &runs[1].statistics);
    for (size_t run = 0; run < 2 && !failed; run++)
        failed = add_statistics(&match, run, &runs[run]) ||
                 add_path(&match, run, &runs[run].summary.totals);
    json_t *answer = failed ? NULL
                            : describe(&match, bounded(runs[0].path.stop - runs[0].path.start),
                                       bounded(runs[1].path.stop - runs[1].path.start));
    cl_intern_free(&match.names[0]);
    cl_intern_free(&match.names[1]);
    cl_intern_free(&match.keys);
    cl_vec_free(&match.pairs);
    cl_buffer_free(&match.text);
    return answer;
}
