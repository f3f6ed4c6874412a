#include "analysis/what_if/before_calls.h"

#include <ctype.h>
#include <string.h>

#include "analysis/ranks/places.h"
#include "analysis/sources/lines.h"

/* Returns the rest of a target after these words, or NULL if it does not begin with them. One that
 * was pasted from a report may have a line's break and an indent for any space. */
static const char *after_words(const char *at, const char *end, const char *words)
{
    for (; *words; words++) {
        bool is_space = *words == ' ';
        if (at == end || (is_space ? !isspace((unsigned char)*at) : *at != *words))
            return NULL;
        at++;
        while (is_space && words[1] != ' ' && at < end && isspace((unsigned char)*at))
            at++;
    }
    return at;
}

static uint64_t bit_of(cl_scale_number number)
{
    assert(number > 0 && number <= CL_MOST_SCALES);
    return UINT64_C(1) << (number - 1);
}

bool cl_take_place(cl_targets *targets, cl_scale_number number)
{
    const cl_scale *scale = &targets->scales[number - 1];
    if (!after_words(scale->target, scale->target + scale->target_size, CL_PLACE_PREFIX))
        return false;
    targets->place_scales |= bit_of(number);
    return true;
}

/* A target with no line fits the call on any. */
static bool fits(const cl_targets *targets, cl_scale_number number, cl_subject call)
{
    const cl_scale *scale = &targets->scales[number - 1];
    const char *end = scale->target + scale->target_size;
    const char *rest = after_words(scale->target, end, CL_PLACE_PREFIX);
    assert(rest);
    rest = after_words(rest, end, cl_names_text(&targets->names, call.name));
    if (!rest || rest == end)
        return rest != NULL;
    rest = after_words(rest, end, " at ");
    return rest && call.source &&
           cl_line_matches(cl_names_text(&targets->names, call.source), rest, (size_t)(end - rest));
}

cl_scale_number cl_scale_before(cl_targets *targets, cl_vertex_slot call)
{
    cl_graph *graph = targets->names.graph;
    if (!targets->place_scales || !call || cl_kind_is_wait(cl_vertex_at(graph, call)->kind))
        return 0;
    cl_subject subject = cl_subject_of(&targets->subjects, call);
    uint32_t known = subject.name ? cl_map_get(&targets->of_place, cl_subject_key(subject)) : 1;
    if (known)
        return (cl_scale_number)(known - 1);
    cl_scale_number found = 0;
    for (cl_scale_number number = 1; number <= targets->count; number++) {
        if (targets->place_scales & bit_of(number) && fits(targets, number, subject)) {
            targets->places_found |= bit_of(number);
            found = number;
        }
    }
    cl_graph_allocated(graph, cl_map_put(&targets->of_place, cl_subject_key(subject), found + 1U));
    return found;
}

cl_scale_number cl_scale_of_place(cl_targets *targets, cl_vertex_slot slot, int64_t stop)
{
    if (!targets->place_scales)
        return 0;
    return cl_scale_before(targets, cl_call_after(&targets->subjects, slot, stop));
}

void cl_targets_require_places(cl_targets *targets)
{
    cl_graph *graph = targets->names.graph;
    for (cl_scale_number number = 1; number <= targets->count && !graph->failed; number++) {
        const cl_scale *scale = &targets->scales[number - 1];
        if (targets->place_scales & ~targets->places_found & bit_of(number))
            graph->failed = cl_fail_as(&graph->error, CL_BAD_PARAMETER,
                                       "\"%.*s\": the run has no such call; `critline report` "
                                       "names those that follow costly code",
                                       (int)scale->target_size, scale->target);
    }
}
