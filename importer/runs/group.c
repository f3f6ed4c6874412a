/* Sorts logs into jobs. Each starts as a group of its own, and groups join in rounds, from the
 * surest evidence to the weakest. So where a folder has several captures of each rank, those that
 * were written together pair up before any others can. */
#include <stdlib.h>
#include <xxhash.h>

#include "importer/runs/file_names.h"
#include "importer/runs/search.h"

typedef struct {
    bool crosses_folders;
    runs_kinship least;
} round_rule;

typedef CL_VEC(runs_file *) file_list;

/* A rank has a seat in its job, and so has a process without one. 0 is a log that has neither. */
static uint64_t seat_key(const runs_file *first, const runs_file *log)
{
    const cl_log_header *header = runs_header(log);
    if (log->rank < 0 && !header->process)
        return 0;
    uint64_t facts[] = {first->order, (uint64_t)log->rank, log->rank < 0 ? header->host : 0,
                        log->rank < 0 ? header->process : 0};
    return XXH3_64bits(facts, sizeof facts) | 1;
}

const runs_file *runs_shared_seat(const runs_search *search, const runs_file *a, const runs_file *b)
{
    for (const runs_file *log = b; log; log = log->next) {
        if (cl_map_get(&search->seats, seat_key(a, log)))
            return log;
    }
    return NULL;
}

static int take_seat(runs_search *search, const runs_file *log)
{
    uint64_t key = seat_key(log->first, log);
    return key ? cl_map_put(&search->seats, key, 1) : 0;
}

static int join(runs_search *search, runs_file *first, runs_file *other)
{
    assert(first->first == first && other->first == other && first != other);
    first->last->next = other;
    first->last = other->last;
    first->size += other->is_copy ? 0 : other->size;
    for (runs_file *log = other; log; log = log->next) {
        log->first = first;
        if (take_seat(search, log))
            return -1;
    }
    return 0;
}

/* Unpacking a large file to its end is worth it only if there are others to rank it among, and its
 * name does not do that. */
static void find_rank(runs_file *log, bool has_company)
{
    const cl_log_header *header = runs_header(log);
    int64_t named = header->movable ? cl_rank_in_path(runs_path(log)) : -1;
    bool lacks_start = !header->start;
    if (header->node < 0)
        runs_probe_end(log->facts,
                       !(has_company && header->may_hide_rank && (named < 0 || lacks_start)));
    log->is_named_rank = header->node < 0 && named >= 0;
    log->rank = log->is_named_rank ? named : header->node;
}

static int find_ranks(runs_search *search, const file_list *logs, cl_error *error)
{
    cl_map counts = {0}; /* of the logs of each format */
    int status = 0;
    for (size_t i = 0; i < logs->count && !status; i++) {
        uint64_t format = (uintptr_t)logs->items[i]->facts->log.format;
        status = cl_map_put(&counts, format, cl_map_get(&counts, format) + 1)
                     ? cl_fail_memory(error)
                     : 0;
    }
    for (size_t i = 0; i < logs->count && !status; i++) {
        runs_file *log = logs->items[i];
        find_rank(log, cl_map_get(&counts, (uintptr_t)log->facts->log.format) > 1);
        log->first = log->last = log;
        log->size = 1;
        status = take_seat(search, log) ? cl_fail_memory(error)
                                        : cl_progress_check(search->options->progress, error);
    }
    cl_map_free(&counts);
    return status;
}

/* Copies of a log have the same key. But one that is found in another folder of a tree is of a
 * copy of its run. */
static uint64_t copy_key(const runs_file *file)
{
    const cl_log *log = &file->facts->log;
    bool goes_by_name = log->header.movable && !log->format->bundle;
    uint64_t facts[] = {
        log->header.identity, (uint64_t)file->rank, file->is_nested ? file->folder : 0,
        goes_by_name ? XXH3_64bits(log->path, cl_unpacked_name_length(log->path)) : 0};
    return XXH3_64bits(facts, sizeof facts);
}

static int join_copies(runs_search *search, const file_list *logs)
{
    cl_map originals = {0};
    int status = 0;
    for (size_t i = 0; i < logs->count && !status; i++) {
        runs_file *log = logs->items[i];
        uint64_t key = copy_key(log);
        uint32_t known = cl_map_get(&originals, key);
        runs_file *original = known ? logs->items[known - 1] : NULL;
        log->is_copy = original && cl_logs_are_copies(&original->facts->log, &log->facts->log);
        status = log->is_copy ? join(search, original, log)
                              : cl_map_put(&originals, key, (uint32_t)i + 1);
    }
    cl_map_free(&originals);
    return status;
}

/* Whether a group may yet gain logs in this round. */
static bool is_open(const runs_file *log, round_rule rule)
{
    if (log->first != log || log->facts->log.format->archive ||
        (int64_t)log->size == runs_job_size(log))
        return false;
    if (log->rank < 0 &&
        (rule.least != RUNS_SIMULTANEOUS || (rule.crosses_folders && !log->is_named)))
        return false;
    return rule.least != RUNS_SIMULTANEOUS || runs_shared_start(log);
}

