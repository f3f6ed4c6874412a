#include "analysis/what_if/targets.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/memory/traffic.h"
#include "analysis/sources/lines.h"
#include "analysis/what_if/before_calls.h"
#include "schema/metadata.h"

#define MAX_FACTOR 1e6
#define NETWORK "network"

/* A part of a target. It does not end with a NUL. */
typedef struct {
    const char *start;
    size_t size;
} label;

static label trimmed(label text)
{
    while (text.size && isspace((unsigned char)text.start[0]))
        text = (label){text.start + 1, text.size - 1};
    while (text.size && isspace((unsigned char)text.start[text.size - 1]))
        text.size--;
    return text;
}

static bool is_word(label text, const char *word)
{
    return strlen(word) == text.size && memcmp(word, text.start, text.size) == 0;
}

/* Takes "PREFIX:" off a label that has it. Two colons belong to a C++ name. */
static bool take_prefix(label *text, const char *prefix)
{
    size_t size = strlen(prefix);
    if (text->size <= size || memcmp(text->start, prefix, size) != 0 || text->start[size] != ':')
        return false;
    if (text->size > size + 1 && text->start[size + 1] == ':')
        return false;
    *text = trimmed((label){text->start + size + 1, text->size - size - 1});
    return true;
}

/* Splits "NAME (KIND)". */
static bool split_kind(label text, label *name, label *kind)
{
    const char *open = memrchr(text.start, '(', text.size);
    if (!open || text.start[text.size - 1] != ')')
        return false;
    size_t before = (size_t)(open - text.start);
    *name = trimmed((label){text.start, before});
    *kind = trimmed((label){open + 1, text.size - before - 2});
    return name->size > 0;
}

static bool can_scale(cl_kind kind)
{
    return cl_kind_is_work(kind) || cl_kind_is_runtime(kind) || kind == CL_KIND_RANGE ||
           kind == CL_KIND_CONSTRUCT || kind == CL_KIND_ASYNC || kind == CL_KIND_RUNTIME;
}

/* CL_KIND_COUNT unless the label is a kind that can be scaled. */
static cl_kind kind_named(label text)
{
    cl_kind kind = 0;
    while (kind < CL_KIND_COUNT && !(can_scale(kind) && is_word(text, cl_kind_name(kind))))
        kind++;
    return kind;
}

/* CL_GAP_COUNT unless the label is a reason. */
static cl_gap_reason reason_named(label text)
{
    cl_gap_reason reason = CL_NO_GAP + 1;
    while (reason < CL_GAP_COUNT && !is_word(text, cl_gap_reason_name(reason)))
        reason++;
    return reason;
}

/* CL_ACTIVITY_COUNT unless the label is an activity. */
static cl_activity activity_named(label text)
{
    cl_activity activity = 0;
    while (activity < CL_ACTIVITY_COUNT && !is_word(text, cl_activity_name(activity)))
        activity++;
    return activity;
}

static int refuse_gaps(label target, cl_error *error)
{
    cl_buffer known = {0};
    for (cl_gap_reason reason = CL_NO_GAP + 1; reason < CL_GAP_COUNT; reason++) {
        if (reason != CL_GAP_UNKNOWN)
            cl_buffer_printf(&known, "%sgap:%s", known.size ? ", " : "",
                             cl_gap_reason_name(reason));
    }
    const char *list = cl_buffer_text(&known);
    int status = cl_fail_as(error, CL_BAD_PARAMETER,
                            "\"%.*s\": gaps are scaled by their reason, as one of %s",
                            (int)target.size, target.start, list ? list : "");
    cl_buffer_free(&known);
    return status;
}

static int refuse_kind(label target, cl_error *error)
{
    cl_buffer known = {0};
    for (cl_kind kind = 0; kind < CL_KIND_COUNT; kind++) {
        if (can_scale(kind))
            cl_buffer_printf(&known, "%s, ", cl_kind_name(kind));
    }
    const char *list = cl_buffer_text(&known);
    int status =
        cl_fail_as(error, CL_BAD_PARAMETER, "\"%.*s\": the kinds that can be scaled are %s" NETWORK,
                   (int)target.size, target.start, list ? list : "");
    cl_buffer_free(&known);
    return status;
}

static int refuse_unexplained(label target, cl_error *error)
{
    return cl_fail_as(error, CL_BAD_PARAMETER,
                      "\"%.*s\": the logs do not say what that time went to, so there is nothing "
                      "to scale; scale the work that you suspect, and the range allows for it",
                      (int)target.size, target.start);
}

