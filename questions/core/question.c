#include "questions/core/question.h"

#include <assert.h>
#include <string.h>

#include "base/private_paths.h"
#include "questions/core/iterations.h"
#include "questions/core/lookup.h"

enum { USUAL_TOP = 10 };

const cl_option cl_start_option = {
    .name = "start",
    .key = "start_ns",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "look only from this time on the timeline",
};
const cl_option cl_stop_option = {
    .name = "stop",
    .key = "stop_ns",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "look only before this time",
};
const cl_option cl_nodes_option = {
    .name = "nodes",
    .key = "nodes",
    .type = CL_OPTION_NUMBERS,
    .value = "N,N",
    .help = "look only at these nodes",
};
const cl_option cl_tracks_option = {
    .name = "tracks",
    .key = "tracks",
    .type = CL_OPTION_TEXT,
    .value = "ID,ID",
    .help = "look only at these tracks, groups or nodes: up to 2,048 ids from the table `tracks`",
};
const cl_option cl_interval_option = {
    .operand = CL_LAST_OPERAND,
    .operand_noun = "an interval",
    .key = "interval",
    .type = CL_OPTION_INTERVAL,
    .value = "ID|NAME",
    .help = "an interval, by its id",
};
const cl_option cl_top_option = {
    .name = "top",
    .type = CL_OPTION_INTEGER,
    .value = "N",
    .least = 1,
    .most = 1000000,
    .help = "rows in each ranking of the report (default: 10)",
};
const cl_option cl_csv_option = {.name = "csv", .help = "print every row as CSV"};
const cl_option cl_format_option = {
    .key = "format",
    .type = CL_OPTION_CHOICE,
    .value = "json|csv",
    .help = "the form of the answer (default: json)",
};
const cl_option cl_pixels_option = {
    .key = "pixels",
    .type = CL_OPTION_INTEGER,
    .least = 1,
    .most = 100000,
    .help = "merge what is narrower than one of so many pixels, which leaves at most twice as many "
            "items in a row; a page then holds as many as it can",
};
const cl_option cl_fingerprint_option = {
    .key = "v",
    .type = CL_OPTION_TEXT,
    .help = "the profile's fingerprint, which lets the answer be cached for good",
};

static cl_scope window_of(const cl_arguments *arguments)
{
    return (cl_scope){.start = cl_option_number(arguments, &cl_start_option, INT64_MIN),
                      .stop = cl_option_number(arguments, &cl_stop_option, INT64_MAX)};
}

int cl_ask_check(const cl_question *question, const cl_arguments *arguments, cl_error *error)
{
    cl_scope window = window_of(arguments);
    if (window.start <= window.stop)
        return question->check ? question->check(arguments, error) : 0;
    return cl_fail_usage(error, arguments->is_command ? "--stop is before --start"
                                                      : "stop_ns is before start_ns");
}

cl_cost cl_ask_cost(const cl_ask *ask)
{
    const cl_question *question = ask->question;
    if (cl_ask_must_find_iterations(ask))
        return CL_COST_SLOW;
    bool is_stored = question->pass
                         ? !cl_ask_has_scope(ask) &&
                               cl_results_are_stored(ask->profile, question->pass, &CL_WHOLE_RUN, 0)
                         : question->is_stored && question->is_stored(ask);
    if (!is_stored)
        return question->cost;
    return question->is_quick_if_stored ? CL_COST_QUICK : CL_COST_BULK;
}

static int read_scope(cl_ask *ask, cl_error *error)
{
    ask->scope = window_of(ask->arguments);
    if (cl_option_numbers(ask->arguments, &cl_nodes_option, &ask->nodes, error))
        return -1;
    for (size_t i = 0; i < ask->nodes.count && ask->profile; i++) {
        if (!cl_lookup_node(ask->profile, ask->nodes.items[i], error))
            return -1;
    }
    ask->scope.nodes = ask->nodes.items;
    ask->scope.node_count = ask->nodes.count;
    if (cl_ask_read_iterations(ask, error))
        return -1;

    const char *tracks = cl_option_text(ask->arguments, &cl_tracks_option, NULL);
    return tracks ? cl_scope_parse_tracks(ask->reader, tracks, ask->tracks, &ask->scope, error) : 0;
}

static int read_interval(cl_ask *ask, cl_error *error)
{
    for (size_t i = 0; i < ask->arguments->settings.count; i++) {
        const cl_setting *setting = &ask->arguments->settings.items[i];
        if (setting->option->type != CL_OPTION_INTERVAL ||
            setting->text != cl_option_text(ask->arguments, setting->option, NULL))
            continue;
        /* The end of a path or a prediction may well lie outside the part that is asked about. */
        cl_scope among = setting->option == &cl_interval_option ? ask->scope : CL_WHOLE_RUN;
        if (ask->arguments->is_command)
            return cl_lookup_interval_named(ask, &among, setting->text, &ask->interval, error);
        return cl_lookup_interval(ask->reader, setting->number, &ask->interval, error);
    }
    return 0;
}

