#include "selection/metacg.h"

#include <stdlib.h>

#include "selection/json_pull.h"
#include "selection/text_file.h"

enum { MAX_META_DEPTH = 8, MAX_KEY_SIZE = 256, MAX_KEYS = 4096 };

typedef struct {
    cl_json_pull in;
    cl_call_graph *graph;
    long version;
    cl_intern ids; /* of version 4, where number n is function n - 1 */
    char key[MAX_KEY_SIZE];
} reader;

static void check_memory(reader *file, bool failed)
{
    if (failed)
        cl_pull_fail(&file->in, "out of memory");
}

/* Of no use after a failure. */
static cl_function function_of(reader *file, const char *id)
{
    cl_call_graph *graph = file->graph;
    cl_function function =
        file->version == 4 ? cl_intern_add_text(&file->ids, id) - 1 : cl_function_named(graph, id);
    check_memory(file, function == CL_NO_FUNCTION ||
                           (function == cl_function_count(graph) &&
                            cl_vec_push(&graph->functions, (cl_function_entry){0})));
    return function;
}

/* Version 4 lists callees as the keys of an object. */
static void read_edges(reader *file, cl_function function, cl_calls *edges, bool reversed)
{
    cl_json_pull *in = &file->in;
    bool is_object = cl_pull_peek(in) == '{';
    if (!cl_pull_enter(in, is_object ? '{' : '['))
        return;
    for (;;) {
        const char *id = NULL;
        if (is_object)
            id = cl_pull_key(in);
        else if (cl_pull_item(in))
            id = cl_pull_string(in);
        if (!id)
            return;
        cl_function other = function_of(file, id);
        cl_call edge = reversed ? (cl_call){other, function} : (cl_call){function, other};
        check_memory(file, cl_vec_push(edges, edge));
        if (is_object)
            cl_pull_skip(in);
    }
}

static bool is_key(const reader *file, const char *key)
{
    return *file->key == *key && !strcmp(file->key, key);
}

static void read_value(reader *file, cl_function function)
{
    cl_json_pull *in = &file->in;
    cl_call_graph *graph = file->graph;
    bool is_string = cl_pull_peek(in) == '"';
    if (is_key(file, "callees")) {
        read_edges(file, function, &graph->calls, false);
    } else if (is_key(file, "overriddenBy") || is_key(file, "overrideMD.overriddenBy")) {
        read_edges(file, function, &graph->overrides, false);
    } else if (is_key(file, "overrides") || is_key(file, "overriddenFunctions") ||
               is_key(file, "overrideMD.overrides")) {
        read_edges(file, function, &graph->overrides, true);
    } else if (is_string && file->version == 4 && is_key(file, "functionName")) {
        check_memory(file, cl_function_set_name(graph, function, cl_pull_string(in)));
    } else if (is_string && (is_key(file, "origin") || is_key(file, "fileProperties.origin"))) {
        check_memory(file, cl_function_set_file(graph, function, cl_pull_string(in)));
    } else {
        double value = cl_pull_number(in);
        if (!isnan(value))
            check_memory(file,
                         cl_metric_set(graph, cl_metric_named(graph, file->key), function, value));
        if (graph->columns.count > MAX_KEYS)
            cl_pull_fail(in, "too many different keys of metadata");
    }
}

