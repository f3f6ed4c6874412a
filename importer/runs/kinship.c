/* Whether two logs can be of ranks of one job, by what they state and by when they were written. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "importer/runs/search.h"

#define SECOND INT64_C(1000000000)
#define HOUR (3600 * SECOND)

/* A clock that reads less than an hour began with its process, and compares with no other. One that
 * reads less than 30 years began with its host. */
#define LEAST_SHARED_TIME HOUR
#define LEAST_WALL_TIME (HOUR * 24 * 365 * 30)

/* How far apart the traces of a job's ranks may lie. Only between hosts can the clocks be off. */
#define SAME_HOST_GAP RUNS_START_SPREAD
#define UNKNOWN_HOST_GAP (60 * SECOND)
#define OTHER_HOST_GAP (600 * SECOND)

/* Up to these they are unlikely to be of one job, but ranks may be profiled in turn, and a host may
 * be set to another time zone. */
#define WIDEST_SAME_HOST_GAP (600 * SECOND)
#define WIDEST_GAP (24 * HOUR)

/* No large file is unpacked to learn whether it lasts longer than this. */
#define LONGEST_LIKELY_TRACE (24 * HOUR)

int64_t runs_shared_start(const runs_file *file)
{
    const cl_log_header *header = runs_header(file);
    int64_t start = header->movable ? header->start : header->zero_time;
    return start >= LEAST_SHARED_TIME ? start : 0;
}

int64_t runs_job_size(const runs_file *file)
{
    const cl_log_header *header = runs_header(file);
    return header->movable ? header->job_size : header->node_count;
}

static bool is_on_wall_clock(const runs_file *file)
{
    return runs_shared_start(file) >= LEAST_WALL_TIME;
}

bool runs_are_of_one_host(const runs_file *a, const runs_file *b)
{
    return runs_header(a)->host && runs_header(a)->host == runs_header(b)->host;
}

static bool are_of_two_hosts(const runs_file *a, const runs_file *b)
{
    return runs_header(a)->host && runs_header(b)->host && !runs_are_of_one_host(a, b);
}

/* What parts two movable logs of one format whatever their times, or NULL. */
static const char *objection(const runs_file *a, const runs_file *b)
{
    int64_t size = runs_job_size(a);
    int64_t other_size = runs_job_size(b);
    if (size == 1 || other_size == 1)
        return "one is of a job with a single rank";
    if (size && other_size && size != other_size)
        return "their jobs had different numbers of ranks";
    if ((a->rank < 0) != (b->rank < 0))
        return "only one of them has a rank";
    if (a->rank >= 0)
        return a->rank == b->rank ? "both are of one rank" : NULL;
    if (!runs_shared_start(a) || !runs_shared_start(b))
        return "neither has a rank, and they share no clock";
    return NULL;
}

bool runs_may_be_kin(const runs_file *a, const runs_file *b)
{
    const cl_log *log = &a->facts->log;
    const cl_log *other = &b->facts->log;
    if (strcmp(log->format->name, other->format->name) || log->format->archive)
        return false;
    cl_error reason;
    return log->header.movable ? !objection(a, b)
                               : a->rank != b->rank && !cl_logs_clash(log, other, &reason);
}

static int64_t stop_of(const runs_file *file)
{
    return CL_MAX(runs_header(file)->start, runs_header(file)->stop);
}

/* How long both were being written, as far as is known. If it is negative, that is the gap. */
static int64_t overlap_of(const runs_file *a, const runs_file *b)
{
    return CL_MIN(stop_of(a), stop_of(b)) - CL_MAX(runs_header(a)->start, runs_header(b)->start);
}

static int64_t start_distance(const runs_file *a, const runs_file *b)
{
    return llabs(runs_shared_start(a) - runs_shared_start(b));
}

static bool lacks_stop(const runs_file *file)
{
    return runs_header(file)->is_partial || !runs_header(file)->stop;
}

