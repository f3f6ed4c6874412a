/* The passes, their documents, and the slow work that is under way. */
#include <string.h>

#include "analysis/passes/results.h"
#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/http/workload.h"
#include "server/pass_list.h"

int cl_get_passes(cl_request *request)
{
    return cl_json_answer(request, cl_passes_json(request->profile));
}

/* NULL if no pass gives such a document. */
static const cl_pass *pass_asked_for(const cl_request *request)
{
    const char *wanted = cl_request_text(request, "result");
    const cl_pass *pass = cl_pass_giving(cl_passes, wanted);
    char name[CL_RESULT_NAME_SIZE];
    for (const char *list = pass ? pass->documents : NULL; cl_next_name(&list, name);) {
        if (strcmp(name, wanted) == 0)
            return pass;
    }
    return NULL;
}

bool cl_result_is_stored(const cl_request *request)
{
    const cl_pass *pass = pass_asked_for(request);
    return !pass || cl_pass_is_stored(request->profile, pass, 0);
}

int cl_get_result(cl_request *request)
{
    const char *name = cl_request_text(request, "result");
    if (!pass_asked_for(request))
        return cl_refuse(request, CL_NOT_FOUND, "no pass gives a document '%s'", name);
    return cl_json_answer(
        request, cl_document_get(request->profile, name, request->progress, &request->error));
}

int cl_get_work(cl_request *request)
{
    return cl_json_answer(
        request, json_pack("{so}", "work", cl_workload_json(request->workload, request->entry)));
}