/* Kinds are the same in every run, so a wrong one is refused before any run is read. */
static int check_kind(label target, cl_error *error)
{
    label kind = target;
    if (!take_prefix(&kind, "kind") || is_word(kind, NETWORK) || kind_named(kind) != CL_KIND_COUNT)
        return 0;
    return is_word(kind, cl_kind_name(CL_KIND_GAP)) ? refuse_gaps(target, error)
                                                    : refuse_kind(target, error);
}

int cl_scale_parse(const char *text, cl_scale *scale, cl_error *error)
{
    const char *equals = strrchr(text, '=');
    if (!equals || equals == text)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "\"%s\": expected NAME=FACTOR or kind:KIND=FACTOR", text);
    char *end;
    *scale = (cl_scale){text, (size_t)(equals - text), strtod(equals + 1, &end)};
    bool is_number = end > equals + 1 && !trimmed((label){end, strlen(end)}).size;
    if (!is_number || !(scale->factor >= 0 && scale->factor <= MAX_FACTOR))
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "\"%s\": the factor must be a number from 0 to %.0f", text, MAX_FACTOR);
    return check_kind(trimmed((label){scale->target, scale->target_size}), error);
}

/* The part of a label before its closing ellipsis, which may be typed as three dots. It is empty if
 * there is none. */
static label before_ellipsis(label text)
{
    static const char *const endings[] = {CL_ELLIPSIS, "..."};
    for (size_t i = 0; i < CL_COUNT(endings); i++) {
        size_t size = strlen(endings[i]);
        if (text.size > size && is_word((label){text.start + text.size - size, size}, endings[i]))
            return (label){text.start, text.size - size};
    }
    return (label){text.start, 0};
}

/* A label that was pasted from a report may have a line's break where the name has a space. */
static bool begins_with(const char *name, label start)
{
    for (size_t i = 0; i < start.size; i++) {
        bool is_break = start.start[i] == '\n';
        if (*name++ != (is_break ? ' ' : start.start[i]))
            return false;
        while (is_break && i + 1 < start.size && start.start[i + 1] == ' ')
            i++;
    }
    return true;
}

/* Each of the next six returns whether the label is of its sort. If so, the scale is taken or the
 * graph has failed. */

/* Reports cut long names short. Such a label stands for all the names that begin with it. */
static bool take_cut_name(cl_targets *targets, label text, cl_kind kind, cl_scale_number number)
{
    cl_graph *graph = targets->names.graph;
    label start = before_ellipsis(text);
    bool is_taken = false;
    int64_t id = 0;
    const char *name;
    int found = 0;
    while (start.size && !graph->failed &&
           (found = cl_name_next(graph->reader, &id, &name, &graph->error)) > 0) {
        if (!begins_with(name, start))
            continue;
        uint64_t key = (uint64_t)cl_id(kind, cl_names_of_text(&targets->names, name));
        cl_graph_allocated(graph, cl_map_put(&targets->of_name, key, number));
        is_taken = true;
    }
    graph->failed |= found < 0;
    return is_taken || graph->failed;
}

/* A name that the run lacks leaves the reason in `lack`. */
static bool take_name(cl_targets *targets, label text, cl_kind kind, cl_scale_number number,
                      cl_error *lack)
{
    cl_graph *graph = targets->names.graph;
    uint32_t name = cl_intern_add(&targets->names.texts, text.start, text.size);
    if (!cl_graph_allocated(graph, !name))
        return true;
    if (!cl_name_require(graph->reader, cl_names_text(&targets->names, name), lack)) {
        cl_graph_allocated(graph,
                           cl_map_put(&targets->of_name, (uint64_t)cl_id(kind, name), number));
        return true;
    }
    if (lack->code == CL_BAD_PARAMETER)
        return take_cut_name(targets, text, kind, number);
    graph->error = *lack;
    graph->failed = true;
    return true;
}

static bool take_kind(cl_targets *targets, label text, cl_scale_number number)
{
    if (is_word(text, NETWORK)) {
        targets->of_network = targets->of_gap[CL_GAP_NETWORK] = number;
        return true;
    }
    cl_kind named = kind_named(text);
    for (cl_kind kind = 0; kind < CL_KIND_COUNT; kind++) {
        if (kind == named || (named == CL_KIND_RUNTIME && cl_kind_is_runtime(kind)))
            targets->of_kind[kind] = number;
    }
    return named != CL_KIND_COUNT;
}

static bool take_gap(cl_targets *targets, label text, cl_scale_number number)
{
    cl_graph *graph = targets->names.graph;
    cl_gap_reason reason = reason_named(text);
    if (reason == CL_GAP_UNKNOWN)
        graph->failed = refuse_unexplained(text, &graph->error);
    else if (reason != CL_GAP_COUNT)
        targets->of_gap[reason] = number;
    return reason != CL_GAP_COUNT;
}

