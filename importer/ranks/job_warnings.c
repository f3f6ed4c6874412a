/* Says where the ranks of a job were when it was cut short, and that a run has several jobs. */
#include <inttypes.h>

#include "base/terminal.h"
#include "base/text.h"
#include "importer/ranks/exchange.h"

enum {
    MOST_GROUPS = 4, /* of ranks that were in one place, and of jobs */
    MOST_RUNS = 6,   /* of consecutive nodes, in one list */
    MOST_LISTED = 16,
};

/* A killed process is known to have lived only until it was last looked for, so a difference
 * between two ends must be greater than both of these to mean anything. */
enum { LEAST_LEAD_NS = 100000000, LEAST_LEAD_PART = 20 };

typedef struct {
    cl_exchange *exchange;
    CL_VEC(int64_t) nodes; /* those that are spoken of, in rising order */
    cl_buffer text;
} wording;

/* Appends "0", "0 and 2" or "0-3, 6 and 8". */
static void say_nodes(wording *say)
{
    const int64_t *nodes = say->nodes.items;
    size_t count = say->nodes.count;
    for (size_t first = 0, runs = 0, end; first < count; first = end, runs++) {
        if (runs == MOST_RUNS) {
            cl_buffer_printf(&say->text, " and %zu more", count - first);
            return;
        }
        for (end = first + 1; end < count && nodes[end] == nodes[end - 1] + 1;)
            end++;
        end = end - first > 2 ? end : first + 1;
        cl_buffer_add_text(&say->text, !first ? "" : end == count ? " and " : ", ");
        cl_buffer_printf(&say->text, "%" PRId64, nodes[first]);
        if (end - first > 1)
            cl_buffer_printf(&say->text, "-%" PRId64, nodes[end - 1]);
    }
}

static const char *place_of(const cl_part *part)
{
    return part->sides.life.place ? cl_intern_get(&part->texts, part->sides.life.place) : "";
}

static bool ended_early(const ranks_job *job, const cl_life *life)
{
    return job->stop - life->stop >
           CL_MAX((job->stop - job->start) / LEAST_LEAD_PART, LEAST_LEAD_NS);
}

static bool ended_alike(const ranks_job *job, const cl_part *a, const cl_part *b)
{
    return a->sides.life.ending == b->sides.life.ending && !strcmp(place_of(a), place_of(b)) &&
           ended_early(job, &a->sides.life) == ended_early(job, &b->sides.life);
}

/* `length` is how long they had been where they were, at least. */
static void say_ending(wording *say, const ranks_job *job, const cl_part *part, int64_t length)
{
    const cl_life *life = &part->sides.life;
    const char *place = place_of(part);
    bool is_one = say->nodes.count == 1;
    cl_buffer *text = &say->text;
    cl_buffer_add_text(text, is_one ? "rank " : "ranks ");
    say_nodes(say);
    if (life->ending == CL_EXITED_EARLY)
        cl_buffer_printf(text, " exited%s%.120s without MPI_Finalize", *place ? " in " : "", place);
    else if (life->ending == CL_ABORTED)
        cl_buffer_printf(text, " called %.120s", place);
    else if (ended_early(job, life))
        cl_buffer_printf(text, " died %s before the end, in %.120s",
                         cl_duration_text(job->stop - life->stop).text,
                         *place ? place : "the program's own code");
    else if (life->ending == CL_ENDED_WAITING)
        cl_buffer_printf(text, " had been in %.120s for %s", place, cl_duration_text(length).text);
    else
        cl_buffer_printf(text, " %s in %.120s, and had not called MPI for %s",
                         is_one ? "was" : "were", *place ? place : "the program's own code",
                         cl_duration_text(length).text);
}

/* Says it of all the ranks that ended as the first of these did, and takes them off the list. */
static void say_group(wording *say, const ranks_job *job, cl_indexes *positions)
{
    const ranks_rank *ranks = say->exchange->ranks.items;
    const cl_part *first = ranks[positions->items[0]].part;
    int64_t length = INT64_MAX;
    size_t kept = 0;
    say->nodes.count = 0;
    for (size_t i = 0; i < positions->count; i++) {
        const cl_part *part = ranks[positions->items[i]].part;
        if (!ended_alike(job, first, part)) {
            positions->items[kept++] = positions->items[i];
            continue;
        }
        say->exchange->failed |= cl_vec_push(&say->nodes, part->node) != 0;
        length = CL_MIN(length, part->sides.life.stop - part->sides.life.since);
    }
    positions->count = kept;
    say_ending(say, job, first, length);
}

