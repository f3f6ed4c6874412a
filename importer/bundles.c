/* From files that each hold some processes to a log for each of those. */
#include "importer/inputs.h"

static int list_logs(const cl_inputs *files, const cl_bundle *bundle, cl_inputs *nodes)
{
    int64_t share = bundle->size / (int64_t)bundle->nodes.count;
    for (size_t i = 0; i < bundle->nodes.count; i++) {
        cl_log log = files->logs.items[bundle->nodes.items[i].file];
        log.header = bundle->nodes.items[i].header;
        log.size = share;
        if (cl_vec_push(&nodes->logs, log))
            return -1;
    }
    return 0;
}

int cl_inputs_unbundle(const cl_inputs *files, cl_bundle *bundle, cl_inputs *nodes, cl_error *error)
{
    CL_VEC(const char *) paths = {0};
    int status = 0;
    for (size_t i = 0; i < files->logs.count && !status; i++) {
        bundle->size += files->logs.items[i].size;
        status = cl_vec_push(&paths, files->logs.items[i].path) ? cl_fail_memory(error) : 0;
    }
    nodes->is_forced = files->is_forced;
    bundle->paths = paths.items;
    bundle->count = paths.count;
    bundle->warnings = &nodes->warnings;
    cl_warnings_gather(&nodes->warnings, &files->warnings);
    if (!status)
        status = files->logs.items->format->bundle->load(bundle, error);
    if (!status && bundle->nodes.count > CL_MAX_NODES)
        status = cl_fail(error, "the logs have more than %d processes", CL_MAX_NODES);
    if (!status)
        status = list_logs(files, bundle, nodes) ? cl_fail_memory(error)
                                                 : cl_inputs_check_run(nodes, error);
    bundle->paths = NULL;
    cl_vec_free(&paths);
    cl_vec_free(&bundle->nodes);
    return status;
}