static bool wants_csv(const cl_ask *ask)
{
    return cl_option_given(ask->arguments, &cl_csv_option) ||
           strcmp(cl_option_text(ask->arguments, &cl_format_option, ""), "csv") == 0;
}

int cl_ask_answer(cl_ask *ask, cl_error *error)
{
    const cl_question *question = ask->question;
    assert(question->answer || question->write);
    assert(ask->reader || question->operands != CL_ONE_RUN);
    if (cl_ask_check(question, ask->arguments, error) ||
        cl_bookmark_read(&question->paging, ask->arguments, &ask->bookmark, error) ||
        read_scope(ask, error) || read_interval(ask, error))
        return -1;
    if (!question->answer || (question->write_csv && wants_csv(ask)))
        return 0;

    error->message[0] = '\0';
    ask->answer = question->answer(ask, error);
    if (!ask->answer)
        return error->message[0] ? -1 : cl_fail_memory(error);
    if (ask->hides_paths &&
        (cl_hide_folders_in_list(json_object_get(ask->answer, "warnings")) ||
         cl_hide_folders_in_list(json_object_get(ask->answer, "import_warnings"))))
        return cl_fail_memory(error);
    if (!question->paging.lists)
        return 0;
    return cl_page_cut(&question->paging, &ask->bookmark, ask->answer, error);
}

int cl_ask_write(const cl_ask *ask, cl_buffer *out, cl_error *error)
{
    if (wants_csv(ask) && ask->question->write_csv)
        return ask->question->write_csv(ask, out, error);
    if (wants_csv(ask))
        ask->question->add_csv(ask, out);
    else if (!ask->question->write)
        out->failed |= cl_json_add_tree(out, ask->answer) != 0;
    else if (ask->question->write(ask, out, error))
        return -1;
    return out->failed ? cl_fail_memory(error) : 0;
}

const char *cl_ask_media(const cl_ask *ask)
{
    if (wants_csv(ask))
        return "text/csv; charset=utf-8";
    return ask->question->media ? ask->question->media : "application/json";
}

void cl_ask_free(cl_ask *ask)
{
    json_decref(ask->answer);
    ask->answer = NULL;
    cl_vec_free(&ask->nodes);
}

bool cl_is_scope_option(const cl_option *option)
{
    return option == &cl_start_option || option == &cl_stop_option || option == &cl_nodes_option ||
           option == &cl_tracks_option || option == &cl_iterations_option ||
           option == &cl_iteration_option;
}

bool cl_ask_has_scope(const cl_ask *ask)
{
    for (size_t i = 0; i < ask->arguments->settings.count; i++) {
        if (cl_is_scope_option(ask->arguments->settings.items[i].option))
            return true;
    }
    return false;
}

cl_scope cl_ask_window(const cl_ask *ask)
{
    cl_scope window = ask->scope;
    if (cl_option_given(ask->arguments, &cl_iterations_option))
        return window;
    if (!cl_option_given(ask->arguments, &cl_start_option))
        window.start = CL_MIN(ask->profile->start, window.stop);
    if (!cl_option_given(ask->arguments, &cl_stop_option))
        window.stop = CL_MAX(ask->profile->stop, window.start);
    return window;
}

size_t cl_ask_top(const cl_ask *ask)
{
    return (size_t)cl_option_number(ask->arguments, &cl_top_option, USUAL_TOP);
}

cl_page cl_ask_page(const cl_ask *ask)
{
    if (ask->arguments->is_command)
        return (cl_page){.limit = (int64_t)cl_ask_top(ask)};
    return cl_bookmark_page(&ask->bookmark);
}

cl_list cl_ask_list(const cl_ask *ask, cl_buffer *out, const json_t *head, const char *key)
{
    cl_bookmark from = ask->bookmark;
    if (cl_option_given(ask->arguments, &cl_pixels_option) &&
        !cl_option_given(ask->arguments, &cl_limit_option))
        from.limit = ask->question->paging.most;
    return cl_list_begin(out, head, key, &ask->question->paging, &from);
}

int cl_ask_run(const cl_ask *ask, const char *name, cl_run_visitor *visit, void *context,
               cl_error *error)
{
    if (name)
        return ask->open_run(ask, name, visit, context, error);
    return visit(context, ask->reader, ask->progress, error);
}
