#include "analysis/statistics/census.h"

#include <pthread.h>

#include "analysis/sources/lines.h"
#include "analysis/sources/lookup.h"
#include "base/map.h"

/* One scanner's sums. The maps spare it the lock, which guards the census's two numberings. */
typedef struct {
    _Alignas(64) cl_census_sums sums;
    cl_census *census;
    pthread_mutex_t *lock;
    int64_t node;
    cl_map labels;   /* by line, kind and index of name, on `node` */
    cl_map nestings; /* by parent and label */
    cl_buffer key;
    cl_census_lines lines;
    cl_line_lookup lookup;
} share;

/* An interval's mark holds its label, which is 0 if it does not count, and its nesting. */
static uint64_t pair_of(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

void cl_sums_add(cl_sums *sums, const cl_sums *more)
{
    sums->count += more->count;
    sums->total = cl_capped_sum(sums->total, more->total);
    sums->self = cl_capped_sum(sums->self, more->self);
    sums->waiting = cl_capped_sum(sums->waiting, more->waiting);
}

enum { KIND_BITS = 6, MOST_LINES = 1 << (32 - KIND_BITS) };

static uint64_t label_key(const cl_interval *interval, uint32_t line)
{
    return pair_of(line << KIND_BITS | interval->kind, interval->name);
}

/* Returns whether the interval counts, or -1. `line` stays 0 unless the census splits by it. */
static int find_line(const cl_scanner *scanner, const cl_interval *interval, uint32_t *line)
{
    share *own = scanner->context;
    const char *only = own->lines.only;
    uint32_t found;
    if (!own->lines.splits && !only)
        return 1;
    if (cl_line_look_up(&own->lookup, scanner->reader, interval->id, &found, scanner->error))
        return -1;
    if (found >= MOST_LINES)
        return cl_fail(scanner->error, "too many source lines: choose a shorter time");
    *line = own->lines.splits ? found : 0;
    return found &&
           (!only || cl_line_matches(cl_line_text(&own->lookup, found), only, strlen(only)));
}

static int learn_label(const cl_scanner *scanner, const cl_interval *interval, uint32_t line,
                       uint32_t *label)
{
    share *own = scanner->context;
    const char *name = cl_name_get(scanner->reader, own->node, interval->name, scanner->error);
    if (!name)
        return -1;
    own->key.size = 0;
    cl_buffer_add(&own->key, &(uint8_t){(uint8_t)interval->kind}, 1);
    cl_buffer_add(&own->key, name, strlen(name) + 1);
    cl_buffer_add_text(&own->key, cl_line_text(&own->lookup, line));
    if (own->key.failed)
        return cl_fail_memory(scanner->error);
    pthread_mutex_lock(own->lock);
    *label = cl_intern_add(&own->census->labels, own->key.bytes, own->key.size);
    pthread_mutex_unlock(own->lock);
    if (*label > CL_MAX_LABELS)
        return cl_fail(scanner->error,
                       "more than %d different names: choose a shorter time or fewer tracks",
                       CL_MAX_LABELS);
    if (!*label || cl_map_put(&own->labels, label_key(interval, line), *label) ||
        (*label > own->sums.labels.count && cl_vec_resize(&own->sums.labels, *label)))
        return cl_fail_memory(scanner->error);
    return 0;
}

/* Leaves `number` 0 once there are too many. Fails only for lack of memory. */
static int learn_nesting(share *own, cl_nesting nesting, uint32_t *number)
{
    cl_census *census = own->census;
    pthread_mutex_lock(own->lock);
    bool is_full = census->too_many_nestings;
    *number = is_full ? 0 : cl_intern_add(&census->nestings, &nesting, sizeof nesting);
    census->too_many_nestings |= *number > CL_MAX_NESTINGS;
    pthread_mutex_unlock(own->lock);
    if (is_full)
        return 0;
    if (!*number || cl_map_put(&own->nestings, pair_of(nesting.parent, nesting.label), *number))
        return -1;
    return *number > own->sums.nestings.count ? cl_vec_resize(&own->sums.nestings, *number) : 0;
}

static cl_visit enter(const cl_scanner *scanner, cl_scanned *scanned)
{
    share *own = scanner->context;
    const cl_interval *interval = &scanned->interval;
    if (own->node != cl_id_node(interval->id)) {
        own->node = cl_id_node(interval->id);
        cl_map_free(&own->labels);
    }
    uint32_t parent = scanned->parent ? (uint32_t)scanned->parent->mark : 0;
    uint32_t line = 0;
    int counts = find_line(scanner, interval, &line);
    if (counts <= 0) {
        scanned->mark = parent;
        return counts ? CL_FAILED : CL_CONTINUE;
    }
    uint32_t label = cl_map_get(&own->labels, label_key(interval, line));
    if (!label && learn_label(scanner, interval, line, &label))
        return CL_FAILED;
    uint32_t nesting = parent;
    if (cl_kind_is_activity(interval->kind)) {
        nesting = cl_map_get(&own->nestings, pair_of(parent, label));
        if (!nesting && learn_nesting(own, (cl_nesting){parent, label}, &nesting))
            return cl_fail_memory(scanner->error);
    }
    scanned->mark = (int64_t)pair_of(label, nesting);
    return CL_CONTINUE;
}

static cl_visit leave(const cl_scanner *scanner, const cl_scanned *scanned)
{
    share *own = scanner->context;
    if (!(scanned->mark >> 32))
        return CL_CONTINUE;
    int64_t duration = CL_MAX(scanned->interval.stop - scanned->interval.start, 0);
    cl_sums sums = {
        .count = 1,
        .total = CL_MAX(scanned->length, 0),
        .self = cl_kind_is_wait(scanned->interval.kind) ? 0 : CL_MAX(scanned->self, 0),
        .waiting = CL_MAX(scanned->blocked + scanned->ready, 0),
    };
    uint32_t nesting = (uint32_t)scanned->mark;
    if (nesting && cl_kind_is_activity(scanned->interval.kind))
        cl_sums_add(&own->sums.nestings.items[nesting - 1], &sums);
    cl_label_sums *label = &own->sums.labels.items[(scanned->mark >> 32) - 1];
    cl_sums_add(&label->sums, &sums);
    label->cut_count += sums.total < duration;
    return cl_distribution_add(&label->durations, duration) ? cl_fail_memory(scanner->error)
                                                            : CL_CONTINUE;
}

static int merge(cl_census *census, const cl_census_sums *more)
{
    cl_census_sums *sums = &census->sums;
    if (cl_vec_resize(&sums->labels, cl_intern_count(&census->labels)) ||
        cl_vec_resize(&sums->nestings, cl_intern_count(&census->nestings)))
        return -1;
    for (size_t i = 0; i < more->nestings.count; i++)
        cl_sums_add(&sums->nestings.items[i], &more->nestings.items[i]);
    for (size_t i = 0; i < more->labels.count; i++) {
        cl_label_sums *label = &sums->labels.items[i];
        cl_sums_add(&label->sums, &more->labels.items[i].sums);
        label->cut_count += more->labels.items[i].cut_count;
        if (cl_distribution_merge(&label->durations, &more->labels.items[i].durations))
            return -1;
    }
    return 0;
}

static void free_sums(cl_census_sums *sums)
{
    for (size_t i = 0; i < sums->labels.count; i++)
        cl_distribution_free(&sums->labels.items[i].durations);
    cl_vec_free(&sums->labels);
    cl_vec_free(&sums->nestings);
}

int cl_census_take(cl_reader *reader, const cl_scope *scope, cl_census_lines lines,
                   cl_progress *progress, cl_census *census, cl_error *error)
{
    *census = (cl_census){0};
    pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    share shares[CL_SCANNERS];
    cl_scan_visitor visitor = {.enter = enter, .leave = leave};
    for (size_t i = 0; i < CL_SCANNERS; i++) {
        shares[i] = (share){.census = census, .lock = &lock, .lines = lines};
        visitor.contexts[i] = &shares[i];
    }
    int status = cl_scan(reader, scope, &visitor, progress, error);
    for (size_t i = 0; i < CL_SCANNERS; i++) {
        if (!status && merge(census, &shares[i].sums))
            status = cl_fail_memory(error);
        free_sums(&shares[i].sums);
        cl_map_free(&shares[i].labels);
        cl_map_free(&shares[i].nestings);
        cl_buffer_free(&shares[i].key);
        cl_line_lookup_free(&shares[i].lookup);
    }
    pthread_mutex_destroy(&lock);
    return status;
}

void cl_census_free(cl_census *census)
{
    cl_intern_free(&census->labels);
    cl_intern_free(&census->nestings);
    free_sums(&census->sums);
}

cl_kind cl_label_kind(const cl_census *census, uint32_t label)
{
    return *(const uint8_t *)cl_intern_get(&census->labels, label);
}

const char *cl_label_name(const cl_census *census, uint32_t label)
{
    return (const char *)cl_intern_get(&census->labels, label) + 1;
}

const char *cl_label_line(const cl_census *census, uint32_t label)
{
    const char *name = cl_label_name(census, label);
    return name + strlen(name) + 1;
}

int cl_label_compare(const cl_census *census, uint32_t first, uint32_t second)
{
    int by_kind = (int)cl_label_kind(census, first) - (int)cl_label_kind(census, second);
    if (by_kind)
        return by_kind;
    int by_name = strcmp(cl_label_name(census, first), cl_label_name(census, second));
    return by_name ? by_name : strcmp(cl_label_line(census, first), cl_label_line(census, second));
}
