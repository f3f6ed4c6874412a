#include "analysis/sources/clues.h"

#include <inttypes.h>

#include "analysis/sources/lines.h"
#include "base/json_scan.h"
#include "schema/metadata.h"

/* The members of one object that bear on its line. */
typedef struct {
    cl_tidy file, line, label, stack, inner, launched, operation_kind;
} members;

static members members_of(cl_tidy object)
{
    members found = {0};
    cl_tidy key, value;
    if (!cl_tidy_is_object(object))
        return found;
    while (cl_tidy_next_member(&object, &key, &value)) {
        if (cl_tidy_is(key, "file") || cl_tidy_is(key, "filename") || cl_tidy_is(key, "fileName") ||
            cl_tidy_is(key, "src_file") || cl_tidy_is(key, "url"))
            found.file = value;
        else if (cl_tidy_is(key, "line") || cl_tidy_is(key, "lineno") ||
                 cl_tidy_is(key, "lineNumber") || cl_tidy_is(key, "line_number") ||
                 cl_tidy_is(key, "src_line"))
            found.line = value;
        else if (cl_tidy_is(key, CL_OPERATION_LINE_KEY))
            found.label = value;
        else if (cl_tidy_is(key, "Call stack"))
            found.stack = value;
        else if (cl_tidy_is(key, "provenance_details") || cl_tidy_is(key, "data"))
            found.inner = value;
        else if (cl_tidy_is(key, "launches"))
            found.launched = value;
        else if (cl_tidy_is(key, "operation_kind"))
            found.operation_kind = value;
    }
    return found;
}

/* The text of a JSON string, or "" for any other value. It lasts until the next call. */
static const char *text_of(cl_clues *clues, cl_tidy value)
{
    clues->text.size = 0;
    if (value.size && *value.bytes == '"')
        cl_tidy_add_text(&clues->text, cl_tidy_unquoted(value));
    const char *text = cl_buffer_text(&clues->text);
    return text ? text : "";
}

static uint32_t number_of(cl_names *names, const char *text)
{
    return text && *text ? cl_names_of_text(names, text) : 0;
}

static bool add_file_and_line(cl_clues *clues, members found)
{
    int64_t number;
    if (!found.file.size || !cl_tidy_decimal(found.line, 0, &number) || number <= 0)
        return false;
    const char *file = text_of(clues, found.file);
    if (*file)
        cl_buffer_printf(&clues->line, "%s:%" PRId64, file, number);
    return *file;
}

/* Leaves the line, or nothing, in `clues->line`. */
static void find_line(cl_clues *clues, members found)
{
    clues->line.size = 0;
    if (add_file_and_line(clues, found) || add_file_and_line(clues, members_of(found.inner)))
        return;
    if (found.label.size)
        cl_buffer_add_text(&clues->line, text_of(clues, found.label));
    else if (found.stack.size)
        cl_line_of_stack(&clues->line, text_of(clues, found.stack));
}

/* Whether the text may hold a key that members_of wants. Most does not, and need not be parsed. */
static bool may_hold_clue(const char *json)
{
    static const char *const parts[] = {"line", CL_OPERATION_LINE_KEY, "Call stack", "launches",
                                        "operation_kind"};
    for (size_t i = 0; i < CL_COUNT(parts); i++) {
        if (strstr(json, parts[i]))
            return true;
    }
    return false;
}

/* Stored JSON is unchecked, so it is copied through the scanner. What is not JSON says nothing. */
static cl_tidy read_attributes(cl_clues *clues, cl_graph *graph, int64_t id)
{
    static const char padding[16];
    const char *json = cl_attributes_text(graph->reader, id, &graph->error);
    graph->failed |= !json;
    if (!json || !may_hold_clue(json))
        return (cl_tidy){"", 0};
    clues->stored.size = clues->tidy.size = 0;
    cl_buffer_add_text(&clues->stored, json);
    cl_buffer_add(&clues->stored, padding, sizeof padding);
    size_t room = clues->stored.size * CL_JSON_GROWTH + CL_JSON_SLACK;
    char *out = (char *)cl_buffer_room(&clues->tidy, room);
    if (!cl_graph_allocated(graph, !out || clues->stored.failed) || !out)
        return (cl_tidy){"", 0};
    cl_json_scan scan = {.at = (const uint8_t *)clues->stored.bytes, .out = out};
    return cl_json_copy_value(&scan) ? (cl_tidy){out, (size_t)(scan.out - out)} : (cl_tidy){"", 0};
}

/* Most names and attributes say nothing, and share this place instead of one in the list. */
#define NO_CLUE UINT32_MAX

static cl_clue clue_at(const cl_clues *clues, uint32_t place)
{
    return place == NO_CLUE ? (cl_clue){0} : clues->list.items[place - 1];
}

static cl_clue remember(cl_clues *clues, cl_graph *graph, cl_map *places, int64_t id, cl_clue clue)
{
    bool is_empty = !clue.source && !clue.launched && !clue.operation_kind;
    int status = clues->text.failed || clues->line.failed ||
                 (!is_empty && cl_vec_push(&clues->list, clue)) ||
                 cl_map_put(places, (uint64_t)id, is_empty ? NO_CLUE : (uint32_t)clues->list.count);
    cl_graph_allocated(graph, status);
    return clue;
}

cl_clue cl_clue_of_attributes(cl_clues *clues, cl_names *names, int64_t attributes_id)
{
    if (!cl_id_index(attributes_id) || names->graph->failed)
        return (cl_clue){0};
    uint32_t place = cl_map_get(&clues->of_attributes, (uint64_t)attributes_id);
    if (place)
        return clue_at(clues, place);
    members found = members_of(read_attributes(clues, names->graph, attributes_id));
    find_line(clues, found);
    cl_clue clue = {.source = number_of(names, cl_buffer_text(&clues->line))};
    clue.launched = number_of(names, text_of(clues, found.launched));
    clue.operation_kind = number_of(names, text_of(clues, found.operation_kind));
    return remember(clues, names->graph, &clues->of_attributes, attributes_id, clue);
}

cl_clue cl_clue_of_name(cl_clues *clues, cl_names *names, cl_vertex_slot slot)
{
    const cl_vertex *vertex = cl_vertex_at(names->graph, slot);
    int64_t id = cl_id(cl_id_node(vertex->id), vertex->name);
    uint32_t place = cl_map_get(&clues->of_name, (uint64_t)id);
    if (place)
        return clue_at(clues, place);
    const char *name = cl_vertex_name(names->graph, slot);
    cl_clue clue = {.is_stand_in = cl_name_is_module(name)};
    clues->line.size = 0;
    if (clue.is_stand_in)
        clue.source = number_of(names, name);
    else if (cl_line_of_frame(&clues->line, name, strlen(name)))
        clue.source = number_of(names, cl_buffer_text(&clues->line));
    return remember(clues, names->graph, &clues->of_name, id, clue);
}

void cl_clues_free(cl_clues *clues)
{
    cl_map_free(&clues->of_attributes);
    cl_map_free(&clues->of_name);
    cl_vec_free(&clues->list);
    cl_buffer_free(&clues->stored);
    cl_buffer_free(&clues->tidy);
    cl_buffer_free(&clues->text);
    cl_buffer_free(&clues->line);
}
