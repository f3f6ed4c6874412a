#include <stdio.h>

#include "cli/command.h"
#include "cli/path_report.h"
#include "cli/target.h"

enum { BATCH_BYTES = 64 * 1024 };

static const cl_option scope_option = {
    .name = "scope",
    .type = CL_OPTION_CHOICE,
    .value = "application|full", /* in the order of cl_path_scope */
    .help = "fold each stretch of the runtime's own work into one step, or show its meta-tasks, "
            "messages and mapper calls (default: application)",
};

static const cl_option start_option = {
    .name = "start",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "leave out the path before this time on the timeline, such as 1.5s",
};

static const cl_option stop_option = {
    .name = "stop",
    .type = CL_OPTION_DURATION,
    .value = "TIME",
    .help = "leave out the path from this time on",
};

static const cl_option end_option = {
    .name = "end",
    .type = CL_OPTION_TEXT,
    .value = "ID|NAME",
    .help = "the path to this interval, or to the last with this name (default: to the end of the "
            "run)",
};

static const cl_option steps_option = {.name = "steps", .help = "list every step in the report"};

static json_t *find_summary(const cl_question *question, cl_progress *progress, cl_error *error)
{
    cl_path_view *view = &((cl_path_report *)question->context)->view;
    const char *end = cl_option_text(question->arguments, &end_option, NULL);
    int64_t end_id = 0;
    if ((end && cl_target_find(question, end, progress, &end_id, error)) ||
        cl_path_open(&view->path, question->reader,
                     &(cl_scope){.start = view->start, .stop = view->stop}, end_id, progress,
                     error))
        return NULL;
    view->start = view->path.within.start;
    view->stop = view->path.within.stop;
    return cl_path_summary_json(&view->path, view->scope, progress, error);
}

typedef struct {
    cl_buffer text;
    bool has_steps;
} step_stream;

/* False if no more can be written, which is reported later. */
static bool write_out(cl_buffer *text)
{
    if (text->failed || fwrite(text->bytes, 1, text->size, stdout) < text->size)
        return false;
    text->size = 0;
    return true;
}

static cl_visit stream_step(void *context, const cl_step *step)
{
    step_stream *out = context;
    cl_buffer_add_text(&out->text, out->has_steps ? ",\n" : "\n");
    out->has_steps = true;
    cl_step_add_json(&out->text, step);
    cl_buffer_add_text(&out->text, "}");
    return out->text.size < BATCH_BYTES || write_out(&out->text) ? CL_CONTINUE : CL_STOP;
}

static int print_json(const cl_question *question, cl_error *error)
{
    cl_path_view *view = &((cl_path_report *)question->context)->view;
    step_stream out = {0};
    if (cl_json_begin_list(&out.text, question->answer, "steps")) {
        cl_buffer_free(&out.text);
        return cl_fail_memory(error);
    }
    int result = cl_path_steps(&view->path, view->scope, INT64_MIN, stream_step, &out, error);
    if (result == 0) {
        cl_buffer_add_text(&out.text, "],\"next\":null}\n");
        write_out(&out.text);
    }
    if (out.text.failed)
        result = cl_fail_memory(error);
    cl_buffer_free(&out.text);
    return result;
}

static void close_path(void *report)
{
    cl_path_close(&((cl_path_report *)report)->view.path);
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    static const cl_answering how = {find_summary, cl_path_report_print, print_json, close_path};
    cl_path_report report = {
        .view.scope =
            (cl_path_scope)cl_option_number(arguments, &scope_option, CL_PATH_APPLICATION),
        .view.start = cl_option_number(arguments, &start_option, INT64_MIN),
        .view.stop = cl_option_number(arguments, &stop_option, INT64_MAX),
        .has_chosen_end = cl_option_given(arguments, &end_option),
        .lists_all_steps = cl_option_given(arguments, &steps_option),
    };
    if (report.view.stop < report.view.start)
        return cl_fail_usage(error, "--stop is before --start");
    return cl_question_ask(arguments, &how, &report, error);
}

static const cl_option *const options[] = {
    &scope_option, &start_option,  &stop_option,        &end_option,
    &steps_option, &cl_top_option, CL_QUESTION_OPTIONS, NULL,
};

static const cl_example examples[] = {
    {"path prof_*.gz", "see why a run took as long as it did"},
    {"path run.db --scope full --start 1.5s --stop 1.6s --steps", "look into the runtime"},
    {"path run.db --end consume --json", "get the path to one task, for a script"},
    {0},
};

const cl_command cl_path_command = {
    .name = "path",
    .usage = "INPUT... [OPTION...]",
    .summary = "show the critical path: the chain of causes that ends the run",
    .description = "Walks back from the end of the run, always to the cause that came last, "
                   "through tasks, copies, fills, partitions and the runtime. Prints where that "
                   "path spends its time, and its steps. The INPUT is a profile, or the logs of "
                   "one run.",
    .options = options,
    .examples = examples,
    .needs_operand = true,
    .run = run,
};
