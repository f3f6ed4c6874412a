#include "analysis/search/search.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/sort.h"

enum { NAME_SLOTS = 1024, NODE_STRIDE = 131 };

typedef enum { BY_START, BY_DURATION, BY_NAME } column;

typedef struct {
    int64_t id;
    int64_t start;
    int64_t stop;
    int64_t track_id;
    char *name; /* NULL unless the list is by name */
    uint32_t name_index;
    uint32_t row;
    cl_kind kind;
    int order; /* the search's, since qsort passes no context */
} match;

typedef struct {
    int64_t count;
    int64_t total;
} tally;

typedef struct {
    const cl_search *search;
    match cursor;
    int64_t start; /* of the bins */
    int64_t stop;
    double bins_per_ns;
} plan;

/* What one scanner has found. */
typedef struct {
    const plan *plan;
    cl_matcher *matcher;
    tally kinds[CL_KIND_COUNT];
    int64_t skipped;       /* matches up to the cursor */
    CL_VEC(int64_t) steps; /* by how much each bin's count exceeds the one before */
    CL_VEC(match) best;    /* up to two pages, cut back to one when it fills */
    bool has_page;         /* `best` begins with a whole page, in order */
    struct {
        int64_t id;
        char *text;
    } names[NAME_SLOTS];
} share;

int cl_search_order_named(const char *name)
{
    const char *at = CL_SEARCH_ORDERS;
    for (int order = 0; *at; order++) {
        size_t size = strcspn(at, "|");
        if (strlen(name) == size && strncmp(name, at, size) == 0)
            return order;
        at += size + (at[size] == '|');
    }
    return -1;
}

/* CL_SEARCH_ORDERS lists each column twice: rising, and then falling. */
static column column_of(int order)
{
    return (column)(order / 2);
}

static int compare_matches(const void *first, const void *second)
{
    const match *a = first;
    const match *b = second;
    int result = 0;
    if (a->name && b->name)
        result = strcmp(a->name, b->name);
    else if (column_of(a->order) == BY_DURATION)
        result = CL_COMPARE(a->stop - a->start, b->stop - b->start);
    if (!result)
        result = CL_COMPARE(a->start, b->start);
    if (!result)
        result = CL_COMPARE(a->id, b->id);
    return a->order % 2 ? CL_COMPARE(0, result) : result;
}

static void cut_to_page(share *found)
{
    size_t limit = found->plan->search->limit;
    if (found->best.count)
        qsort(found->best.items, found->best.count, sizeof(match), compare_matches);
    while (found->best.count > limit)
        free(found->best.items[--found->best.count].name);
    found->has_page = found->best.count == limit;
}

/* Keeps a copy of the match if it may belong to the page. */
static int offer(share *found, const match *offered, cl_error *error)
{
    size_t limit = found->plan->search->limit;
    if (!limit || (found->has_page && compare_matches(offered, &found->best.items[limit - 1]) > 0))
        return 0;
    if (cl_vec_push(&found->best, *offered))
        return cl_fail_memory(error);
    match *kept = cl_vec_last(&found->best);
    if (offered->name) {
        kept->name = strdup(offered->name);
        if (!kept->name)
            return cl_fail_memory(error);
    }
    if (found->best.count == 2 * limit)
        cut_to_page(found);
    return 0;
}

/* The caller frees it. */
static char *copy_name(cl_reader *reader, const cl_interval *interval, cl_error *error)
{
    const char *name = cl_name_get(reader, cl_id_node(interval->id), interval->name, error);
    char *copy = name ? strdup(name) : NULL;
    if (name && !copy)
        cl_error_set_memory(error);
    return copy;
}

/* Valid until the next call. */
static char *cached_name(const cl_scanner *scanner, const cl_interval *interval)
{
    share *found = scanner->context;
    int64_t node = cl_id_node(interval->id);
    size_t slot = (interval->name + (size_t)node * NODE_STRIDE) % NAME_SLOTS;
    if (!found->names[slot].text || found->names[slot].id != cl_id(node, interval->name)) {
        free(found->names[slot].text);
        found->names[slot].text = copy_name(scanner->reader, interval, scanner->error);
        found->names[slot].id = cl_id(node, interval->name);
    }
    return found->names[slot].text;
}

