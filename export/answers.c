/* The answers that an exported page replays in place of a server. */
#include <inttypes.h>
#include <stdio.h>

#include "export/site/site.h"
#include "questions/questions.h"

typedef struct {
    const char *route; /* as static/offline/routes.js looks it up */
    const cl_question *question;
    const char *parameters[5]; /* keys and values in turn */
} recorded_answer;

static const recorded_answer about_the_run[] = {
    {"/critical-path?scope=application", &cl_path_question, {"limit", "1"}},
    {"/critical-path?scope=full", &cl_path_question, {"limit", "1", "scope", "full"}},
    {"/critical-path/steps?scope=application", &cl_steps_question, {"limit", "100000"}},
    {"/critical-path/steps?scope=full", &cl_steps_question, {"limit", "100000", "scope", "full"}},
    {"/results/slack", &cl_result_question, {"result", "slack"}},
    {"/report", &cl_report_question, {NULL}},
    {"/efficiency", &cl_efficiency_question, {NULL}},
    {"/iteration-bars", &cl_iteration_bars_question, {NULL}},
    {"/results/clock", &cl_result_question, {"result", "clock"}},
    {"/statistics?view=names", &cl_stats_question, {"view", "names"}},
    {"/statistics?view=top-down", &cl_stats_question, {"view", "top-down"}},
    {"/statistics?view=bottom-up", &cl_stats_question, {"view", "bottom-up"}},
    {"", &cl_profile_question, {NULL}},
    {"/tracks", &cl_tracks_question, {NULL}},
    {"/machine", &cl_machine_question, {NULL}},
    {"/memories", &cl_memories_question, {NULL}},
    {"/traffic", &cl_traffic_question, {NULL}},
    {"/passes", &cl_passes_question, {NULL}},
};

static int add_answer(cl_ask *ask, const recorded_answer *wanted, cl_buffer *out, cl_error *error)
{
    ask->question = wanted->question;
    cl_buffer_printf(out, "%s\t", wanted->route);
    int status = cl_ask_directly(ask, wanted->parameters, out, error);
    cl_buffer_add_text(out, "\n");
    return status;
}

static int add_interval(cl_ask *ask, int64_t id, cl_buffer *out, cl_error *error)
{
    char number[24];
    char details[64];
    char why[64];
    (void)snprintf(number, sizeof number, "%" PRId64, id);
    (void)snprintf(details, sizeof details, "/intervals/%s", number);
    (void)snprintf(why, sizeof why, "/intervals/%s/why", number);
    const recorded_answer answers[] = {
        {details, &cl_interval_question, {"interval", number, "limit", "100"}},
        {why, &cl_why_question, {"interval", number}},
    };
    return add_answer(ask, &answers[0], out, error) ? -1 : add_answer(ask, &answers[1], out, error);
}

static int add_all(cl_reader *reader, const char *name, cl_buffer *out, cl_progress *progress,
                   cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    cl_ask ask = {.id = "export", .name = name, .profile = profile, .reader = reader};
    for (size_t i = 0; i < CL_COUNT(about_the_run); i++) {
        if (add_answer(&ask, &about_the_run[i], out, error))
            return -1;
    }
    cl_progress_stage(progress, "Writing");
    cl_progress_begin(progress, profile->interval_count);
    for (size_t i = 0; i < profile->node_count && profile->interval_count < 50000; i++) {
        for (uint32_t index = 1; index <= profile->nodes[i].interval_count; index++) {
            if (cl_progress_check(progress, error) ||
                add_interval(&ask, cl_id(profile->nodes[i].node, index), out, error))
                return -1;
            cl_progress_add(progress, 1);
        }
    }
    return out->failed ? cl_fail_memory(error) : 0;
}

static int add_block(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                     cl_error *error)
{
    (void)index;
    const cl_site *site = context;
    cl_buffer lines = {0};
    bool failed = add_all(reader, site->name, &lines, site->progress, error) ||
                  cl_site_add(batch, &lines, error, "answers");
    cl_buffer_free(&lines);
    return failed ? -1 : 0;
}

int cl_site_add_answers(cl_site *site, cl_error *error)
{
    return cl_site_run(site, 1, add_block, site, error);
}
