/* The answers about the whole run, and the order in which all answers are made. */
#include "export/site/answers/answers.h"

#include <inttypes.h>
#include <stdio.h>

#include "analysis/path/doubt/doubt.h"
#include "base/private_paths.h"

/* The daemon refuses some questions about some runs, such as for a tree that is too large. */
static bool is_refusal(const cl_error *error)
{
    return error->code == CL_BAD_PARAMETER || error->code == CL_WRONG_USAGE ||
           error->code == CL_TOO_LARGE || error->code == CL_QUERY_LIMIT;
}

int cl_record_answer(const cl_answer_job *job, const char *key, const cl_question *question,
                     const char *const *parameters)
{
    const cl_site *site = job->answers->site;

    /* As a daemon pins it, so that a link is never taken for one to another run or part. */
    char id[sizeof site->profile->content_id.text + sizeof site->profile->import_id];
    (void)snprintf(id, sizeof id, "%s-%s", site->profile->content_id.text,
                   site->profile->import_id);
    cl_ask ask = {
        .question = question,
        .id = id,
        .name = site->name,
        .profile = site->profile,
        .reader = job->reader,
        .progress = site->progress,
        .hides_paths = true,
    };
    cl_buffer out = {0};
    int status = cl_ask_directly(&ask, parameters, &out, job->error);
    if (status && is_refusal(job->error)) {
        out.size = 0;
        cl_hide_folders(job->error->message);
        cl_buffer_add_text(&out, job->error->message);
        status = cl_site_add(job->batch, &out, job->error, "refusals/%s", key);
    } else if (!status) {
        status = cl_site_add(job->batch, &out, job->error, "answers/%s", key);
    }
    cl_buffer_free(&out);
    return status;
}

int cl_record_tree(const cl_answer_job *job, const char *key, json_t *tree)
{
    cl_buffer out = {0};
    cl_json_move_tree(&out, tree);
    int status = cl_site_add(job->batch, &out, job->error, "answers/%s", key);
    cl_buffer_free(&out);
    return status;
}

/* What the browser needs to read the other blocks. */
static int write_about(const cl_answer_job *job)
{
    const cl_profile *profile = job->answers->site->profile;
    json_t *kinds = json_array();
    for (cl_kind kind = 0; kind < CL_KIND_COUNT; kind++)
        kinds = cl_json_append(kinds, json_string(cl_kind_name(kind)));
    json_t *dependencies = json_array();
    for (cl_edge_kind kind = 0; kind < CL_EDGE_KIND_COUNT; kind++)
        dependencies = cl_json_append(dependencies, json_string(cl_edge_kind_name(kind)));
    json_t *reasons = cl_json_append(json_array(), json_null());
    for (cl_gap_reason reason = CL_NO_GAP + 1; reason < CL_GAP_COUNT; reason++)
        reasons = cl_json_append(reasons, json_string(cl_gap_reason_name(reason)));
    json_t *facts = json_array();
    for (const cl_pass *const *pass = cl_passes; *pass; pass++) {
        if ((*pass)->fact)
            facts = cl_json_append(facts, json_string((*pass)->fact));
    }
    json_t *counts = json_array();
    for (const cl_node *node = profile->nodes; node < profile->nodes + profile->node_count; node++)
        counts = cl_json_append(
            counts, json_pack("[II]", (json_int_t)node->node, (json_int_t)node->interval_count));
    const cl_json_member members[] = {
        {"kinds", kinds},
        {"dependencies", dependencies},
        {"reasons", reasons},
        {"facts", facts},
        {"counts", counts},
        {"shortest_stall_ns", json_integer(CL_SHORTEST_STALL_NS)},
        {"block_intervals", json_integer(CL_BLOCK_INTERVALS)},
        {"block_attributes", json_integer(CL_BLOCK_ATTRIBUTES)},
        {"block_contents", json_integer(CL_BLOCK_CONTENTS)},
        {"block_iterations", json_integer(CL_BLOCK_ITERATIONS)},
        {0},
    };
    return cl_record_tree(job, "about", cl_json_extend(json_object(), members));
}

/* A question to record, or else a function to call. */
typedef struct {
    const char *key; /* the route, with its parameters in order of name */
    const cl_question *question;
    const char *parameters[5];
    cl_answer_writer *write;
} task;