static bool take_activity(cl_targets *targets, label text, cl_scale_number number)
{
    cl_graph *graph = targets->names.graph;
    cl_activity activity = activity_named(text);
    if (activity == CL_ACTIVITY_UNKNOWN) {
        graph->failed = refuse_unexplained(text, &graph->error);
    } else if (activity != CL_ACTIVITY_COUNT) {
        targets->of_activity[activity] = number;
        targets->has_activities = true;
    }
    return activity != CL_ACTIVITY_COUNT;
}

/* The labels of the path's tables, with or without a prefix that says which table. */
static bool take_table_label(cl_targets *targets, label target, cl_scale_number number,
                             cl_error *lack)
{
    cl_graph *graph = targets->names.graph;
    label text = target;
    label kind;
    if (take_prefix(&text, "activity"))
        return take_activity(targets, text, number);
    bool is_gap = take_prefix(&text, "gap") || is_word(text, cl_kind_name(CL_KIND_GAP));
    if (!is_gap && split_kind(target, &text, &kind)) {
        if (kind_named(kind) != CL_KIND_COUNT)
            return take_name(targets, text, kind_named(kind), number, lack);
        is_gap = is_word(kind, cl_kind_name(CL_KIND_GAP));
    }
    if (!is_gap)
        return take_kind(targets, target, number) || take_gap(targets, target, number) ||
               take_activity(targets, target, number);
    if (!take_gap(targets, text, number))
        graph->failed = refuse_gaps(target, &graph->error);
    return true;
}

/* A name of the run's own comes before any other reading, spaces and all. */
static void resolve(cl_targets *targets, cl_scale_number number)
{
    cl_graph *graph = targets->names.graph;
    cl_scale *scale = &targets->scales[number - 1];
    assert(scale->factor >= 0 && scale->factor <= MAX_FACTOR);
    label target = trimmed((label){scale->target, scale->target_size});
    cl_error lack;
    if (target.size < scale->target_size &&
        take_name(targets, (label){scale->target, scale->target_size}, CL_KIND_COUNT, number,
                  &lack))
        return;
    scale->target = target.start;
    scale->target_size = target.size;
    label kind = target;
    label line = target;
    if (take_prefix(&kind, "kind")) {
        if (!take_kind(targets, kind, number))
            graph->failed = refuse_kind(target, &graph->error);
    } else if (take_prefix(&line, "source")) {
        targets->line_scales |= UINT64_C(1) << (number - 1);
    } else if (!take_name(targets, target, CL_KIND_COUNT, number, &lack) &&
               !cl_take_place(targets, number) &&
               !take_table_label(targets, target, number, &lack)) {
        graph->error = lack;
        graph->failed = true;
    }
}

void cl_targets_resolve(cl_targets *targets, cl_graph *graph, const cl_scale *scales, size_t count)
{
    assert(count <= CL_MOST_SCALES);
    *targets = (cl_targets){.names = {.graph = graph}, .count = (cl_scale_number)count};
    targets->subjects.names = &targets->names;
    for (size_t i = 0; i < count && !graph->failed; i++) {
        targets->scales[i] = scales[i];
        resolve(targets, (cl_scale_number)(i + 1));
    }
    targets->places_are_gaps =
        targets->place_scales && !cl_run_uses(&graph->profile->traits, CL_USES_WORKERS);
    targets->scales_gaps = targets->has_activities || targets->places_are_gaps;
    for (cl_gap_reason reason = 0; reason < CL_GAP_COUNT; reason++)
        targets->scales_gaps |= targets->of_gap[reason] != 0;
}

void cl_targets_free(cl_targets *targets)
{
    cl_names_free(&targets->names);
    cl_subjects_free(&targets->subjects);
    cl_map_free(&targets->of_name);
    cl_map_free(&targets->of_line);
    cl_map_free(&targets->of_place);
    cl_map_free(&targets->crossings);
}

/* The node at one end of a copy, or -1. */
static int64_t node_at(cl_graph *graph, int64_t attributes_id, const char *end)
{
    cl_datum memory;
    if (graph->failed)
        return -1;
    graph->failed = cl_attribute_get(graph->reader, attributes_id, end, &memory, &graph->error) < 0;
    return graph->failed ? -1 : cl_node_of_memory(memory.text);
}

