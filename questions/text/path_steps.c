/* A critical path's steps, in order of time. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/heap.h"
#include "base/intern.h"
#include "questions/text/path.h"
#include "questions/text/table.h"

enum {
    MOST_ALONE = 25,      /* steps with a line of their own */
    LEAST_PART = 500,     /* such a step is at least this part of the span */
    STRETCH_PARTS = 10,   /* a stretch ends once it is this part of the span */
    NAMES_IN_STRETCH = 3, /* that its line lists */
};

static const cl_column columns[] = {
    CL_RIGHT("at"), CL_RIGHT("time"), CL_RIGHT("share"), CL_RIGHT("node"),
    CL_RIGHT("id"), CL_LEFT("kind"),  CL_LEFT("what"),   {0},
};

/* Short steps, one after another. */
typedef struct {
    cl_step first;
    char *first_name; /* a copy, which `first` points to */
    int64_t stop;
    int64_t count;
    bool changes_node;
    int64_t in_doubt[CL_DOUBT_COUNT];
    cl_intern names;
    CL_VEC(int64_t) times; /* by name */
} stretch;

typedef struct {
    cl_path *path;
    cl_path_scope scope;
    int64_t span;
    cl_error *error;
    cl_text_table table;
    cl_pairs longest; /* a heap of (length, start) */
    stretch short_steps;
} listing;

/* The name of the top-level interval that this one is, or is in. NULL on failure. */
static const char *name_owner(const listing *list, int64_t id)
{
    cl_reader *reader = list->path->reader;
    cl_interval interval;
    for (;;) {
        if (cl_interval_need(reader, id, &interval, list->error))
            return NULL;
        if (!interval.parent || interval.parent >= cl_id_index(id))
            return cl_name_get(reader, cl_id_node(id), interval.name, list->error);
        id = cl_id(cl_id_node(id), interval.parent);
    }
}

/* How a step relates to its owner; NULL if it is the owner. */
static const char *relation_of(cl_kind kind)
{
    switch (kind) {
    case CL_KIND_GAP:
        return "before";
    case CL_KIND_RUNTIME:
        return "longest piece:";
    case CL_KIND_RANGE:
    case CL_KIND_CONSTRUCT:
    case CL_KIND_MAPPER_CALL:
    case CL_KIND_RUNTIME_CALL:
        return "in";
    default:
        return NULL;
    }
}

static void add_span(listing *list, int64_t start, int64_t stop)
{
    cl_table_cell(&list->table, "%s", cl_moment_text(start).text);
    cl_table_duration(&list->table, stop - start);
    cl_table_share(&list->table, stop - start, list->span);
}

static cl_short_text mark_of(cl_doubt doubt)
{
    cl_short_text mark = {""};
    if (doubt)
        (void)snprintf(mark.text, sizeof mark.text, " [%s]", cl_doubt_words[doubt]);
    return mark;
}

static cl_visit list_step(void *context, const cl_step *step)
{
    listing *list = context;
    const char *relation = relation_of(step->kind);
    const char *owner = relation ? name_owner(list, step->about_id) : "";
    if (!owner)
        return CL_FAILED;
    add_span(list, step->start, step->stop);
    cl_table_cell(&list->table, "%" PRId64, cl_id_node(step->about_id));
    cl_table_cell(&list->table, "%" PRId64, step->about_id);
    cl_table_cell(&list->table, "%s", cl_kind_name(step->kind));
    cl_short_text doubt = mark_of(step->doubt);
    const char *at = step->source ? " at " : "";
    const char *source = step->source ? step->source : "";
    if (step->kind == CL_KIND_RUNTIME)
        cl_table_cell(&list->table, "%s %s%s%s%s", relation, owner, at, source, doubt.text);
    else if (relation)
        cl_table_cell(&list->table, "%s, %s %s%s%s%s", step->name, relation, owner, at, source,
                      doubt.text);
    else
        cl_table_cell(&list->table, "%s%s%s%s", step->name, at, source, doubt.text);
    return CL_CONTINUE;
}

/* Appends the names that took the longest, and sets their times to 0 as it does. */
static void add_main_names(stretch *steps, cl_buffer *text)
{
    int64_t *times = steps->times.items;
    for (int listed = 0; listed < NAMES_IN_STRETCH; listed++) {
        uint32_t most = 0;
        for (uint32_t name = 1; name < steps->times.count; name++)
            most = times[name] > times[most] ? name : most;
        if (!most)
            return;
        const char *name = cl_intern_get(&steps->names, most);
        cl_buffer_printf(text, "%s%s %s", listed ? ", " : "", name,
                         cl_duration_text(times[most]).text);
        times[most] = 0;
    }
}

