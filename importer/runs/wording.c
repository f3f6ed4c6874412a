/* Says why logs were taken for one run, or for two. */
#include <inttypes.h>

#include "importer/runs/search.h"

void runs_say_why_grouped(const runs_file *first, cl_buffer *out)
{
    assert(first);
    bool has_named_rank = false;
    for (const runs_file *log = first; log; log = log->next)
        has_named_rank |= log->is_named_rank;
    if (first->size == 1) {
        cl_buffer_add_text(out, first->facts->log.format->archive ? "it is one archive"
                                                                  : "it is one log");
        return;
    }
    cl_buffer_printf(out, "its %zu logs ", first->size);
    if (!runs_header(first)->movable)
        cl_buffer_add_text(out, "are of different nodes, and agree on all that they state");
    else if (first->rank < 0)
        cl_buffer_add_text(out, "have no ranks, but different processes wrote them at one time");
    else if (has_named_rank)
        cl_buffer_add_text(out, "are named as different ranks");
    else if (runs_job_size(first))
        cl_buffer_printf(out, "state different ranks of a job of %" PRId64, runs_job_size(first));
    else
        cl_buffer_add_text(out, "state different ranks");
    const runs_file *doubted = runs_doubted_log(first);
    if (doubted) {
        cl_error reason;
        runs_say_doubt(doubted, &reason);
        cl_buffer_printf(out, ", though %s", reason.message);
    }
}

void runs_say_why_parted(const runs_search *search, const runs_file *a, const runs_file *b,
                         cl_error *reason)
{
    const cl_log *log = &a->facts->log;
    const cl_log *other = &b->facts->log;
    bool is_comparable =
        strcmp(log->format->name, other->format->name) == 0 && !log->format->archive;
    const runs_file *repeat = is_comparable ? runs_shared_seat(search, a, b) : NULL;
    if (search->options->grouping == CL_GROUP_APART)
        cl_error_set(reason, "each log was to be a run of its own");
    else if (repeat && repeat->rank >= 0)
        cl_error_set(reason, "both are of %s %" PRId64, log->header.movable ? "rank" : "node",
                     repeat->rank);
    else if (runs_judge(a, b, reason) < RUNS_POSSIBLE)
        return;
    else if (repeat)
        cl_error_set(reason, "neither has a rank, and both are of one process");
    else if (a->folder != b->folder)
        cl_error_set(reason, "they lie in different folders, and too little in them ties them");
    else
        cl_error_set(reason, "each fits better with other logs");
}
