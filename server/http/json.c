#include "server/http/json.h"

json_t *cl_json_input(cl_request *request)
{
    json_error_t problem;
    const char *text = cl_buffer_text(&request->input);
    json_t *tree = json_loadb(text, request->input.size, JSON_REJECT_DUPLICATES, &problem);
    if (json_is_object(tree))
        return tree;
    (void)cl_refuse(request, CL_BAD_PARAMETER, "the body must be a JSON object%s%s",
                    tree ? "" : ": ", tree ? "" : problem.text);
    json_decref(tree);
    return NULL;
}

int cl_json_answer(cl_request *request, json_t *tree)
{
    int result = cl_json_add_tree(&request->body, tree);
    json_decref(tree);
    if (result && !request->error.message[0])
        cl_error_set_memory(&request->error);
    return result;
}
