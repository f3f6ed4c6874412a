/* The file can be far larger than the graph, so it is read in one pass and no tree is built.
 * The first mistake is kept in the reader, and from then on every list seems to end. */
#include "selection/metacg.h"

#include <stdlib.h>

#include "base/json_scan.h"
#include "base/text_file.h"

enum { MAX_META_DEPTH = 8, MAX_KEY_SIZE = 256, MAX_KEYS = 4096 };

typedef struct {
    cl_json_scan scan;
    char *tidy;          /* where the scan copies each value */
    cl_buffer text;      /* the last string that had escapes, with them undone */
    bool is_first;       /* a list has just been entered, so no comma is due */
    const char *problem; /* the first mistake, or NULL */
    cl_call_graph *graph;
    long version;
    cl_intern ids;          /* version 4 names functions by id; id number n is function n - 1 */
    char key[MAX_KEY_SIZE]; /* of the value at hand, after those of the objects around it */
} reader;

static const char no_memory[] = "out of memory";

static void require(reader *file, bool holds, const char *problem)
{
    if (!holds && !file->problem)
        file->problem = *file->scan.at ? problem : "the file ends too soon";
}

/* The first byte of the next value. It is 0 at the end, and after a mistake. */
static uint8_t peek(reader *file)
{
    if (file->problem)
        return 0;
    file->scan.at = cl_json_skip_space(file->scan.at);
    return *file->scan.at;
}

static bool take(reader *file, uint8_t wanted)
{
    bool is_there = peek(file) == wanted;
    file->scan.at += is_there;
    return is_there;
}

/* The next value as a C string of tidy JSON, or "null" after a mistake. */
static cl_tidy next_value(reader *file)
{
    file->scan.out = file->tidy;
    require(file, peek(file) && cl_json_copy_value(&file->scan), "expected a value");
    *file->scan.out = '\0';
    size_t size = (size_t)(file->scan.out - file->tidy);
    return file->problem ? (cl_tidy){"null", strlen("null")} : (cl_tidy){file->tidy, size};
}

/* The text lasts until the next value is read. */
static const char *next_string(reader *file)
{
    require(file, peek(file) == '"', "expected a string");
    cl_tidy content = cl_tidy_unquoted(next_value(file));
    if (!memchr(content.bytes, '\\', content.size)) {
        file->tidy[content.size + 1] = '\0'; /* in place of the closing quote */
        return content.bytes;
    }
    file->text.size = 0;
    cl_tidy_add_text(&file->text, content);
    const char *text = cl_buffer_text(&file->text);
    require(file, text, no_memory);
    return text ? text : "";
}

/* True is 1 and false is 0. What is neither that nor a number gives NAN. */
static double next_number(reader *file)
{
    const char *value = next_value(file).bytes;
    if (*value == 't' || *value == 'f')
        return *value == 't';
    return *value == '-' || (*value >= '0' && *value <= '9') ? strtod(value, NULL) : NAN;
}

/* Enters the next value if it starts with `bracket`, and otherwise skips it. */
static bool enter(reader *file, uint8_t bracket)
{
    file->is_first = take(file, bracket);
    if (!file->is_first)
        next_value(file);
    return file->is_first;
}

static bool has_more(reader *file, uint8_t closer)
{
    bool is_first = file->is_first;
    file->is_first = false;
    if (take(file, closer))
        return false;
    require(file, is_first || take(file, ','), "expected a comma");
    return !file->problem;
}

/* The object's next key, or NULL at its end. */
static const char *next_key(reader *file)
{
    if (!has_more(file, '}'))
        return NULL;
    const char *key = next_string(file);
    require(file, take(file, ':'), "expected a colon");
    return file->problem ? NULL : key;
}

/* Adds the function if it is new. After a mistake the result must not be used. */
static cl_function function_of(reader *file, const char *id)
{
    cl_call_graph *graph = file->graph;
    cl_function function =
        file->version == 4 ? cl_intern_add_text(&file->ids, id) - 1 : cl_function_named(graph, id);
    require(file, function != CL_NO_FUNCTION, no_memory);
    if (function == cl_function_count(graph))
        require(file, !cl_vec_push(&graph->functions, (cl_function_entry){0}), no_memory);
    return function;
}

/* Version 4 lists callees as the keys of an object. */
static void read_edges(reader *file, cl_function function, cl_calls *edges, bool reversed)
{
    bool is_object = peek(file) == '{';
    if (!enter(file, is_object ? '{' : '['))
        return;
    for (;;) {
        const char *id = NULL;
        if (is_object)
            id = next_key(file);
        else if (has_more(file, ']'))
            id = next_string(file);
        if (!id)
            return;
        cl_function other = function_of(file, id);
        cl_call edge = reversed ? (cl_call){other, function} : (cl_call){function, other};
        require(file, !cl_vec_push(edges, edge), no_memory);
        if (is_object)
            next_value(file);
    }
}

static bool is_key(const reader *file, const char *key)
{
    return *file->key == *key && !strcmp(file->key, key);
}