static void list_unfinished(cl_exchange *exchange, uint32_t job, bool were_waiting,
                            cl_indexes *positions)
{
    for (uint32_t position = 0; position < exchange->ranks.count; position++) {
        const ranks_rank *rank = &exchange->ranks.items[position];
        cl_ending ending = rank->part->sides.life.ending;
        if (rank->job == job && ending > CL_ENDED_WELL &&
            (ending == CL_ENDED_WAITING) == were_waiting)
            exchange->failed |= cl_vec_push(positions, position) != 0;
    }
}

static void give_warning(wording *say, const char *code)
{
    const char *text = cl_buffer_text(&say->text);
    say->exchange->failed |= !text;
    if (text)
        cl_warnings_add(say->exchange->warnings, code, 1, text);
    say->text.size = 0;
}

/* The ranks that waited come first, and then those that they may have waited for. */
static void warn_of_ending(wording *say, uint32_t number)
{
    const char *separator = "the job did not finish: ";
    for (int pass = 0; pass < 2; pass++) {
        cl_indexes positions = {0};
        list_unfinished(say->exchange, number, pass == 0, &positions);
        for (int groups = 0; positions.count && groups < MOST_GROUPS; groups++) {
            cl_buffer_add_text(&say->text, separator);
            say_group(say, &say->exchange->jobs.items[number], &positions);
            separator = "; ";
        }
        if (positions.count)
            cl_buffer_printf(&say->text, "; %zu more %s", positions.count,
                             pass == 0 ? "in other calls" : "elsewhere");
        cl_vec_free(&positions);
    }
    give_warning(say, "unfinished_job");
}

static void list_nodes(wording *say, uint32_t job)
{
    say->nodes.count = 0;
    for (size_t position = 0; position < say->exchange->ranks.count; position++) {
        const ranks_rank *rank = &say->exchange->ranks.items[position];
        if (rank->job == job)
            say->exchange->failed |= cl_vec_push(&say->nodes, rank->part->node) != 0;
    }
}

static void warn_of_several(wording *say, const cl_indexes *jobs)
{
    cl_buffer_printf(&say->text, "these are %zu separate MPI jobs (", jobs->count);
    for (size_t i = 0; i < CL_MIN(jobs->count, (size_t)MOST_GROUPS); i++) {
        list_nodes(say, jobs->items[i]);
        cl_buffer_printf(&say->text, "%snode%s ", i ? "; " : "",
                         cl_plural((int64_t)say->nodes.count));
        say_nodes(say);
    }
    cl_buffer_printf(&say->text,
                     "%s). A loop is that of one job, and figures for the whole run mix them. To "
                     "ask of one, give --nodes",
                     jobs->count > MOST_GROUPS ? "; and so on" : "");
    list_nodes(say, jobs->items[0]);
    for (size_t i = 0; i < say->nodes.count && say->nodes.count <= MOST_LISTED; i++)
        cl_buffer_printf(&say->text, "%s%" PRId64, i ? "," : " ", say->nodes.items[i]);
    give_warning(say, "several_jobs");
}

void ranks_warn_of_jobs(cl_exchange *exchange)
{
    wording say = {.exchange = exchange};
    cl_indexes jobs = {0};
    int cut_count = 0;
    for (uint32_t number = 1; number < exchange->jobs.count; number++) {
        const ranks_job *job = &exchange->jobs.items[number];
        exchange->failed |= job->count && cl_vec_push(&jobs, number);
        if (job->is_cut_short && cut_count++ < MOST_GROUPS)
            warn_of_ending(&say, number);
    }
    if (jobs.count > 1)
        warn_of_several(&say, &jobs);
    cl_vec_free(&jobs);
    cl_vec_free(&say.nodes);
    cl_buffer_free(&say.text);
}
