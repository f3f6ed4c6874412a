/* The critical path: its totals, and its steps. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "analysis/path/path.h"
#include "questions/core/lookup.h"
#include "questions/questions.h"
#include "questions/text/path.h"
#include "questions/text/table.h"

enum { MOST_UNMERGED_STEPS = 50, BATCH_BYTES = 64 * 1024 };

static const cl_option scope_option = {
    .name = "scope",
    .key = "scope",
    .type = CL_OPTION_CHOICE,
    .value = "application|full", /* in the order of cl_path_scope */
    .help = "fold each stretch of the runtime's own work into one step, or show its meta-tasks, "
            "messages and mapper calls (default: application)",
};
static const cl_option end_option = {
    .name = "end",
    .key = "end",
    .type = CL_OPTION_INTERVAL,
    .value = "ID|NAME",
    .least = 1,
    .help = "the path to the end of this interval (default: to the end of the run)",
};
static const cl_option steps_option = {
    .name = "steps",
    .help = "list every step; without it, a path of over 50 shows its 25 longest, and sums up the "
            "stretches between them",
};
static const cl_option source_option = {
    .name = "source",
    .key = "source",
    .type = CL_OPTION_TEXT,
    .value = "FILE:LINE",
    .help = "list only the steps of this source line; the totals stay those of all steps",
};
static const cl_option at_option = {
    .key = "at_ns",
    .type = CL_OPTION_DURATION,
    .help = "give only the step that holds this instant, unclipped",
};

static cl_path_scope scope_of(const cl_ask *ask)
{
    return (cl_path_scope)cl_option_number(ask->arguments, &scope_option, CL_PATH_APPLICATION);
}

/* Close the path whether or not this succeeds. */
static int open_path(const cl_ask *ask, cl_path *path, cl_error *error)
{
    return cl_path_open(path, ask->reader, &ask->scope, ask->interval.id, ask->progress, error);
}

static json_t *describe_span(cl_path_scope scope, int64_t start, int64_t stop)
{
    return json_pack("{sssIsI}", "scope", cl_path_scope_name(scope), "start_ns", (json_int_t)start,
                     "stop_ns", (json_int_t)stop);
}

static json_t *answer(const cl_ask *ask, cl_error *error)
{
    cl_path path;
    json_t *head = NULL;
    if (open_path(ask, &path, error) == 0)
        head = ask->bookmark.is_first
                   ? cl_path_summary_json(&path, scope_of(ask), ask->progress, error)
                   : describe_span(scope_of(ask), path.within.start, path.within.stop);
    cl_path_close(&path);
    if (!head)
        return NULL;
    return cl_json_extend(
        head, (cl_json_member[]){{"within", cl_scope_json(&ask->scope, ask->profile)}, {0}});
}

typedef struct {
    const cl_ask *ask;
    cl_error *error;
    cl_list list;
    int64_t pixels; /* 0 for an exact answer */
    int64_t visited;
} step_writer;

/* Where a step's interval is drawn. A parent comes before its children, so the walk up ends in a
 * damaged file too. */
static int add_place(cl_reader *reader, int64_t id, cl_buffer *out, cl_error *error)
{
    cl_interval interval;
    cl_lane lane;
    int is_drawn = cl_interval_get(reader, id, &interval, error);
    if (is_drawn > 0)
        is_drawn = cl_lane_of(reader, &interval, &lane, error);
    if (is_drawn <= 0) {
        cl_buffer_add_text(out, ",\"track_id\":null,\"row\":null,\"depth\":null");
        return is_drawn;
    }
    int64_t depth = 0;
    for (; interval.parent && interval.parent < cl_id_index(interval.id); depth++) {
        if (cl_interval_need(reader, cl_id(cl_id_node(id), interval.parent), &interval, error))
            return -1;
    }
    cl_json_add_integer(out, ",\"track_id\":", lane.track_id);
    cl_json_add_integer(out, ",\"row\":", lane.row);
    cl_json_add_integer(out, ",\"depth\":", depth);
    return 0;
}

static cl_visit add_step(void *context, const cl_step *step)
{
    step_writer *writer = context;
    const cl_ask *ask = writer->ask;
    cl_buffer *out = writer->list.out;

    /* Merged steps depend on their window, so they are paged by number and not by time. */
    if (!cl_list_offer(&writer->list, 0, writer->pixels ? writer->visited++ : step->start))
        return writer->list.is_full ? CL_STOP : CL_CONTINUE;
    cl_buffer_add_text(out, ask->arguments->is_command ? "\n" : "");
    cl_step_add_json(out, step);
    if (ask->question == &cl_steps_question &&
        add_place(ask->reader, step->about_id, out, writer->error))
        return CL_FAILED;
    cl_buffer_add_text(out, "}");

    /* A command prints millions of steps as it goes. A failure to do so is reported at exit. */
    if (!ask->arguments->is_command || out->size < BATCH_BYTES)
        return CL_CONTINUE;
    bool was_written = fwrite(out->bytes, 1, out->size, stdout) == out->size;
    out->size = 0;
    return was_written ? CL_CONTINUE : CL_STOP;
}

