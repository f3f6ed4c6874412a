/* The logs of one run, as an import takes them. importer/runs/ finds them. */
#include "importer/inputs.h"

#include <assert.h>
#include <stdlib.h>
#include <xxhash.h>

#include "base/file.h"
#include "importer/containers/containers.h"
#include "importer/runs/file_names.h"

void cl_inputs_free(cl_inputs *inputs)
{
    if (!inputs)
        return;
    for (size_t i = 0; i < inputs->paths.count; i++)
        free(inputs->paths.items[i]);
    for (size_t i = 0; i < inputs->members.count; i++)
        free(inputs->members.items[i]);
    cl_vec_free(&inputs->members);
    cl_vec_free(&inputs->paths);
    cl_vec_free(&inputs->logs);
    cl_vec_free(&inputs->supplements);
    cl_warnings_free(&inputs->warnings);
    cl_containers_release(inputs->containers);
    free(inputs);
}

size_t cl_inputs_count(const cl_inputs *inputs)
{
    return inputs->paths.count;
}

const char *cl_inputs_path(const cl_inputs *inputs, size_t index)
{
    return inputs->paths.items[index];
}

uint64_t cl_inputs_stamp(const cl_inputs *inputs, const char *path)
{
    uint64_t stamp = cl_containers_stamp(inputs->containers, path);
    return stamp ? stamp : cl_file_stamp(path);
}

uint64_t cl_inputs_decisions(const cl_inputs *inputs)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < inputs->logs.count; i++) {
        const cl_log *log = &inputs->logs.items[i];
        int64_t facts[] = {log->header.node, log->header.is_named_rank, log->size,
                           log->format->bundle ? cl_rank_in_path(log->path) : -1};
        hash = XXH3_64bits_withSeed(facts, sizeof facts, hash);
    }
    for (size_t i = 0; i < inputs->warnings.list.count; i++) {
        const char *code = inputs->warnings.list.items[i].code;
        hash = XXH3_64bits_withSeed(code, strlen(code), hash);
    }
    return hash;
}

bool cl_inputs_are_by_node(const cl_inputs *inputs)
{
    const cl_format *format = inputs->logs.items->format;
    return !format->archive && !format->bundle;
}

int64_t cl_inputs_node(const cl_inputs *inputs, size_t index)
{
    for (size_t i = 0; i < inputs->logs.count; i++) {
        if (inputs->logs.items[i].path == inputs->paths.items[index])
            return inputs->logs.items[i].header.node;
    }
    return -1;
}

const char *cl_inputs_member(const cl_inputs *inputs, size_t index)
{
    return index < inputs->members.count ? inputs->members.items[index] : NULL;
}

static bool lists(const int64_t *nodes, size_t count, int64_t node)
{
    for (size_t i = 0; i < count; i++) {
        if (nodes[i] == node)
            return true;
    }
    return false;
}

static void forget_log(cl_inputs *inputs, const cl_log *log)
{
    size_t kept = 0;
    for (size_t i = 0; i < inputs->supplements.count; i++) {
        if (inputs->supplements.items[i].path != log->path)
            inputs->supplements.items[kept++] = inputs->supplements.items[i];
    }
    inputs->supplements.count = kept;
    kept = 0;
    for (size_t i = 0; i < inputs->paths.count; i++) {
        if (inputs->paths.items[i] == log->path)
            free(inputs->paths.items[i]);
        else
            inputs->paths.items[kept++] = inputs->paths.items[i];
    }
    inputs->paths.count = kept;
}

static void forget_warning(cl_warnings *warnings, const char *code)
{
    size_t kept = 0;
    for (size_t i = 0; i < warnings->list.count; i++) {
        if (strcmp(warnings->list.items[i].code, code) == 0)
            free(warnings->list.items[i].message);
        else
            warnings->list.items[kept++] = warnings->list.items[i];
    }
    warnings->list.count = kept;
}

int cl_inputs_keep_nodes(cl_inputs *inputs, const int64_t *nodes, size_t count, cl_error *error)
{
    assert(count && cl_inputs_are_by_node(inputs));
    size_t kept = 0;
    for (size_t i = 0; i < inputs->logs.count; i++) {
        cl_log log = inputs->logs.items[i];
        if (lists(nodes, count, log.header.node))
            inputs->logs.items[kept++] = log;
        else
            forget_log(inputs, &log);
    }
    assert(kept);
    inputs->logs.count = kept;
    forget_warning(&inputs->warnings, "missing_nodes");
    return cl_inputs_check_run(inputs, error);
}
