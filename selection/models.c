#include "selection/models.h"

#include <jansson.h>
#include <stdio.h>

#include "base/text_file.h"
#include "selection/signature.h"

static int add_metrics(cl_call_graph *graph, cl_function function, json_t *model)
{
    for (void *at = json_object_iter(model); at; at = json_object_iter_next(model, at)) {
        const json_t *value = json_object_iter_value(at);
        char key[64];
        (void)snprintf(key, sizeof key, "model.%.50s", json_object_iter_key(at));
        if (json_is_number(value) &&
            cl_metric_set(graph, cl_metric_named(graph, key), function, json_number_value(value)))
            return -1;
    }
    return 0;
}

/* Models have the names that a profile shows, and a graph has mangled ones. A model that finds
 * its function is removed from `by_name`. */
static int join_demangled(cl_call_graph *graph, json_t *by_name)
{
    cl_signature signature = {0};
    int status = 0;
    for (cl_function function = 0; function < cl_function_count(graph) && !status; function++) {
        status = cl_signature_read(&signature, cl_function_name(graph, function));
        if (status || !signature.demangled)
            continue;
        const char *name =
            json_object_get(by_name, signature.whole) ? signature.whole : signature.name;
        json_t *model = json_object_get(by_name, name);
        if (model && cl_function_find(graph, name) == CL_NO_FUNCTION)
            status = add_metrics(graph, function, model) || json_object_del(by_name, name);
    }
    cl_signature_free(&signature);
    return status;
}

static int join(cl_call_graph *graph, json_t *by_name)
{
    if (join_demangled(graph, by_name))
        return -1;
    for (void *at = json_object_iter(by_name); at; at = json_object_iter_next(by_name, at)) {
        cl_function function = cl_function_named(graph, json_object_iter_key(at));
        if (function == CL_NO_FUNCTION || add_metrics(graph, function, json_object_iter_value(at)))
            return -1;
    }
    return 0;
}

static int index_models(const json_t *models, json_t *by_name, cl_error *error)
{
    if (!json_array_size(models))
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "it has no models; write it with critline model --json");
    for (size_t i = 0; i < json_array_size(models); i++) {
        json_t *model = json_array_get(models, i);
        const char *name = json_string_value(json_object_get(model, "name"));
        if (!name || !json_is_number(json_object_get(model, "predicted")))
            return cl_fail_as(error, CL_BAD_PARAMETER, "model %zu lacks its name or its prediction",
                              i + 1);
        if (json_object_set(by_name, name, model))
            return cl_fail_memory(error);
    }
    return 0;
}

int cl_models_read(cl_call_graph *graph, const char *path, cl_error *error)
{
    cl_buffer content = {0};
    json_error_t fault;
    const char *text = cl_text_file_read(path, SIZE_MAX, &content, error);
    json_t *document = text ? json_loads(text, 0, &fault) : NULL;
    cl_buffer_free(&content);
    if (!text)
        return -1;
    if (!document)
        return cl_fail_as(error, CL_BAD_PARAMETER, "%s:%d: %s", path, fault.line, fault.text);
    json_t *by_name = json_object();
    int status = index_models(json_object_get(document, "models"), by_name, error);
    if (status)
        cl_error_prefix(error, "%s", path);
    else if (join(graph, by_name))
        status = cl_fail_memory(error);
    json_decref(by_name);
    json_decref(document);
    return status;
}
