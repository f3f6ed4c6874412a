/* Models of growth over this profile and others. See docs/models.md. */
#include "analysis/models/experiment.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/page.h"
#include "server/sharing/shares.h"

enum { MAX_OTHER_RUNS = CL_MAX_MODEL_SIZES - 1 };

static int read_size(cl_request *request, const char *name, double *size)
{
    const char *text = cl_request_text(request, name);
    if (!text || cl_model_size_parse(text, '\0', size))
        return 0;
    return cl_refuse(request, CL_BAD_PARAMETER,
                     "'%s' must be a number from 1e-9 to 1e18, not '%.64s'", name, text);
}

static int add_entry(cl_request *request, cl_experiment *experiment, cl_entry *entry, double size)
{
    if (entry->state != CL_ENTRY_READY)
        return cl_refuse(request, CL_NOT_READY, "%s has not been imported", entry->name);
    if (cl_entry_open(request->catalog, entry, &request->error)) {
        request->error.code = CL_NOT_READY;
        return -1;
    }
    return cl_experiment_add_run(experiment, entry->profile, size, request->progress,
                                 &request->error);
}

/* `run` is "ID" or "SIZE=ID". */
static int add_run(cl_request *request, cl_experiment *experiment, const char *run)
{
    double size = 0;
    const char *id = strchr(run, '=') ? cl_model_size_parse(run, '=', &size) : run;
    if (!id)
        return cl_refuse(request, CL_BAD_PARAMETER,
                         "a run's size must be a number from 1e-9 to 1e18, not as in '%.64s'", run);
    if (!cl_may_see(request, id))
        return cl_refuse(request, CL_FORBIDDEN, "a share link only lets you read its own profile");
    cl_entry *entry = cl_catalog_find(request->catalog, id);
    if (!entry)
        return cl_refuse(request, CL_NOT_FOUND, "there is no profile '%.64s'", id);
    int status = add_entry(request, experiment, entry, size);
    cl_entry_release(entry);
    return status;
}

static int add_runs(cl_request *request, cl_experiment *experiment)
{
    const char *runs[MAX_OTHER_RUNS];
    size_t count = cl_request_texts(request, "run", runs, MAX_OTHER_RUNS);
    if (count > MAX_OTHER_RUNS)
        return cl_refuse(request, CL_BAD_PARAMETER, "at most %d runs can be modelled here",
                         CL_MAX_MODEL_SIZES);
    double size = 0;
    if (read_size(request, "size", &size) || add_entry(request, experiment, request->entry, size))
        return -1;
    for (size_t i = 0; i < count; i++) {
        if (add_run(request, experiment, runs[i] ? runs[i] : ""))
            return -1;
    }
    return 0;
}

int cl_get_models(cl_request *request)
{
    cl_experiment experiment = {.metric = cl_request_text(request, "metric")};
    double at = 0;
    cl_page page;
    if (read_size(request, "at", &at) || cl_page_read_optional(request, &page))
        return -1;
    if (cl_run_metric_check(experiment.metric, &request->error)) {
        request->error.code = CL_BAD_PARAMETER;
        return -1;
    }
    json_t *answer = NULL;
    if (!add_runs(request, &experiment)) {
        answer = cl_experiment_answer(&experiment, at, &request->error);
        if (!answer)
            request->error.code = CL_BAD_PARAMETER;
    }
    cl_experiment_free(&experiment);
    return answer ? cl_json_answer(request, cl_page_cut(page, answer, "models")) : -1;
}