static int add_steps(step_writer *writer, cl_path *path)
{
    const cl_ask *ask = writer->ask;
    cl_path_scope scope = scope_of(ask);
    int64_t instant = cl_option_number(ask->arguments, &at_option, 0);
    if (cl_option_given(ask->arguments, &at_option))
        return cl_path_step_at(path, scope, instant, add_step, writer, writer->error);
    if (writer->pixels)
        return cl_path_merged_steps(path, scope, writer->pixels, add_step, writer, writer->error);
    return cl_path_steps(path, scope, ask->bookmark.position, add_step, writer, writer->error);
}

static int write_steps(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    int64_t pixels = cl_option_number(ask->arguments, &cl_pixels_option, 0);
    if (cl_option_given(ask->arguments, &at_option) &&
        (cl_ask_has_scope(ask) || pixels || !ask->bookmark.is_first))
        return cl_fail_usage(error, "at_ns does not go with a scope, pixels or a cursor");
    const char *source = cl_option_text(ask->arguments, &source_option, NULL);
    if (source && (pixels || cl_option_given(ask->arguments, &at_option)))
        return cl_fail_usage(error, "source does not go with at_ns or pixels");

    cl_path path;
    int status = open_path(ask, &path, error);
    path.source = source;
    if (!status) {
        json_t *head = ask->answer ? json_incref(ask->answer)
                                   : describe_span(scope_of(ask), path.start, path.stop);
        out->failed |= !head;
        step_writer writer = {ask, error, cl_ask_list(ask, out, head, "steps"), pixels, 0};
        json_decref(head);
        status = add_steps(&writer, &path);
        cl_list_end(&writer.list);
    }
    cl_path_close(&path);
    return status;
}

static bool steps_are_stored(const cl_ask *ask)
{
    int64_t end_id = cl_option_number(ask->arguments, &end_option, 0);
    return !cl_option_given(ask->arguments, &cl_nodes_option) &&
           cl_results_are_stored(ask->profile, &cl_path_pass, &CL_WHOLE_RUN, end_id);
}

/* The totals of a scope are added up for each request, and only a first page has totals. */
static bool answer_is_stored(const cl_ask *ask)
{
    bool needs_totals =
        cl_ask_has_scope(ask) && !cl_option_given(ask->arguments, &cl_cursor_option);
    return !needs_totals && steps_are_stored(ask);
}

static int print_headline(const cl_ask *ask, const cl_path *path, int64_t span, cl_error *error)
{
    int64_t end_id = cl_member_integer(ask->answer, "end_id");
    cl_interval end = {0};
    const char *name = NULL;
    if (end_id && (cl_interval_need(ask->reader, end_id, &end, error) ||
                   !(name = cl_name_get(ask->reader, cl_id_node(end_id), end.name, error))))
        return -1;
    cl_short_text length = cl_duration_text(path->stop - path->start);
    cl_short_text whole = cl_duration_text(ask->profile->stop - path->start);
    int64_t tail = ask->profile->stop - path->stop;
    bool is_carried = path->heads[CL_PATH_FULL].is_carried;
    if (is_carried)
        cl_print("%s: a cut of a run, with %s of that run's critical path.", ask->name,
                 length.text);
    else if (!name)
        cl_print("%s: the run has no intervals.", ask->name);
    else if (ask->interval.id)
        cl_print("%s: it took %s to reach %s (%s %" PRId64 ").", ask->name, length.text, name,
                 cl_kind_name(end.kind), end_id);
    else if (strcmp(whole.text, length.text) != 0)
        cl_print("%s: the run took %s. Its work ended after %s, with %s (%s %" PRId64 "), and the "
                 "logs go on for %s.",
                 ask->name, whole.text, length.text, name, cl_kind_name(end.kind), end_id,
                 cl_duration_text(tail).text);
    else
        cl_print("%s: the run took %s, and ended with %s (%s %" PRId64 ").", ask->name, length.text,
                 name, cl_kind_name(end.kind), end_id);

    const cl_scope *within = &path->within;
    int64_t window = within->stop - within->start;
    if (span && window < path->stop - path->start)
        cl_print("This report covers the %s from %s to %s.", cl_duration_text(window).text,
                 cl_moment_text(within->start).text, cl_moment_text(within->stop).text);
    int64_t steps = cl_member_integer(ask->answer, "step_count");
    cl_short_text explained = cl_share_text(cl_member_integer(ask->answer, "explained_ns"), span);
    const char *where = path->heads[CL_PATH_FULL].left_out && !ask->scope.node_count
                            ? "in what the cut keeps"
                            : "on the chosen nodes";
    if (span && span < window)
        cl_print("%s of the critical path is %s, in %" PRId64
                 " step%s, and the logs explain %s of that.",
                 cl_duration_text(span).text, where, steps, cl_plural(steps), explained.text);
    else if (span)
        cl_print("The critical path has %" PRId64 " step%s, and the logs explain %s of its time.",
                 steps, cl_plural(steps), explained.text);
    else if (window)
        cl_print("None of the critical path is %s.", where);
    else if (name || is_carried)
        cl_print("The critical path has no steps there: it runs from %s to %s.",
                 cl_moment_text(path->start).text, cl_moment_text(path->stop).text);
    if (span && span < window)
        cl_print("Shares below are of the path's %s on all nodes.", cl_duration_text(window).text);
    return 0;
}

