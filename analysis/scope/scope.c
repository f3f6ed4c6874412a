#include "analysis/scope/scope.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

#include "base/sort.h"
#include "base/text.h"
#include "schema/tracks.h"

bool cl_scope_holds_node(const cl_scope *scope, int64_t node)
{
    return !scope->node_count ||
           bsearch(&node, scope->nodes, scope->node_count, sizeof node, cl_compare_integers);
}

bool cl_scope_has_all_time(const cl_scope *scope, const cl_profile *profile)
{
    return scope->start <= profile->start && scope->stop >= profile->stop;
}

bool cl_scope_has_all_nodes(const cl_scope *scope, const cl_profile *profile)
{
    return !scope->node_count || scope->node_count == profile->node_count;
}

bool cl_scope_is_whole(const cl_scope *scope, const cl_profile *profile)
{
    return cl_scope_has_all_time(scope, profile) && cl_scope_has_all_nodes(scope, profile) &&
           !scope->track_count;
}

cl_scope cl_scope_clamp(const cl_scope *scope, int64_t start, int64_t stop)
{
    assert(start <= stop);
    cl_scope clamped = *scope;
    clamped.start = CL_MIN(CL_MAX(scope->start, start), stop);
    clamped.stop = CL_MAX(CL_MIN(scope->stop, stop), clamped.start);
    return clamped;
}

int cl_scope_check(const cl_scope *scope, const cl_profile *profile, cl_error *error)
{
    if (cl_scope_has_all_time(scope, profile))
        return 0;
    if (scope->start >= scope->stop)
        return cl_fail_as(error, CL_BAD_PARAMETER, "the window is empty: it stops where it starts");
    if (scope->start >= profile->stop || scope->stop <= profile->start)
        return cl_fail_as(
            error, CL_BAD_PARAMETER, "the window is outside the run, which lasts from %s to %s",
            cl_duration_text(profile->start).text, cl_duration_text(profile->stop).text);
    return 0;
}

json_t *cl_scope_nodes_json(const cl_scope *scope)
{
    json_t *nodes = scope->node_count ? json_array() : json_null();
    for (size_t i = 0; i < scope->node_count; i++)
        nodes = cl_json_append(nodes, json_integer(scope->nodes[i]));
    return nodes;
}

json_t *cl_scope_json(const cl_scope *scope, const cl_profile *profile)
{
    if (cl_scope_is_whole(scope, profile))
        return json_null();
    json_t *nodes =
        cl_scope_has_all_nodes(scope, profile) ? json_null() : cl_scope_nodes_json(scope);
    cl_scope window = cl_scope_clamp(scope, profile->start, profile->stop);
    return json_pack("{sIsIso}", "start_ns", (json_int_t)window.start, "stop_ns",
                     (json_int_t)window.stop, "nodes", nodes);
}

json_t *cl_scope_label(const cl_scope *scope, const cl_profile *profile, json_t *answer)
{
    const cl_json_member members[] = {{"within", cl_scope_json(scope, profile)}, {0}};
    return cl_json_extend(answer, members);
}

static int require_track(cl_reader *reader, int64_t id, cl_error *error)
{
    cl_track_row track;
    int found = cl_track_get(reader, id, &track, error);
    if (!found)
        return cl_fail_as(error, CL_BAD_PARAMETER, "there is no track %" PRId64, id);
    return found < 0 ? -1 : 0;
}

int cl_scope_parse_tracks(cl_reader *reader, const char *text, int64_t tracks[CL_MAX_SCOPE_TRACKS],
                          cl_scope *scope, cl_error *error)
{
    scope->tracks = tracks;
    scope->track_count = 0;
    for (const char *at = text;;) {
        char *end = NULL;
        int64_t id = strtoll(at, &end, 10);
        if (*at < '0' || *at > '9' || (*end && *end != ','))
            return cl_fail_as(error, CL_BAD_PARAMETER,
                              "tracks must be ids with commas between them, not '%.64s'", text);
        if (scope->track_count == CL_MAX_SCOPE_TRACKS)
            return cl_fail_as(error, CL_BAD_PARAMETER,
                              "more than %d tracks: name their groups or nodes instead",
                              CL_MAX_SCOPE_TRACKS);
        if (require_track(reader, id, error))
            return -1;
        tracks[scope->track_count++] = id;
        if (!*end)
            return 0;
        at = end + 1;
    }
}