/* Another thread is at work on the path and then the findings (make.c). A job that waits for it
 * leaves a core idle, so each of these lists comes as late as it can. */
static const task needing_neither[] = {
    {"", &cl_profile_question, .parameters = {NULL}},
    {"/machine", &cl_machine_question, .parameters = {NULL}},
    {"/results/clock", &cl_result_question, .parameters = {"result", "clock"}},
    {"/statistics?view=names", &cl_stats_question, .parameters = {"view", "names"}},
    {"/memories", &cl_memories_question, .parameters = {NULL}},
    {"/traffic", &cl_traffic_question, .parameters = {NULL}},
    {.write = write_about},
    {.write = cl_write_annotations},
    {.write = cl_survey_edges},
    {"/statistics?view=top-down", &cl_stats_question, .parameters = {"view", "top-down"}},
    {"/statistics?view=bottom-up", &cl_stats_question, .parameters = {"view", "bottom-up"}},
    {"/efficiency", &cl_efficiency_question, .parameters = {NULL}},
};

static const task needing_path[] = {
    {"/results/slack", &cl_result_question, .parameters = {"result", "slack"}},
    {.write = cl_survey_path},
    {"/critical-path?limit=1&scope=application", &cl_path_question, .parameters = {"limit", "1"}},
    {"/critical-path?limit=1&scope=full", &cl_path_question,
     .parameters = {"limit", "1", "scope", "full"}},
    {"/critical-path/steps?pixels=2048&scope=application", &cl_steps_question,
     .parameters = {"pixels", "2048"}},
    {"/critical-path/steps?pixels=2048&scope=full", &cl_steps_question,
     .parameters = {"pixels", "2048", "scope", "full"}},
};

static const task needing_findings[] = {
    {.write = cl_write_iterations},
    {.write = cl_write_loop_efficiency},
    {"/report", &cl_report_question, .parameters = {NULL}},
    {"code", &cl_code_question, .parameters = {NULL}},
};

/* It says which passes have run. */
static const task needing_all[] = {{"/passes", &cl_passes_question, .parameters = {NULL}}};

typedef struct {
    cl_answers *answers;
    const task *tasks;
} task_list;

static int run_task(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                    cl_error *error)
{
    const task_list *list = context;
    const cl_answer_job job = {list->answers, reader, batch, error};
    const task *next = &list->tasks[index];
    return next->write ? next->write(&job)
                       : cl_record_answer(&job, next->key, next->question, next->parameters);
}

static int run_tasks(cl_answers *answers, const task *tasks, size_t count, cl_error *error)
{
    return cl_site_run(answers->site, count, run_task, &(task_list){answers, tasks}, error);
}

static int write_tracks(void *context, size_t index, cl_reader *reader, cl_site_batch *batch,
                        cl_error *error)
{
    const cl_answer_job job = {context, reader, batch, error};
    char node[24];
    char key[48];
    (void)snprintf(node, sizeof node, "%" PRId64, cl_reader_profile(reader)->nodes[index].node);
    (void)snprintf(key, sizeof key, "/tracks?node=%s", node);
    return cl_record_answer(&job, key, &cl_tracks_question, (const char *[]){"node", node, NULL});
}

int cl_site_add_answers(cl_site *site, cl_error *error)
{
    cl_answers answers = {.site = site};
    bool failed = run_tasks(&answers, needing_neither, CL_COUNT(needing_neither), error) ||
                  cl_site_run(site, site->profile->node_count, write_tracks, &answers, error) ||
                  cl_write_attributes(&answers, error) ||
                  run_tasks(&answers, needing_path, CL_COUNT(needing_path), error) ||
                  cl_write_steps(&answers, error) || cl_write_intervals(&answers, error) ||
                  run_tasks(&answers, needing_findings, CL_COUNT(needing_findings), error) ||
                  run_tasks(&answers, needing_all, CL_COUNT(needing_all), error);
    for (cl_path_scope scope = 0; scope < CL_PATH_SCOPES; scope++)
        cl_vec_free(&answers.leaf_bounds[scope]);
    cl_vec_free(&answers.blind_steps);
    cl_map_free(&answers.stalled_tops);
    cl_map_free(&answers.repeated_edges);
    return failed ? -1 : 0;
}