static size_t bin_of(const plan *how, int64_t time)
{
    int64_t offset = CL_MAX(CL_MIN(time, how->stop) - how->start, 0);
    return CL_MIN((size_t)((double)offset * how->bins_per_ns), how->search->bins - 1);
}

static void count_match(share *found, const cl_scanned *scanned)
{
    const cl_interval *interval = &scanned->interval;
    tally *kind = &found->kinds[interval->kind];
    kind->count++;
    kind->total = cl_capped_sum(kind->total, scanned->length);
    if (!found->plan->search->bins)
        return;
    found->steps.items[bin_of(found->plan, interval->start)]++;
    found->steps.items[bin_of(found->plan, CL_MAX(interval->start, interval->stop - 1)) + 1]--;
}

static cl_visit visit(const cl_scanner *scanner, cl_scanned *scanned)
{
    share *found = scanner->context;
    const cl_search *search = found->plan->search;
    const cl_interval *interval = &scanned->interval;
    if (!found->matcher &&
        cl_matcher_open(search->filter, scanner->reader, &found->matcher, scanner->error))
        return CL_FAILED;
    int matches = cl_matcher_test(found->matcher, interval, scanner->error);
    if (matches <= 0)
        return matches ? CL_FAILED : CL_CONTINUE;
    count_match(found, scanned);
    match offered = {
        .id = interval->id,
        .start = interval->start,
        .stop = interval->stop,
        .track_id = scanned->lane->track_id,
        .name_index = interval->name,
        .row = scanned->lane->row,
        .kind = interval->kind,
        .order = search->order,
    };
    if (column_of(search->order) == BY_NAME) {
        offered.name = cached_name(scanner, interval);
        if (!offered.name)
            return CL_FAILED;
    }
    if (search->cursor && compare_matches(&offered, &found->plan->cursor) <= 0) {
        found->skipped++;
        return CL_CONTINUE;
    }
    return offer(found, &offered, scanner->error) ? CL_FAILED : CL_CONTINUE;
}

static int make_plan(cl_reader *reader, plan *how, cl_error *error)
{
    const cl_search *search = how->search;
    const cl_profile *profile = cl_reader_profile(reader);
    cl_scope window = cl_scope_clamp(&search->scope, profile->start, profile->stop);
    how->start = window.start;
    how->stop = CL_MAX(window.stop, window.start + 1);
    how->bins_per_ns = (double)search->bins / (double)(how->stop - how->start);
    if (!search->cursor)
        return 0;
    cl_interval interval;
    int found = cl_interval_get(reader, search->cursor, &interval, error);
    if (found <= 0)
        return found ? -1 : cl_fail_as(error, CL_BAD_PARAMETER, "the cursor is no interval's id");
    int64_t offset = cl_profile_offset(profile, interval.id);
    how->cursor = (match){interval.id, interval.start + offset, interval.stop + offset,
                          .order = search->order};
    if (column_of(search->order) != BY_NAME)
        return 0;
    how->cursor.name = copy_name(reader, &interval, error);
    return how->cursor.name ? 0 : -1;
}

static int merge(share *all, const share *other, cl_error *error)
{
    for (size_t i = 0; i < CL_KIND_COUNT; i++) {
        all->kinds[i].count += other->kinds[i].count;
        all->kinds[i].total = cl_capped_sum(all->kinds[i].total, other->kinds[i].total);
    }
    all->skipped += other->skipped;
    for (size_t i = 0; i < all->steps.count; i++)
        all->steps.items[i] += other->steps.items[i];
    for (size_t i = 0; i < other->best.count; i++) {
        if (offer(all, &other->best.items[i], error))
            return -1;
    }
    return 0;
}

