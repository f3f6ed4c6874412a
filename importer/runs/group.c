/* Sorts logs into jobs. Each starts as a group of its own, and groups join in rounds, from the
 * surest evidence to the weakest. Names and the order of captures come before times, since the
 * clocks of two hosts may be off by just the time between two captures. */
#include <stdlib.h>
#include <xxhash.h>

#include "importer/runs/file_names.h"
#include "importer/runs/search.h"

/* What two logs must have in common, besides their kinship. */
typedef enum {
    NO_TIE,
    SAME_NAME,      /* but for the rank */
    SAME_CAPTURE,   /* by its place among those of its rank */
    NO_ALTERNATIVE, /* they were given together, and no other log has the rank of either */
} tie;

typedef struct {
    bool crosses_folders;
    tie tie;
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
    if (header->movable && log->rank >= 0)
        log->name_pattern = cl_name_pattern(cl_file_name(runs_path(log)), log->rank);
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

static bool is_ranked_trace(const runs_file *log)
{
    return runs_header(log)->movable && log->rank >= 0;
}

/* Whether a group may yet gain logs in this round. */
static bool is_open(const runs_file *log, round_rule rule)
{
    if (log->first != log || log->facts->log.format->archive ||
        (int64_t)log->size == runs_job_size(log))
        return false;
    if (rule.tie != NO_TIE && !is_ranked_trace(log))
        return false;
    if (log->rank < 0 &&
        (rule.least != RUNS_SIMULTANEOUS || (rule.crosses_folders && !log->is_named)))
        return false;
    return rule.least != RUNS_SIMULTANEOUS || runs_shared_start(log);
}

/* Logs in different folders with no time in common need more to tie them: that the user gave both,
 * that both are nodes of a runtime's run of one size, or that each host has a folder. */
static bool have_other_ties(const runs_search *search, const runs_file *a, const runs_file *b)
{
    bool have_clocks = runs_shared_start(a) && runs_shared_start(b);
    if (!runs_header(a)->movable)
        return (!a->is_nested && !b->is_nested) || (runs_job_size(a) && have_clocks);
    return (a->is_named && b->is_named) ||
           (have_clocks && !runs_are_of_one_host(a, b) && runs_folders_pair(search, a, b) &&
            !runs_names_conflict(a, b));
}

static bool have_tie(const runs_file *a, const runs_file *b, tie wanted)
{
    switch (wanted) {
    case SAME_NAME:
        return runs_names_pair(a, b);
    case SAME_CAPTURE:
        return runs_captures_pair(a, b) && !runs_are_of_one_host(a, b);
    case NO_ALTERNATIVE:
        return (a->folder == b->folder || (!a->is_nested && !b->is_nested)) &&
               (runs_names_pair(a, b) || (a->capture.count == 1 && b->capture.count == 1));
    default:
        return true;
    }
}

/* Judging may read the ends of both files, so it comes last. A round of simultaneous logs leaves it
 * until the nearest is known. */
static bool fits(const runs_search *search, const runs_file *group, const runs_file *log,
                 round_rule rule)
{
    if (!is_open(group, rule) || runs_shared_seat(search, group, log) ||
        !runs_may_be_kin(group, log))
        return false;
    if (rule.crosses_folders && rule.tie == SAME_NAME && !runs_folders_pair(search, group, log))
        return false;
    if (rule.least == RUNS_SIMULTANEOUS)
        return true;
    if (rule.crosses_folders && rule.tie != NO_ALTERNATIVE && !have_other_ties(search, group, log))
        return false;

    /* One host has one clock, so there a name does not outweigh a gap while others may fit. */
    bool trusts_clock = rule.tie == SAME_NAME && runs_are_of_one_host(group, log);
    cl_error reason;
    return runs_judge(group, log, &reason) >= (trusts_clock ? RUNS_POSSIBLE : rule.least);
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
    bool goes_by_time =
        rule.least == RUNS_SIMULTANEOUS || (rule.tie != NO_TIE && runs_shared_start(log));
    for (size_t i = count; i > 0; i--) {
        runs_file *group = groups[i - 1];
        if (!have_tie(group, log, rule.tie))
            continue;
        int64_t score = goes_by_time ? -llabs(runs_shared_start(group) - runs_shared_start(log))
                                     : likeness(runs_path(group), runs_path(log));
        if (score < best_score || !fits(search, group, log, rule))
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
        if (kinship >= rule.least ? join(search, partner, log) : cl_vec_push(&open, log))
            status = cl_fail_memory(error);
        else
            status = cl_progress_check(search->options->progress, error);
    }
    cl_vec_free(&open);
    return status;
}

static void for_each_rank(const file_list *traces, void (*visit)(runs_file *const *, size_t))
{
    for (size_t at = 0, count; at < traces->count; at += count) {
        count = runs_count_captures(traces->items + at, traces->count - at);
        visit(traces->items + at, count);
    }
}

static int list_ranked_traces(const file_list *logs, file_list *traces)
{
    for (size_t i = 0; i < logs->count; i++) {
        runs_file *log = logs->items[i];
        if (is_ranked_trace(log) && !log->is_copy && cl_vec_push(traces, log))
            return -1;
    }
    if (traces->count)
        qsort(traces->items, traces->count, sizeof(runs_file *), compare_folders);
    return 0;
}

static int join_jobs(runs_search *search, file_list *logs, cl_error *error)
{
    static const round_rule rounds[] = {
        {false, SAME_NAME, RUNS_UNLIKELY},     {false, SAME_CAPTURE, RUNS_POSSIBLE},
        {false, NO_TIE, RUNS_SIMULTANEOUS},    {false, NO_TIE, RUNS_POSSIBLE},
        {true, SAME_NAME, RUNS_SIMULTANEOUS},  {true, SAME_NAME, RUNS_POSSIBLE},
        {true, NO_TIE, RUNS_SIMULTANEOUS},     {true, NO_TIE, RUNS_POSSIBLE},
        {true, NO_ALTERNATIVE, RUNS_UNLIKELY},
    };
    file_list traces = {0};
    bool failed = join_copies(search, logs) || list_ranked_traces(logs, &traces);
    int status = failed ? cl_fail_memory(error) : 0;
    for_each_rank(&traces, runs_number_captures);
    for (size_t i = 0; i < CL_COUNT(rounds) && !status; i++)
        status = play_round(search, logs, rounds[i], error);
    for (size_t i = 0; i < traces.count && !status; i++) {
        if (traces.items[i]->first == traces.items[i])
            runs_find_doubts(traces.items[i]);
    }
    if (!status)
        for_each_rank(&traces, runs_find_rivals);
    cl_vec_free(&traces);
    return status;
}

int runs_group(runs_search *search, cl_error *error)
{
    file_list logs = {0};
    int status = 0;
    for (size_t i = 0; i < search->files.count && !status; i++) {
        runs_file *file = &search->files.items[i];
        if (file->facts->sort == RUNS_LOG && !runs_header(file)->cut && cl_vec_push(&logs, file))
            status = cl_fail_memory(error);
    }
    if (!status)
        status = find_ranks(search, &logs, error);
    if (!status && logs.count > 1 && search->options->grouping != CL_GROUP_APART)
        status = join_jobs(search, &logs, error);
    cl_vec_free(&logs);
    return status;
}