static void list_stretch(listing *list, stretch *steps)
{
    cl_buffer names = {0};
    add_main_names(steps, &names);
    const char *text = cl_buffer_text(&names);
    add_span(list, steps->first.start, steps->stop);
    if (steps->changes_node)
        cl_table_cell(&list->table, "*");
    else
        cl_table_cell(&list->table, "%" PRId64, cl_id_node(steps->first.about_id));
    cl_table_cell(&list->table, "%s", "");
    cl_table_cell(&list->table, "%" PRId64 " steps", steps->count);
    cl_doubt most = CL_NO_DOUBT;
    for (cl_doubt doubt = 0; doubt < CL_DOUBT_COUNT; doubt++)
        most = steps->in_doubt[doubt] > steps->in_doubt[most] ? doubt : most;
    cl_table_cell(&list->table, "%s%s", text ? text : "", mark_of(most).text);
    cl_buffer_free(&names);
}

static void forget_stretch(stretch *steps)
{
    free(steps->first_name);
    cl_intern_free(&steps->names);
    cl_vec_free(&steps->times);
    *steps = (stretch){0};
}

static cl_visit end_stretch(listing *list)
{
    stretch *steps = &list->short_steps;
    cl_visit result = CL_CONTINUE;
    if (steps->count == 1)
        result = list_step(list, &steps->first);
    else if (steps->count)
        list_stretch(list, steps);
    forget_stretch(steps);
    return result;
}

static int extend_stretch(stretch *steps, const cl_step *step)
{
    if (!steps->count++) {
        steps->first = *step;
        steps->first.name = steps->first_name = strdup(step->name);
    }
    steps->stop = step->stop;
    steps->in_doubt[step->doubt] += step->stop - step->start;
    steps->changes_node |= cl_id_node(step->about_id) != cl_id_node(steps->first.about_id);
    const char *label = step->kind == CL_KIND_GAP ? "gaps" : step->name;
    uint32_t name = cl_intern_add_text(&steps->names, label);
    size_t count = (size_t)cl_intern_count(&steps->names) + 1;
    if (!steps->first_name || !name || cl_vec_resize(&steps->times, count))
        return -1;
    steps->times.items[name] += step->stop - step->start;
    return 0;
}

static bool is_among_longest(const listing *list, const cl_step *step)
{
    for (size_t i = 0; i < list->longest.count; i++) {
        if (list->longest.items[i].value == step->start)
            return true;
    }
    return false;
}

static cl_visit merge_step(void *context, const cl_step *step)
{
    listing *list = context;
    if (is_among_longest(list, step))
        return end_stretch(list) == CL_FAILED ? CL_FAILED : list_step(list, step);
    if (extend_stretch(&list->short_steps, step))
        return cl_fail_memory(list->error);
    int64_t length = step->stop - list->short_steps.first.start;
    bool is_full = length >= list->span / STRETCH_PARTS;
    return is_full ? end_stretch(list) : CL_CONTINUE;
}

static cl_visit rank_step(void *context, const cl_step *step)
{
    listing *list = context;
    cl_pair entry = {step->stop - step->start, step->start};
    if (entry.key < list->span / LEAST_PART)
        return CL_CONTINUE;
    if (list->longest.count < MOST_ALONE)
        return cl_heap_push(&list->longest, entry) ? cl_fail_memory(list->error) : CL_CONTINUE;
    if (entry.key > list->longest.items[0].key)
        cl_heap_replace(&list->longest, entry);
    return CL_CONTINUE;
}

static int visit_steps(listing *list, cl_step_visitor *visit)
{
    return cl_path_steps(list->path, list->scope, INT64_MIN, visit, list, list->error);
}

int cl_print_path_steps(cl_path *path, cl_path_scope scope, int64_t span, bool merged,
                        cl_error *error)
{
    listing list = {path, scope, span, error, .table.columns = columns};
    bool failed = merged ? visit_steps(&list, rank_step) || visit_steps(&list, merge_step) ||
                               end_stretch(&list) == CL_FAILED
                         : visit_steps(&list, list_step);
    forget_stretch(&list.short_steps);
    cl_vec_free(&list.longest);
    return cl_table_end(&list.table, error) || failed ? -1 : 0;
}