/* Ends are read only as far as it takes to tell. Ranks that start together need none. */
static bool are_simultaneous(const runs_file *a, const runs_file *b)
{
    for (int round = 0; round < 2 && overlap_of(a, b) <= 0; round++) {
        bool only_if_quick = round == 0;
        if (start_distance(a, b) > LONGEST_LIKELY_TRACE && !only_if_quick)
            break;
        runs_probe_end(a->facts, only_if_quick);
        runs_probe_end(b->facts, only_if_quick);
        bool may_guess = a->rank >= 0 || !only_if_quick;
        if (may_guess && (lacks_stop(a) || lacks_stop(b)) && start_distance(a, b) <= SAME_HOST_GAP)
            return true;
    }
    return overlap_of(a, b) >= 0;
}

static runs_kinship part_by_time(const runs_file *a, const runs_file *b, cl_error *reason)
{
    cl_error_set(reason, "they start %s apart, and have no time in common",
                 cl_long_duration_text(start_distance(a, b)).text);
    return RUNS_APART;
}

bool runs_times_compare(const runs_file *a, const runs_file *b)
{
    if (!runs_shared_start(a) || !runs_shared_start(b))
        return false;
    return is_on_wall_clock(a) ? is_on_wall_clock(b)
                               : !is_on_wall_clock(b) && runs_are_of_one_host(a, b);
}

bool runs_are_on_different_clocks(const runs_file *a, const runs_file *b)
{
    return is_on_wall_clock(a) != is_on_wall_clock(b) && runs_header(a)->stop &&
           runs_header(b)->stop;
}

int64_t runs_time_gap(const runs_file *a, const runs_file *b)
{
    return are_simultaneous(a, b) ? 0 : -overlap_of(a, b);
}

bool runs_are_rivals(const runs_file *a, const runs_file *b)
{
    const cl_log_header *one = runs_header(a);
    const cl_log_header *other = runs_header(b);
    bool is_one_process = one->host == other->host && one->process == other->process;
    if (is_one_process || a->facts->log.format != b->facts->log.format ||
        one->job_size != other->job_size || !runs_times_compare(a, b))
        return false;
    runs_probe_end(a->facts, true);
    runs_probe_end(b->facts, true);
    return overlap_of(a, b) > 0;
}

static runs_kinship judge_ranks(const runs_file *a, const runs_file *b, cl_error *reason)
{
    if (runs_are_on_different_clocks(a, b)) {
        cl_error_set(reason, "their times are on different clocks");
        return runs_names_pair(a, b) ? RUNS_UNLIKELY : RUNS_APART;
    }
    if (!runs_shared_start(a) || !runs_shared_start(b) ||
        is_on_wall_clock(a) != is_on_wall_clock(b))
        return RUNS_POSSIBLE;
    int64_t gap = runs_time_gap(a, b);
    if (!gap)
        return RUNS_SIMULTANEOUS;
    bool is_one_host = runs_are_of_one_host(a, b);
    int64_t likely = are_of_two_hosts(a, b) ? OTHER_HOST_GAP : UNKNOWN_HOST_GAP;
    if (!runs_times_compare(a, b) || gap <= (is_one_host ? SAME_HOST_GAP : likely))
        return RUNS_POSSIBLE;
    part_by_time(a, b, reason);
    return gap <= (is_one_host ? WIDEST_SAME_HOST_GAP : WIDEST_GAP) ? RUNS_UNLIKELY : RUNS_APART;
}

runs_kinship runs_judge(const runs_file *a, const runs_file *b, cl_error *reason)
{
    const cl_log *log = &a->facts->log;
    const cl_log *other = &b->facts->log;
    bool is_one_format = strcmp(log->format->name, other->format->name) == 0;
    if (is_one_format && log->format->archive) {
        cl_error_set(reason, "each is a whole archive");
        return RUNS_APART;
    }
    if (!is_one_format || !log->header.movable) {
        if (cl_logs_clash(log, other, reason))
            return RUNS_APART;
        bool start_together = runs_shared_start(a) && start_distance(a, b) <= SAME_HOST_GAP;
        return start_together ? RUNS_SIMULTANEOUS : RUNS_POSSIBLE;
    }
    if (objection(a, b)) {
        cl_error_set(reason, "%s", objection(a, b));
        return RUNS_APART;
    }
    if (a->rank >= 0)
        return judge_ranks(a, b, reason);
    return are_simultaneous(a, b) ? RUNS_SIMULTANEOUS : part_by_time(a, b, reason);
}
