#include "questions/core/lookup.h"

#include <inttypes.h>

#include "analysis/graph/names.h"
#include "analysis/sources/lines.h"
#include "analysis/sources/lookup.h"
#include "base/parse.h"
#include "base/terminal.h"

const cl_node *cl_lookup_node(const cl_profile *profile, int64_t number, cl_error *error)
{
    const cl_node *node = cl_profile_node(profile, number);
    if (!node)
        (void)cl_fail_as(error, CL_NOT_FOUND, "there is no node %" PRId64, number);
    return node;
}

int cl_lookup_lane(cl_reader *reader, int64_t track_id, int64_t row, cl_lane *lane, cl_error *error)
{
    int found = cl_lane_get(reader, track_id, row, lane, error);
    if (!found)
        return cl_fail_as(error, CL_NOT_FOUND, "there is no row %" PRId64 " of track %" PRId64, row,
                          track_id);
    return found < 0 ? -1 : 0;
}

int cl_lookup_interval(cl_reader *reader, int64_t id, cl_interval *interval, cl_error *error)
{
    int found = cl_interval_get(reader, id, interval, error);
    if (!found)
        return cl_fail_as(error, CL_NOT_FOUND, "there is no interval %" PRId64, id);
    return found < 0 ? -1 : 0;
}

typedef struct {
    const cl_ask *ask;
    const cl_scope *scope;
    cl_error *error;
    uint32_t name; /* within the node that is being read */
    bool is_known; /* the run has one, though perhaps outside the scope */
    int64_t count;
    int64_t last_stop;
    cl_interval *last;
} namesakes;

static void note_candidate(namesakes *found, const cl_interval *interval)
{
    int64_t stop = cl_shown_time(found->ask->profile, interval->id, interval->stop);
    int64_t start = cl_shown_time(found->ask->profile, interval->id, interval->start);
    found->is_known = true;
    if (!cl_scope_holds(found->scope, interval->id, start, stop))
        return;
    /* One that goes on past the window is taken only if none ends in it. */
    if (stop > found->scope->stop)
        stop = INT64_MIN;
    if (!found->count++ || stop > found->last_stop) {
        found->last_stop = stop;
        *found->last = *interval;
    }
}

static cl_visit note_namesake(void *context, const cl_interval *interval)
{
    namesakes *found = context;
    if (interval->name != found->name)
        return cl_progress_check(found->ask->progress, found->error);
    note_candidate(found, interval);
    return CL_CONTINUE;
}

/* Each node numbers its own names, so only the nodes that have this one are read. */
static int find_namesakes(const char *wanted, namesakes *found)
{
    cl_reader *reader = found->ask->reader;
    const char *name = NULL;
    int64_t id = 0;
    int more;
    cl_progress_stage(found->ask->progress, "Finding the interval");
    while ((more = cl_name_next(reader, &id, &name, found->error)) > 0) {
        if (strcmp(name, wanted) != 0)
            continue;
        found->name = cl_id_index(id);
        if (cl_intervals_visit(reader, cl_id(cl_id_node(id), 1), cl_id(cl_id_node(id), UINT32_MAX),
                               note_namesake, found, found->error))
            return -1;
    }
    return more;
}

/* Notes the application's work on one node that comes from a line. `met` gets every line's number.
 */
static int find_work_of_line(const cl_node *node, const char *wanted, cl_line_lookup *lines,
                             cl_map *met, namesakes *found)
{
    cl_reader *reader = found->ask->reader;
    for (uint32_t index = 1; index <= node->tracked_count; index++) {
        cl_interval interval;
        uint32_t line = 0;
        if (cl_progress_check(found->ask->progress, found->error) ||
            cl_interval_need(reader, cl_id(node->node, index), &interval, found->error))
            return -1;
        bool is_work = cl_kind_is_work(interval.kind) || interval.kind == CL_KIND_RANGE ||
                       interval.kind == CL_KIND_CONSTRUCT;
        if (is_work && cl_line_look_up(lines, reader, interval.id, &line, found->error))
            return -1;
        if (line && cl_map_put(met, line, 1))
            return cl_fail_memory(found->error);
        if (cl_line_matches(cl_line_text(lines, line), wanted, strlen(wanted)))
            note_candidate(found, &interval);
    }
    return 0;
}