static json_t *match_json(cl_reader *reader, const match *listed, cl_error *error)
{
    const char *name = cl_name_get(reader, cl_id_node(listed->id), listed->name_index, error);
    const cl_json_member members[] = {
        {"interval_id", json_integer(listed->id)},
        {"node", json_integer(cl_id_node(listed->id))},
        {"track_id", json_integer(listed->track_id)},
        {"row", json_integer(listed->row)},
        {"kind", json_string(cl_kind_name(listed->kind))},
        {"name", name ? cl_json_text(name) : NULL},
        {"start_ns", json_integer(listed->start)},
        {"stop_ns", json_integer(listed->stop)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static json_t *answer_json(cl_reader *reader, const share *all, cl_error *error)
{
    const cl_search *search = all->plan->search;
    tally sum = {0};
    json_t *kinds = json_array();
    for (cl_kind kind = 0; kind < CL_KIND_COUNT; kind++) {
        tally of_kind = all->kinds[kind];
        sum = (tally){sum.count + of_kind.count, cl_capped_sum(sum.total, of_kind.total)};
        if (of_kind.count)
            kinds = cl_json_append(kinds, json_pack("{sssIsI}", "kind", cl_kind_name(kind), "count",
                                                    (json_int_t)of_kind.count, "total_ns",
                                                    (json_int_t)of_kind.total));
    }
    json_t *bins = json_array();
    int64_t level = 0;
    for (size_t i = 0; i < search->bins; i++) {
        level += all->steps.items[i];
        bins = cl_json_append(bins, json_integer(level));
    }
    json_t *matches = json_array();
    for (size_t i = 0; i < all->best.count; i++)
        matches = cl_json_append(matches, match_json(reader, &all->best.items[i], error));
    bool has_more = all->best.count && all->skipped + (int64_t)all->best.count < sum.count;
    const cl_json_member members[] = {
        {"count", json_integer(sum.count)},
        {"total_ns", json_integer(sum.total)},
        {"kinds", kinds},
        {"start_ns", json_integer(all->plan->start)},
        {"stop_ns", json_integer(all->plan->stop)},
        {"bins", bins},
        {"offset", json_integer(all->skipped)},
        {"matches", matches},
        {"next",
         has_more ? json_sprintf("%lld", (long long)cl_vec_last(&all->best)->id) : json_null()},
        {"warnings", cl_filter_warnings(search->filter)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static void free_share(share *found)
{
    cl_matcher_close(found->matcher);
    for (size_t i = 0; i < found->best.count; i++)
        free(found->best.items[i].name);
    for (size_t i = 0; i < NAME_SLOTS; i++)
        free(found->names[i].text);
    cl_vec_free(&found->best);
    cl_vec_free(&found->steps);
}

static int find_all(cl_reader *reader, plan *how, share *shares, cl_progress *progress,
                    cl_error *error)
{
    const cl_search *search = how->search;
    cl_scan_visitor visitor = {.enter = visit};
    for (size_t i = 0; i < CL_SCANNERS; i++) {
        shares[i].plan = how;
        visitor.contexts[i] = &shares[i];
        if (cl_vec_resize(&shares[i].steps, search->bins + 1))
            return cl_fail_memory(error);
    }
    if (make_plan(reader, how, error) ||
        cl_filter_bind(search->filter, cl_reader_profile(reader), progress, error))
        return -1;
    cl_progress_stage(progress, "searching");
    if (cl_scan(reader, &search->scope, &visitor, progress, error))
        return -1;
    for (size_t i = 1; i < CL_SCANNERS; i++) {
        if (merge(shares, &shares[i], error))
            return -1;
    }
    cut_to_page(shares);
    return 0;
}

json_t *cl_search_run(cl_reader *reader, const cl_search *search, cl_progress *progress,
                      cl_error *error)
{
    assert(search->limit <= CL_MAX_SEARCH_LIMIT && search->bins <= CL_MAX_SEARCH_BINS);
    plan how = {.search = search};
    share *shares = calloc(CL_SCANNERS, sizeof *shares);
    if (!shares) {
        cl_error_set_memory(error);
        return NULL;
    }
    json_t *answer = NULL;
    if (!find_all(reader, &how, shares, progress, error))
        answer = answer_json(reader, shares, error);
    for (size_t i = 0; i < CL_SCANNERS; i++)
        free_share(&shares[i]);
    free(shares);
    free(how.cursor.name);
    return answer;
}