static void read_value(reader *file, cl_function function)
{
    cl_call_graph *graph = file->graph;
    bool is_string = peek(file) == '"';
    if (is_key(file, "callees")) {
        read_edges(file, function, &graph->calls, false);
    } else if (is_key(file, "overriddenBy") || is_key(file, "overrideMD.overriddenBy")) {
        read_edges(file, function, &graph->overrides, false);
    } else if (is_key(file, "overrides") || is_key(file, "overriddenFunctions") ||
               is_key(file, "overrideMD.overrides")) {
        read_edges(file, function, &graph->overrides, true);
    } else if (is_string && file->version == 4 && is_key(file, "functionName")) {
        require(file, !cl_function_set_name(graph, function, next_string(file)), no_memory);
    } else if (is_string && (is_key(file, "origin") || is_key(file, "fileProperties.origin"))) {
        require(file, !cl_function_set_file(graph, function, next_string(file)), no_memory);
    } else {
        double value = next_number(file);
        if (!isnan(value))
            require(file, !cl_metric_set(graph, cl_metric_named(graph, file->key), function, value),
                    no_memory);
        require(file, graph->columns.count <= MAX_KEYS, "too many different keys of metadata");
    }
}

/* Nested members become metrics whose keys have dots. loopCallDepth is left out, because its keys
 * are the names of callees. */
static void read_function(reader *file, const char *id)
{
    cl_function function = function_of(file, id);
    require(file, enter(file, '{'), "expected an object about a function: is this a MetaCG file?");
    size_t prefixes[MAX_META_DEPTH] = {0};
    for (size_t depth = 1; depth && !file->problem;) {
        const char *member = next_key(file);
        if (!member) {
            depth--;
            continue;
        }
        size_t size = prefixes[depth - 1] + strlen(member);
        if (size + 2 > MAX_KEY_SIZE) {
            next_value(file);
            continue;
        }
        memcpy(file->key + prefixes[depth - 1], member, strlen(member) + 1);
        if (peek(file) == '{' && depth < MAX_META_DEPTH && !is_key(file, "callees") &&
            !is_key(file, "loopCallDepth")) {
            prefixes[depth++] = is_key(file, "meta") ? 0 : size + 1;
            file->key[size] = '.';
            enter(file, '{');
        } else {
            read_value(file, function);
        }
    }
}

static void read_functions(reader *file)
{
    require(file, enter(file, '{'), "expected an object of functions: is this a MetaCG file?");
    for (const char *id; (id = next_key(file));)
        read_function(file, id);
}

/* The functions may be under "nodes", or directly in the graph. */
static void read_version_4(reader *file)
{
    if (!enter(file, '{'))
        return;
    for (const char *key; (key = next_key(file));) {
        if (!strcmp(key, "nodes"))
            read_functions(file);
        else if (!strcmp(key, "meta"))
            next_value(file);
        else
            read_function(file, key);
    }
    for (size_t i = 0; i < file->graph->functions.count; i++)
        require(file, file->graph->functions.items[i].name,
                "an id that is used above has no functionName");
}

/* The header usually comes last, and the rest cannot be read without it. Version 1 has none. A
 * header that gives no version counts as 0. */
static long find_version(reader *file, const char *text)
{
    const char *header = strstr(text, "\"_MetaCG\"");
    if (!header)
        return 1;
    long version = 0;
    file->scan.at = (const uint8_t *)header;
    file->is_first = true;
    if (next_key(file) && enter(file, '{')) {
        for (const char *key; (key = next_key(file));) {
            if (!strcmp(key, "version"))
                version = strtol(next_string(file), NULL, 10);
            else
                next_value(file);
        }
    }
    file->problem = NULL; /* the main pass will meet it again */
    return version;
}

static void read_graph(reader *file)
{
    require(file, enter(file, '{'), "expected an object");
    for (const char *key; (key = next_key(file));) {
        bool is_graph = !strcmp(key, "_CG");
        require(file, !is_graph || file->version != 1,
                "there is no _MetaCG header: is the file cut short?");
        if (file->version == 1)
            read_function(file, key);
        else if (!is_graph)
            next_value(file);
        else if (file->version == 4)
            read_version_4(file);
        else
            read_functions(file);
    }
    require(file, !peek(file), "text follows the graph");
}

static int read_text(reader *file, const char *text, cl_error *error)
{
    file->version = find_version(file, text);
    if (file->version != 1 && file->version != 2 && file->version != 4)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "MetaCG's versions 1, 2 and 4 can be read, and this is none of them");
    file->scan.at = (const uint8_t *)text;
    read_graph(file);
    if (file->problem == no_memory)
        return cl_fail_memory(error);
    if (file->problem)
        return cl_fail_as(error, CL_BAD_PARAMETER, "byte %td: %s",
                          (const char *)file->scan.at - text, file->problem);
    return 0;
}

int cl_metacg_parse(cl_call_graph *graph, cl_buffer *content, cl_error *error)
{
    assert(!cl_function_count(graph) && "the graph must be empty");
    static const char padding[CL_JSON_SLACK] = {0};
    cl_buffer_add(content, padding, sizeof padding);
    /* This is room for the worst case. Only the pages that the largest value needs are touched. */
    reader file = {.tidy = malloc(CL_JSON_GROWTH * content->size), .graph = graph};
    int status = file.tidy && !content->failed ? read_text(&file, (char *)content->bytes, error)
                                               : cl_fail_memory(error);
    free(file.tidy);
    cl_buffer_free(&file.text);
    cl_intern_free(&file.ids);
    return status;
}

int cl_metacg_read(cl_call_graph *graph, const char *path, cl_error *error)
{
    cl_buffer content = {0};
    const char *text = cl_text_file_read(path, SIZE_MAX, &content, error);
    int status = text ? cl_metacg_parse(graph, &content, error) : -1;
    if (text && status)
        cl_error_prefix(error, "%s", path);
    cl_buffer_free(&content);
    return status;
}