/* Logs in different folders with no time in common need more to tie them: that the user gave both,
 * or that both are nodes of a runtime's run of one size. */
static bool have_other_ties(const runs_file *a, const runs_file *b)
{
    if (runs_header(a)->movable)
        return a->is_named && b->is_named;
    return (!a->is_nested && !b->is_nested) ||
           (runs_job_size(a) && runs_shared_start(a) && runs_shared_start(b));
}

/* How much of two names is the same, at their starts and at their ends. */
static int64_t likeness(const char *a, const char *b)
{
    size_t a_length = strlen(a);
    size_t b_length = strlen(b);
    size_t shorter = CL_MIN(a_length, b_length);
    size_t same = 0;
    while (same < shorter && a[same] == b[same])
        same++;
    for (size_t back = 1; same < shorter && a[a_length - back] == b[b_length - back]; back++)
        same++;
    return (int64_t)same;
}

/* The group that starts nearest is the likeliest; or, where times do not tell, the one that is
 * named most alike. Of equals, it is the earliest. */
static runs_file *best_partner(const runs_search *search, runs_file *const *groups, size_t count,
                               const runs_file *log, round_rule rule)
{
    runs_file *best = NULL;
    int64_t best_score = INT64_MIN;
    bool goes_by_time = rule.least == RUNS_SIMULTANEOUS;
    for (size_t i = count; i > 0; i--) {
        runs_file *group = groups[i - 1];
        int64_t score = goes_by_time ? -llabs(runs_shared_start(group) - runs_shared_start(log))
                                     : likeness(runs_path(group), runs_path(log));
        if (score < best_score || !is_open(group, rule) || runs_shared_seat(search, group, log) ||
            !runs_may_be_kin(group, log))
            continue;
        cl_error reason;
        if (!goes_by_time && ((rule.crosses_folders && !have_other_ties(group, log)) ||
                              runs_judge(group, log, &reason) == RUNS_APART))
            continue;
        best = group;
        best_score = score;
    }
    return best;
}

static int compare_ranks(const void *left, const void *right)
{
    const runs_file *a = *(runs_file *const *)left;
    const runs_file *b = *(runs_file *const *)right;
    if (a->rank != b->rank)
        return CL_COMPARE(a->rank, b->rank);
    int by_start = CL_COMPARE(runs_shared_start(a), runs_shared_start(b));
    return by_start ? by_start : CL_COMPARE(a->order, b->order);
}

static int compare_folders(const void *left, const void *right)
{
    const runs_file *a = *(runs_file *const *)left;
    const runs_file *b = *(runs_file *const *)right;
    return a->folder != b->folder ? CL_COMPARE(a->folder, b->folder) : compare_ranks(left, right);
}

static int play_round(runs_search *search, file_list *logs, round_rule rule, cl_error *error)
{
    qsort(logs->items, logs->count, sizeof(runs_file *),
          rule.crosses_folders ? compare_ranks : compare_folders);
    file_list open = {0};
    size_t lower_count = 0; /* of the open groups, those of a lower rank than this log's */
    int status = 0;
    for (size_t i = 0; i < logs->count && !status; i++) {
        runs_file *log = logs->items[i];
        if (!is_open(log, rule))
            continue;
        if (!rule.crosses_folders && open.count && open.items[0]->folder != log->folder)
            open.count = lower_count = 0;
        while (lower_count < open.count && open.items[lower_count]->rank < log->rank)
            lower_count++;
        size_t candidate_count = log->rank < 0 ? open.count : lower_count;
        runs_file *partner = best_partner(search, open.items, candidate_count, log, rule);
        cl_error reason;
        runs_kinship kinship = partner ? runs_judge(partner, log, &reason) : RUNS_APART;
        log->has_time_gap = kinship == RUNS_POSSIBLE && rule.least == RUNS_POSSIBLE &&
                            is_open(log, (round_rule){false, RUNS_SIMULTANEOUS});
        if (kinship >= rule.least ? join(search, partner, log) : cl_vec_push(&open, log))
            status = cl_fail_memory(error);
        else
            status = cl_progress_check(search->options->progress, error);
    }
    cl_vec_free(&open);
    return status;
}

int runs_group(runs_search *search, cl_error *error)
{
    static const round_rule rounds[] = {
        {false, RUNS_SIMULTANEOUS},
        {false, RUNS_POSSIBLE},
        {true, RUNS_SIMULTANEOUS},
        {true, RUNS_POSSIBLE},
    };
    file_list logs = {0};
    int status = 0;
    for (size_t i = 0; i < search->files.count && !status; i++) {
        runs_file *file = &search->files.items[i];
        if (file->facts->sort == RUNS_LOG && !runs_header(file)->cut && cl_vec_push(&logs, file))
            status = cl_fail_memory(error);
    }
    if (!status)
        status = find_ranks(search, &logs, error);
    bool may_join = logs.count > 1 && search->options->grouping != CL_GROUP_APART;
    if (!status && may_join && join_copies(search, &logs))
        status = cl_fail_memory(error);
    for (size_t i = 0; i < CL_COUNT(rounds) && may_join && !status; i++)
        status = play_round(search, &logs, rounds[i], error);
    cl_vec_free(&logs);
    return status;
}
