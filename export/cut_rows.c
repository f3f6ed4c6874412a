/* A cut's intervals and lanes, and the names, operations and attributes that they refer to. */
#include <stdlib.h>
#include <string.h>

#include "export/cut_steps.h"
#include "schema/sql.h"

/* Numbers as keys, each once. */
typedef struct {
    cl_map places; /* counted from 1 */
    cl_pairs list;
    bool failed;
} number_set;

static uint32_t add_number(number_set *set, int64_t number)
{
    uint32_t place = cl_map_get(&set->places, (uint64_t)number);
    if (place)
        return place;
    place = (uint32_t)set->list.count + 1;
    set->failed |= cl_map_put(&set->places, (uint64_t)number, place) ||
                   cl_vec_push(&set->list, (cl_pair){number, 0});
    return place;
}

static int sort_numbers(cl_cut *cut, number_set *set)
{
    if (set->failed || cl_sort_pairs(set->list.items, set->list.count))
        return cl_fail_memory(cut->error);
    return 0;
}

static void free_numbers(number_set *set)
{
    cl_map_free(&set->places);
    cl_vec_free(&set->list);
}

static int write_names(cl_cut *cut, cl_cut_node *node)
{
    int64_t number = node->source->node;
    number_set names = {0};
    for (size_t i = 0; i < node->intervals.count; i++)
        node->intervals.items[i].name = add_number(&names, node->intervals.items[i].name);
    int status = names.failed ? cl_fail_memory(cut->error) : 0;
    cl_batch *batch = cl_batch_begin(cut->writer);
    for (uint32_t i = 0; i < names.list.count && !status; i++) {
        uint32_t name = (uint32_t)names.list.items[i].key;
        const char *text = name ? cl_name_get(cut->reader, number, name, cut->error) : "cut away";
        if (text)
            cl_batch_add_name(batch, cl_id(number, i + 1), text, strlen(text));
        else
            status = -1;
    }
    free_numbers(&names);
    return status | cl_batch_end(batch, cut->error);
}

static int write_intervals(cl_cut *cut, cl_cut_node *node, number_set *attributes)
{
    int64_t number = node->source->node;
    cl_batch *batch = cl_batch_begin(cut->writer);
    for (size_t i = 0; i < node->intervals.count; i++) {
        cl_interval *interval = &node->intervals.items[i];
        interval->previous = cl_id_index(cl_cut_id(cut, cl_id(number, interval->previous)));
        if (interval->attributes)
            add_number(attributes, cl_id(number, interval->attributes));
        cl_batch_add_interval(batch, interval);
    }
    if (cl_batch_end(batch, cut->error))
        return -1;
    batch = cl_batch_begin(cut->writer);
    for (size_t i = 0; i < node->lanes.count; i++)
        cl_batch_add_lane(batch, &node->lanes.items[i]);
    return cl_batch_end(batch, cut->error);
}

/* Those of the node's intervals, and the parents and index launches of those. */
static int list_operations(cl_cut *cut, const cl_cut_node *node, number_set *operations)
{
    for (size_t i = 0; i < node->intervals.count; i++) {
        if (node->intervals.items[i].operation)
            add_number(operations, (int64_t)node->intervals.items[i].operation);
    }
    for (size_t i = 0; i < operations->list.count && !operations->failed; i++) {
        cl_operation_row row = {0};
        uint64_t operation = (uint64_t)operations->list.items[i].key;
        if (cl_operation_get(cut->reader, node->source->node, operation, &row, cut->error) < 0)
            return -1;
        if (row.parent)
            add_number(operations, (int64_t)row.parent);
        if (row.launch)
            add_number(operations, (int64_t)row.launch);
    }
    return sort_numbers(cut, operations);
}

static int copy_operation(cl_cut *cut, int64_t node, int64_t operation, cl_batch *batch,
                          number_set *attributes)
{
    cl_operation_row row;
    int found = cl_operation_get(cut->reader, node, (uint64_t)operation, &row, cut->error);
    if (found <= 0)
        return found;
    if (row.attributes_id)
        add_number(attributes, row.attributes_id);
    row.interval_id = cl_cut_id(cut, row.interval_id);
    cl_batch_add_operation(batch, &row);
    return 0;
}

static int write_operations(cl_cut *cut, const cl_cut_node *node, number_set *attributes)
{
    number_set operations = {0};
    int status = list_operations(cut, node, &operations);
    cl_batch *batch = cl_batch_begin(cut->writer);
    for (size_t i = 0; i < operations.list.count && !status; i++)
        status = copy_operation(cut, node->source->node, operations.list.items[i].key, batch,
                                attributes);
    free_numbers(&operations);
    return status | cl_batch_end(batch, cut->error);
}

/* Copies JSON text, with the new ids of the intervals that it mentions. Inside a string a quote has
 * a backslash before it, so only a key can match. */
static void add_renumbered(const cl_cut *cut, const char *json, cl_buffer *out)
{
    static const char key[] = "interval_id\":";
    for (const char *found; (found = strstr(json, key));) {
        const char *digits = found + strlen(key);
        char *end = NULL;
        int64_t id = cl_cut_id(cut, strtoll(digits, &end, 10));
        cl_buffer_add(out, json, (size_t)(digits - json));
        if (id)
            cl_buffer_add_integer(out, id);
        else if (end != digits)
            cl_buffer_add_text(out, "null");
        json = end;
    }
    cl_buffer_add_text(out, json);
}

static int copy_attributes(cl_cut *cut, int64_t id, cl_buffer *text, cl_batch *batch)
{
    sqlite3_stmt *row =
        cl_reader_statement(cut->reader, "SELECT json FROM attributes WHERE id = ?", cut->error);
    if (!row)
        return -1;
    sqlite3_bind_int64(row, 1, id);
    int found = cl_reader_step(cut->reader, row, cut->error);
    if (found <= 0)
        return found;
    text->size = 0;
    add_renumbered(cut, cl_sql_text(row, 0), text);
    const char *json = cl_buffer_text(text);
    if (!json)
        return cl_fail_memory(cut->error);
    cl_batch_add_attributes(batch, id, json, text->size);
    return 0;
}

static int write_attributes(cl_cut *cut, number_set *attributes)
{
    int status = sort_numbers(cut, attributes);
    cl_buffer text = {0};
    cl_batch *batch = cl_batch_begin(cut->writer);
    for (size_t i = 0; i < attributes->list.count && !status; i++)
        status = copy_attributes(cut, attributes->list.items[i].key, &text, batch);
    cl_buffer_free(&text);
    return status | cl_batch_end(batch, cut->error);
}

int cl_cut_write_rows(cl_cut *cut)
{
    number_set attributes = {0};
    bool failed = false;
    for (size_t i = 0; i < cut->profile->node_count && !failed; i++) {
        cl_cut_node *node = &cut->nodes[i];
        failed = write_names(cut, node) || write_intervals(cut, node, &attributes) ||
                 write_operations(cut, node, &attributes);
    }
    failed = failed || write_attributes(cut, &attributes);
    free_numbers(&attributes);
    return failed ? -1 : 0;
}
