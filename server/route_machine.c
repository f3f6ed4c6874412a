/* What a run ran on. */
#include "analysis/machine.h"
#include "server/json.h"
#include "server/routes.h"

int cl_get_machine(cl_request *request)
{
    return cl_json_answer(request, cl_machine_json(request->reader, &request->error));
}