static int print_path(const cl_ask *ask, cl_path *path, cl_error *error)
{
    int64_t span = cl_member_integer(ask->answer, "path_ns");
    if (print_headline(ask, path, span, error))
        return -1;
    if (!span)
        return 0;
    int64_t window = path->within.stop - path->within.start;
    if (cl_print_path_totals(ask, window, error))
        return -1;
    path->source = cl_option_text(ask->arguments, &source_option, NULL);
    bool merged = !path->source && !cl_option_given(ask->arguments, &steps_option) &&
                  cl_member_integer(ask->answer, "step_count") > MOST_UNMERGED_STEPS;
    putchar('\n');
    cl_print("The path%s%s%s", path->source ? "'s steps of " : "", path->source ? path->source : "",
             merged ? ", with short steps merged (--steps lists them all)" : "");
    return cl_print_path_steps(path, scope_of(ask), window, merged, error);
}

static int print(const cl_ask *ask, cl_error *error)
{
    cl_path path;
    int status = open_path(ask, &path, error) ? -1 : print_path(ask, &path, error);
    cl_path_close(&path);
    return status;
}

const cl_question cl_path_question = {
    .summary = "show the critical path: the chain of causes that ends the run",
    .description = "Walks back from the end of the run, always to the cause that came last, "
                   "through tasks, copies, fills, partitions and the runtime. Gives where that "
                   "path spends its time, and its steps.",
    .options = CL_OPTIONS(&scope_option, &end_option, CL_SCOPE_OPTIONS, &source_option,
                          &steps_option, &cl_top_option),
    .command = "path",
    .examples = CL_EXAMPLES(
        {"path prof_*.gz", "see why a run took as long as it did"},
        {"path run.db --scope full --start 1.5s --stop 1.6s --steps", "look into the runtime"},
        {"path run.db --end consume --json", "get the path to one task, for a script"}),
    .path = "/critical-path",
    .operation = "getCriticalPath",
    .paging = {10000, 100000, CL_BY_POSITION, .least = 1},
    .cost = CL_COST_SLOW,
    .is_stored = answer_is_stored,
    .gives = "{...Steps, end_id?: integer?, within: Scope {start_ns stop_ns: integer, nodes: "
             "[integer]?}?, step_count? path_ns? explained_ns? inferred_ns? blind_ns? unsure_ns? "
             "absent_ns? stall_ns? stall_threshold_ns?: integer, "
             "explained_share?: number, warnings?: [Warning], "
             "by_activity? by_kind? by_gap? by_name? by_range? by_node? by_source?: [PathTotal {"
             "ns doubtful_ns steps: integer, longest: object?, activity? kind? name? reason?: "
             "string, source?: string?, "
             "node? gap_ns?: integer}]}",
    .notes = "Only the first page has the totals. [The critical path](critical-path.md#json) "
             "describes the members.",
    .answer = answer,
    .write = write_steps,
    .print = print,
};

const cl_question cl_steps_question = {
    .summary = "list the path's steps, with their places in the timeline",
    .options = CL_OPTIONS(&scope_option, &end_option, &at_option, &source_option, &cl_pixels_option,
                          CL_SCOPE_OPTIONS),
    .path = "/critical-path/steps",
    .operation = "listSteps",
    .paging = {10000, 100000, CL_BY_POSITION, .least = 1},
    .cost = CL_COST_SLOW,
    .is_stored = steps_are_stored,
    .gives = "Steps {scope: string, start_ns stop_ns: integer, steps: [Step {"
             "start_ns stop_ns: integer, kind name: string, reason? doubt? source?: string, "
             "inferred?: boolean, "
             "interval_id: integer?, node? about_id? count? track_id? row? depth?: integer?}], "
             "next: string?}",
    .notes = "The two times are those of the whole path. A step has the `track_id`, `row` and "
             "`depth` of its interval, or else of its `about_id`; they are null for an `event`. A "
             "merged step describes its longest, and adds `count`. To walk with `at_ns`, ask for a "
             "step's `stop_ns`, or its `start_ns` less 1.",
    .write = write_steps,
};