static int refuse_scope(const char *text, cl_error *error)
{
    return cl_fail_as(error, CL_NOT_FOUND, "\"%s\" ran only outside that part of the run", text);
}

static int look_up_line(const cl_ask *ask, const cl_scope *scope, const char *wanted,
                        cl_interval *interval, cl_error *error)
{
    namesakes found = {ask, scope, .error = error, .last = interval};
    cl_line_lookup lines = {0};
    cl_map met = {0};
    int status = 0;
    cl_progress_stage(ask->progress, "Finding the interval");
    for (size_t i = 0; i < ask->profile->node_count && !status; i++)
        status = find_work_of_line(&ask->profile->nodes[i], wanted, &lines, &met, &found);
    if (!status && !found.count)
        status = found.is_known ? refuse_scope(wanted, error)
                                : cl_refuse_line(&lines.names.texts, &met, wanted, error);
    if (!status && found.count > 1 && ask->wants_remarks)
        cl_tell("%" PRId64 " intervals come from %s; taking %" PRId64 ", which ends last",
                found.count, wanted, interval->id);
    cl_map_free(&met);
    cl_line_lookup_free(&lines);
    return status;
}

int cl_lookup_interval_named(const cl_ask *ask, const cl_scope *scope, const char *text,
                             cl_interval *interval, cl_error *error)
{
    const char *end = text;
    int64_t id = 0;
    bool is_number = cl_scan_integer(&end, &id) && !*end && id > 0;
    int has_id = is_number ? cl_interval_get(ask->reader, id, interval, error) : 0;
    if (has_id)
        return has_id < 0 ? -1 : 0;

    /* A name of the run's own comes before the reading as a line. */
    static const char prefix[] = "source:";
    if (!is_number && cl_name_require(ask->reader, text, error)) {
        if (error->code != CL_BAD_PARAMETER || strncmp(text, prefix, strlen(prefix)) != 0)
            return -1;
        *error = (cl_error){0};
        return look_up_line(ask, scope, text + strlen(prefix), interval, error);
    }

    namesakes found = {ask, scope, .error = error, .last = interval};
    if (find_namesakes(text, &found))
        return -1;
    if (!found.count && found.is_known)
        return refuse_scope(text, error);
    if (!found.count)
        return cl_fail_as(error, CL_NOT_FOUND, "%s: no interval has the id or name \"%s\"",
                          ask->name, text);
    if (found.count > 1 && ask->wants_remarks)
        cl_tell("%" PRId64 " intervals are named \"%s\"; taking %" PRId64 ", which ends last",
                found.count, text, interval->id);
    return 0;
}

static int64_t within(int64_t time, int64_t distance)
{
    return CL_MAX(-distance, CL_MIN(time, distance));
}

int64_t cl_shown_time(const cl_profile *profile, int64_t id, int64_t stored)
{
    return within(stored, CL_MAX_TIME) + cl_profile_offset(profile, id);
}

int64_t cl_stored_time(const cl_profile *profile, int64_t id, int64_t shown)
{
    return within(within(shown, 2 * CL_MAX_TIME) - cl_profile_offset(profile, id), CL_MAX_TIME);
}

json_t *cl_lookup_document(const cl_ask *ask, const char *name, cl_error *error)
{
    cl_results results = {0};
    json_t *document = NULL;
    if (!cl_scope_check(&ask->scope, ask->profile, error) &&
        !cl_results_open(ask->profile, name, &ask->scope, 0, ask->progress, &results, error))
        document = cl_results_document(&results, name, error);
    cl_results_close(&results);
    return document;
}