static bool uses_network(cl_targets *targets, cl_vertex_slot slot)
{
    cl_graph *graph = targets->names.graph;
    const cl_vertex *vertex = cl_vertex_at(graph, slot);
    if (cl_vertex_has_role(graph, slot, CL_TRAIT_COMMUNICATION))
        return true;
    if (vertex->kind != CL_KIND_COPY || !vertex->attributes)
        return false;
    int64_t id = cl_id(cl_id_node(vertex->id), vertex->attributes);
    uint32_t known = cl_map_get(&targets->crossings, (uint64_t)id);
    if (known)
        return known - 1;
    int64_t source = node_at(graph, id, "source");
    int64_t target = node_at(graph, id, "target");
    bool crosses = source >= 0 && target >= 0 && source != target;
    cl_graph_allocated(graph, cl_map_put(&targets->crossings, (uint64_t)id, crosses + 1U));
    return crosses;
}

static bool names_line(const cl_targets *targets, cl_scale_number number)
{
    return targets->line_scales >> (number - 1) & 1;
}

/* The part of a target after "source:". */
static label line_of_scale(const cl_targets *targets, cl_scale_number number)
{
    assert(names_line(targets, number));
    label line = {targets->scales[number - 1].target, targets->scales[number - 1].target_size};
    take_prefix(&line, "source");
    return line;
}

/* Of several scales that fit a line, the last holds. */
static cl_scale_number scale_of_line(cl_targets *targets, uint32_t source)
{
    uint32_t known = source ? cl_map_get(&targets->of_line, source) : 1;
    if (known)
        return (cl_scale_number)(known - 1);
    cl_scale_number found = 0;
    for (cl_scale_number number = 1; number <= targets->count; number++) {
        label line = names_line(targets, number) ? line_of_scale(targets, number) : (label){0};
        if (cl_line_matches(cl_names_text(&targets->names, source), line.start, line.size)) {
            targets->lines_found |= UINT64_C(1) << (number - 1);
            found = number;
        }
    }
    cl_graph_allocated(targets->names.graph, cl_map_put(&targets->of_line, source, found + 1U));
    return found;
}

void cl_targets_require_lines(cl_targets *targets)
{
    cl_graph *graph = targets->names.graph;
    for (cl_scale_number number = 1; number <= targets->count && !graph->failed; number++) {
        if (!names_line(targets, number) || targets->lines_found >> (number - 1) & 1)
            continue;
        label line = line_of_scale(targets, number);
        uint32_t wanted = cl_intern_add(&targets->names.texts, line.start, line.size);
        if (cl_graph_allocated(graph, !wanted))
            graph->failed = cl_refuse_line(&targets->names.texts, &targets->of_line,
                                           cl_names_text(&targets->names, wanted), &graph->error);
    }
}

/* The narrowest target that fits comes first. */
cl_scale_number cl_scale_of_interval(cl_targets *targets, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(targets->names.graph, slot);
    cl_kind kind = vertex->kind;
    if (!can_scale(kind) || (kind == CL_KIND_ASYNC && !cl_vertex_is_work(vertex)))
        return 0;
    uint32_t number = 0;
    if (targets->line_scales) {
        /* A faster body for a line leaves the runtime as much to do for it as before. */
        number = scale_of_line(targets, cl_source_of(&targets->subjects, slot));
        number = vertex->in_runtime ? 0 : number;
    }
    if (!number && targets->of_name.count) {
        uint32_t name = cl_names_of_vertex(&targets->names, slot);
        number = cl_map_get(&targets->of_name, (uint64_t)cl_id(kind, name));
        if (!number)
            number = cl_map_get(&targets->of_name, (uint64_t)cl_id(CL_KIND_COUNT, name));
    }
    if (!number && targets->of_network && uses_network(targets, slot))
        number = targets->of_network;
    if (!number)
        number = targets->of_kind[kind];
    if (!number && targets->has_activities)
        number = targets->of_activity[cl_activity_of(&targets->names, slot, CL_NO_GAP)];
    return (cl_scale_number)number;
}

cl_scale_number cl_scale_of_gap(cl_targets *targets, cl_vertex_slot held_up, cl_gap_reason reason)
{
    assert(reason != CL_NO_GAP && reason < CL_GAP_COUNT);
    bool is_code = targets->places_are_gaps && !cl_gap_is_unexplained(reason) &&
                   reason != CL_GAP_NETWORK && reason != CL_GAP_DESCHEDULED;
    cl_scale_number of_place = is_code ? cl_scale_before(targets, held_up) : 0;
    if (of_place)
        return of_place;
    if (targets->of_gap[reason] || !targets->has_activities)
        return targets->of_gap[reason];
    return targets->of_activity[cl_activity_of(&targets->names, held_up, reason)];
}
