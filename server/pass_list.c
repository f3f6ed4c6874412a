#include "server/pass_list.h"

#include "analysis/passes/results.h"

bool cl_pass_is_stored(const cl_profile *profile, const cl_pass *pass, int64_t subject)
{
    return cl_results_are_stored(profile, pass, &CL_WHOLE_RUN, subject);
}

static json_t *list_names(const char *names)
{
    json_t *list = json_array();
    char name[CL_RESULT_NAME_SIZE];
    while (list && cl_next_name(&names, name)) {
        if (json_array_append_new(list, json_string(name))) {
            json_decref(list);
            list = NULL;
        }
    }
    return list;
}

static json_t *describe_pass(const cl_profile *profile, const cl_pass *pass)
{
    const cl_json_member gives[] = {
        {"facts", list_names(pass->facts)},
        {"documents", list_names(pass->documents)},
        {0},
    };
    const cl_json_member members[] = {
        {"name", json_string(pass->name)},
        {"summary", json_string(pass->summary)},
        {"needs", list_names(pass->needs)},
        {"gives", cl_json_extend(json_object(), gives)},
        {"stored", profile ? json_boolean(cl_pass_is_stored(profile, pass, 0)) : json_null()},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

json_t *cl_passes_json(const cl_profile *profile)
{
    json_t *list = json_array();
    for (const cl_pass *const *pass = cl_passes; *pass && list; pass++) {
        if (json_array_append_new(list, describe_pass(profile, *pass))) {
            json_decref(list);
            list = NULL;
        }
    }
    return json_pack("{so}", "passes", list);
}
