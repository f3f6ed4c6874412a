#include "analysis/compare/diff.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/compare/line_match.h"
#include "analysis/compare/name_key.h"
#include "base/sort.h"

enum { MOST_CHANGES = 2000 };

/* A name that ran once has no spread, so a change must also exceed these shares. */
static const double share_of_name = 0.05;
static const double share_of_run = 0.001;

/* A name or a line in one run. */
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
    cl_line_match lines;
    cl_intern keys; /* numbered as the pairs are */
    CL_VEC(pair) pairs;
    cl_buffer text;
} matching;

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

/* `number` is that of a key, or 0 after a lack of memory. */
static side *side_at(matching *match, uint32_t number, size_t run, const char *kind,
                     const char *name)
{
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

/* A name that both runs have stands for itself; the rest meet under their keys. */
static side *side_of(matching *match, size_t run, const char *kind, const char *name)
{
    const char *text = label(match, kind, name, true);
    if (text && !(cl_intern_find(&match->names[0], text, strlen(text)) &&
                  cl_intern_find(&match->names[1], text, strlen(text))))
        text = label(match, kind, name, false);
    return side_at(match, text ? cl_intern_add_text(&match->keys, text) : 0, run, kind, name);
}

static side *side_of_line(matching *match, size_t run, const char *source)
{
    uint32_t key = cl_line_match_key(&match->lines, run, source);
    return side_at(match, cl_intern_add(&match->keys, &key, sizeof key), run, "line", source);
}

static int note_names(matching *match, size_t run, const cl_diff_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const cl_diff_row *row = &rows->items[i];
        const char *text = label(match, cl_kind_name(row->kind), row->name, true);
        if (!text || !cl_intern_add_text(&match->names[run], text))
            return -1;
    }
    return 0;
}

static int add_names(matching *match, size_t run, const cl_diff_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const cl_diff_row *row = &rows->items[i];
        if (!cl_kind_is_activity(row->kind))
            continue;
        side *sums = side_of(match, run, cl_kind_name(row->kind), row->name);
        if (!sums)
            return -1;
        sums->is_distinctive |= row->is_distinctive;
        add(&sums->count, row->sums.count);
        int64_t running = bounded(row->sums.total) - bounded(row->sums.waiting);
        add(&sums->running, row->may_be_thread ? row->sums.self : running);
        sums->spread = CL_MAX(sums->spread, row->deviation);
    }
    return 0;
}

static int match_names(matching *match, const cl_diff_rows *a, const cl_diff_rows *b)
{
    bool failed = note_names(match, 0, a) || note_names(match, 1, b) || add_names(match, 0, a) ||
                  add_names(match, 1, b);
    return failed ? -1 : 0;
}

static int note_lines(matching *match, size_t run, const cl_diff_run *read)
{
    for (size_t i = 0; i < read->part.count; i++) {
        const cl_diff_row *row = &read->part.items[i];
        if (cl_line_match_add(&match->lines, run, row->source, row->name, row->sums.self))
            return -1;
    }
    for (size_t i = 0; i < read->summary.totals.count; i++) {
        const cl_path_total *total = &read->summary.totals.items[i];
        if (total->by == CL_GROUP_SOURCE && total->name &&
            cl_line_match_add(&match->lines, run, total->name, "", 0))
            return -1;
    }
    return 0;
}

/* A line's intervals nest in each other, so each counts only its self time. They are of many
 * sizes, so the line's spread is the mean of theirs. */
static int add_lines(matching *match, size_t run, const cl_diff_rows *rows)
{
    for (size_t i = 0; i < rows->count; i++) {
        const cl_diff_row *row = &rows->items[i];
        if (!cl_kind_is_activity(row->kind) ||
            !cl_line_match_is_wanted(&match->lines, run, row->source))
            continue;
        side *sums = side_of_line(match, run, row->source);
        if (!sums)
            return -1;
        add(&sums->count, row->sums.count);
        add(&sums->running, row->sums.self);
        double weight = (double)row->sums.count / (double)CL_MAX(sums->count, 1);
        sums->spread += llround(weight * (double)(bounded(row->deviation) - sums->spread));
    }
    return 0;
}

static int match_lines(matching *match, const cl_diff_run runs[2], const char *wanted)
{
    bool failed = note_lines(match, 0, &runs[0]) || note_lines(match, 1, &runs[1]) ||
                  cl_line_match_settle(&match->lines) ||
                  (wanted && cl_line_match_want(&match->lines, wanted)) ||
                  add_lines(match, 0, &runs[0].part) || add_lines(match, 1, &runs[1].part);
    return failed ? -1 : 0;
}

static int add_path(matching *match, size_t run, const cl_path_totals *totals, cl_grouping by)
{
    for (size_t i = 0; i < totals->count; i++) {
        const cl_path_total *total = &totals->items[i];
        if (total->by != by || !total->name)
            continue;
        bool is_line = by == CL_GROUP_SOURCE;
        if (is_line ? !cl_line_match_is_wanted(&match->lines, run, total->name)
                    : total->kind == CL_KIND_COUNT)
            continue;
        side *sums = is_line ? side_of_line(match, run, total->name)
                             : side_of(match, run, cl_kind_name(total->kind), total->name);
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

static json_t *describe(matching *match, int64_t common, int64_t a_length, int64_t b_length)
{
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

static void free_matching(matching *match)
{
    cl_intern_free(&match->names[0]);
    cl_intern_free(&match->names[1]);
    cl_line_match_free(&match->lines);
    cl_intern_free(&match->keys);
    cl_vec_free(&match->pairs);
    cl_buffer_free(&match->text);
    *match = (matching){0};
}

static const cl_diff_rows *rows_of(const cl_diff_run *run)
{
    return run->has_part ? &run->part : &run->whole;
}

static int64_t length_of(const cl_diff_run *run)
{
    return bounded(run->path.within.stop - run->path.within.start);
}

json_t *cl_diff(const cl_diff_run runs[2], cl_diff_choice choice)
{
    bool by_line = choice.by == CL_ALL_BY_LINE;
    assert(by_line ? runs[0].has_part && runs[1].has_part : !choice.source);

    /* Whether they are runs of one program does not depend on the part that is compared. */
    matching match = {0};
    bool failed = match_names(&match, &runs[0].whole, &runs[1].whole);
    int64_t common = count_common(&match);
    if (!failed && (runs[0].has_part || runs[1].has_part)) {
        free_matching(&match);
        failed = by_line ? match_lines(&match, runs, choice.source)
                         : match_names(&match, rows_of(&runs[0]), rows_of(&runs[1]));
    }
    for (size_t run = 0; run < 2 && !failed; run++)
        failed = add_path(&match, run, &runs[run].summary.totals,
                          by_line ? CL_GROUP_SOURCE : CL_GROUP_NAME);
    json_t *answer =
        failed ? NULL : describe(&match, common, length_of(&runs[0]), length_of(&runs[1]));
    free_matching(&match);
    json_t *steady = common ? cl_loop_diff(&runs[0].loop, &runs[1].loop, choice) : json_null();
    return cl_json_extend(answer, (cl_json_member[]){{"steady", steady}, {0}});
}
