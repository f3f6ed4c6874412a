/* What a run ran on. */
#include "analysis/machine/machine.h"
#include "server/api/routes.h"
#include "server/http/json.h"

int cl_get_machine(cl_request *request)
{
    return cl_json_answer(request, cl_machine_json(request->reader, &request->error));
}