/* Nested members get keys with dots. The members of loopCallDepth are about calls. */
static void read_function(reader *file, const char *id)
{
    cl_json_pull *in = &file->in;
    cl_function function = function_of(file, id);
    if (!cl_pull_enter(in, '{'))
        cl_pull_fail(in, "expected an object about a function: is this a MetaCG file?");
    size_t prefixes[MAX_META_DEPTH] = {0};
    for (size_t depth = 1; depth && !in->problem;) {
        const char *member = cl_pull_key(in);
        if (!member) {
            depth--;
            continue;
        }
        size_t size = prefixes[depth - 1] + strlen(member);
        if (size + 2 > MAX_KEY_SIZE) {
            cl_pull_skip(in);
            continue;
        }
        memcpy(file->key + prefixes[depth - 1], member, strlen(member) + 1);
        if (cl_pull_peek(in) == '{' && depth < MAX_META_DEPTH && !is_key(file, "callees") &&
            !is_key(file, "loopCallDepth")) {
            prefixes[depth++] = is_key(file, "meta") ? 0 : size + 1;
            file->key[size] = '.';
            cl_pull_enter(in, '{');
        } else {
            read_value(file, function);
        }
    }
}

static void read_functions(reader *file)
{
    if (!cl_pull_enter(&file->in, '{'))
        cl_pull_fail(&file->in, "expected an object of functions: is this a MetaCG file?");
    for (const char *id; (id = cl_pull_key(&file->in));)
        read_function(file, id);
}

/* The functions may be under "nodes", or directly in the graph. */
static void read_version_4(reader *file)
{
    if (!cl_pull_enter(&file->in, '{'))
        return;
    for (const char *key; (key = cl_pull_key(&file->in));) {
        if (!strcmp(key, "nodes"))
            read_functions(file);
        else if (!strcmp(key, "meta"))
            cl_pull_skip(&file->in);
        else
            read_function(file, key);
    }
    for (size_t i = 0; i < file->graph->functions.count; i++) {
        if (!file->graph->functions.items[i].name)
            cl_pull_fail(&file->in, "an id that is used above has no functionName");
    }
}

/* The header usually comes last. 0 if it gives no version. */
static long find_version(const char *text)
{
    const char *header = strstr(text, "\"_MetaCG\"");
    if (!header)
        return 1;
    cl_json_pull in = {.at = header, .is_first = true};
    long version = 0;
    if (cl_pull_key(&in) && cl_pull_enter(&in, '{')) {
        for (const char *key; (key = cl_pull_key(&in));) {
            if (!strcmp(key, "version"))
                version = strtol(cl_pull_string(&in), NULL, 10);
            else
                cl_pull_skip(&in);
        }
    }
    cl_buffer_free(&in.string);
    return version;
}

static void read_graph(reader *file)
{
    if (!cl_pull_enter(&file->in, '{'))
        cl_pull_fail(&file->in, "expected an object");
    for (const char *key; (key = cl_pull_key(&file->in));) {
        bool is_graph = !strcmp(key, "_CG");
        if (is_graph && file->version == 1)
            cl_pull_fail(&file->in, "there is no _MetaCG header: is the file cut short?");
        else if (file->version == 1)
            read_function(file, key);
        else if (!is_graph)
            cl_pull_skip(&file->in);
        else if (file->version == 4)
            read_version_4(file);
        else
            read_functions(file);
    }
    if (cl_pull_peek(&file->in))
        cl_pull_fail(&file->in, "text follows the graph");
}

int cl_metacg_parse(cl_call_graph *graph, const char *text, cl_error *error)
{
    reader file = {.in = {.at = text}, .graph = graph, .version = find_version(text)};
    if (file.version != 1 && file.version != 2 && file.version != 4)
        return cl_fail(error, "MetaCG's versions 1, 2 and 4 can be read, and this is none of them");
    read_graph(&file);
    cl_buffer_free(&file.in.string);
    cl_intern_free(&file.ids);
    return file.in.problem ? cl_fail(error, "byte %td: %s", file.in.at - text, file.in.problem) : 0;
}

int cl_metacg_read(cl_call_graph *graph, const char *path, cl_error *error)
{
    cl_buffer content = {0};
    const char *text = cl_text_file_read(path, SIZE_MAX, &content, error);
    int status = text ? cl_metacg_parse(graph, text, error) : -1;
    if (text && status)
        cl_error_prefix(error, "%s", path);
    cl_buffer_free(&content);
    return status;
}
