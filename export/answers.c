#include "export/answers.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/vec.h"
#include "server/api/routes.h"

typedef struct {
    const char *route; /* as static/offline/routes.js looks it up */
    int (*handle)(cl_request *request);
    cl_capture parameters[2];
} question;

/* Passes come first, so that each interval's details hold what they found. */
static const question about_the_run[] = {
    {"/critical-path?scope=application", cl_get_path, {{"limit", "1"}}},
    {"/critical-path?scope=full", cl_get_path, {{"limit", "1"}, {"scope", "full"}}},
    {"/critical-path/steps?scope=application", cl_get_path_steps, {{"limit", "100000"}}},
    {"/critical-path/steps?scope=full",
     cl_get_path_steps,
     {{"limit", "100000"}, {"scope", "full"}}},
    {"/results/slack", cl_get_result, {{"result", "slack"}}},
    {"/results/findings", cl_get_result, {{"result", "findings"}}},
    {"/results/clock", cl_get_result, {{"result", "clock"}}},
    {"/statistics?view=names", cl_get_statistics, {{"view", "names"}}},
    {"/statistics?view=top-down", cl_get_statistics, {{"view", "top-down"}}},
    {"/statistics?view=bottom-up", cl_get_statistics, {{"view", "bottom-up"}}},
    {"", .handle = cl_get_profile},
    {"/tracks", .handle = cl_get_tracks},
    {"/machine", .handle = cl_get_machine},
    {"/memories", .handle = cl_get_memories},
    {"/traffic", .handle = cl_get_traffic},
    {"/passes", .handle = cl_get_passes},
};

typedef struct {
    cl_request blank;
    cl_buffer *out;
    cl_error *error;
} answering;

static int add_answer(const answering *to, const question *asked)
{
    cl_request request = to->blank;
    for (size_t i = 0; i < CL_COUNT(asked->parameters); i++)
        request.captures[request.capture_count++] = asked->parameters[i];
    int status = asked->handle(&request);
    if (status)
        *to->error = request.error;
    cl_buffer_printf(to->out, "%s\t", asked->route);
    cl_buffer_add(to->out, request.body.bytes, request.body.size);
    cl_buffer_add_text(to->out, "\n");
    if (!status && (request.body.failed || to->out->failed))
        status = cl_fail_memory(to->error);
    cl_buffer_free(&request.body);
    return status;
}

static int add_interval(const answering *to, int64_t id)
{
    char route[CL_CAPTURE_SIZE];
    question asked = {route, cl_get_interval, {{"interval", ""}, {"limit", "100"}}};
    (void)snprintf(asked.parameters[0].text, CL_CAPTURE_SIZE, "%" PRId64, id);
    (void)snprintf(route, sizeof route, "/intervals/%" PRId64, id);
    if (add_answer(to, &asked))
        return -1;
    asked.handle = cl_get_why;
    (void)snprintf(route, sizeof route, "/intervals/%" PRId64 "/why", id);
    return add_answer(to, &asked);
}

static int add_all(const answering *to, cl_progress *progress)
{
    for (size_t i = 0; i < CL_COUNT(about_the_run); i++) {
        if (add_answer(to, &about_the_run[i]))
            return -1;
    }
    const cl_profile *profile = to->blank.profile;
    cl_progress_stage(progress, "Writing");
    cl_progress_begin(progress, profile->interval_count);
    for (size_t i = 0; i < profile->node_count; i++) {
        for (uint32_t index = 1; index <= profile->nodes[i].interval_count; index++) {
            if (cl_progress_check(progress, to->error))
                return -1;
            if (add_interval(to, cl_id(profile->nodes[i].node, index)))
                return -1;
            cl_progress_add(progress, 1);
        }
    }
    return 0;
}

int cl_add_answers(const char *profile_path, const char *name, cl_buffer *out,
                   cl_progress *progress, cl_error *error)
{
    cl_catalog catalog = {0};
    cl_entry *entry = cl_catalog_add(&catalog, "export", name, NULL);
    cl_profile *profile = NULL;
    int status = entry ? cl_profile_open(profile_path, CL_CLOCK_ALIGNED, &profile, error)
                       : cl_fail_memory(error);
    if (status || cl_entry_set_ready(entry, profile, error)) {
        cl_profile_close(profile);
        cl_catalog_free(&catalog);
        return -1;
    }
    cl_reader *reader = cl_entry_borrow_reader(entry);
    answering to = {{.entry = entry, .profile = profile, .reader = reader}, out, error};
    status = add_all(&to, progress);
    cl_entry_return_reader(entry, reader);
    cl_catalog_free(&catalog);
    return status;
}
