/* The operations and attributes that a cut's intervals refer to. Both keep their ids. */
#include <stdlib.h>

#include "importer/cut/steps.h"
#include "schema/metadata.h"

/* Copies the row of an operation, unless it has been. `seen` holds those that were asked for. */
static int copy_operation(cl_cut *cut, cl_part *part, uint64_t operation, cl_map *seen)
{
    if (!operation || cl_map_get(seen, operation))
        return 0;
    cl_operation_row row;
    int found = cl_operation_get(cut->reader, part->node, operation, &row, cut->error);
    if (found < 0)
        return -1;
    if (found)
        row.interval_id = cl_cut_id(cut, row.interval_id);
    if (cl_map_put(seen, operation, 1) || (found && cl_vec_push(&part->ready_made.operations, row)))
        return cl_fail_memory(cut->error);
    return 0;
}

/* Those of the items, and then the parents and index launches of all that are copied. */
static int copy_operations(cl_cut *cut, cl_part *part)
{
    cl_map seen = {0};
    int status = 0;
    for (size_t i = 1; i < part->items.count && !status; i++)
        status = copy_operation(cut, part, part->items.items[i].operation, &seen);
    for (size_t i = 0; i < part->ready_made.operations.count && !status; i++) {
        cl_operation_row row = part->ready_made.operations.items[i];
        status = copy_operation(cut, part, row.parent, &seen) ||
                 copy_operation(cut, part, row.launch, &seen);
    }
    cl_map_free(&seen);
    return status ? -1 : 0;
}

static int add_id(cl_pairs *ids, int64_t id)
{
    return cl_id_index(id) ? cl_vec_push(ids, (cl_pair){id, 0}) : 0;
}

static int list_attributes(const cl_part *part, cl_pairs *ids)
{
    const cl_ready_made *made = &part->ready_made;
    int status = 0;
    for (size_t i = 1; i < part->styles.count; i++)
        status |= add_id(ids, cl_id(part->node, part->styles.items[i].attributes));
    for (size_t i = 0; i < made->events.count; i++)
        status |= add_id(ids, cl_attributes_id(&made->events.items[i]));
    for (size_t i = 0; i < made->operations.count; i++)
        status |= add_id(ids, made->operations.items[i].attributes_id);
    return status;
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
    const char *json = cl_attributes_text(cut->reader, id, cut->error);
    if (!json)
        return -1;
    text->size = 0;
    add_renumbered(cut, json, text);
    if (!cl_buffer_text(text))
        return cl_fail_memory(cut->error);
    if (text->size)
        cl_batch_add_attributes(batch, id, cl_buffer_text(text), text->size);
    return 0;
}

/* An operation's attributes may be another node's, so all nodes' are written together. */
int cl_cut_metadata(cl_cut *cut)
{
    cl_pairs ids = {0};
    int status = 0;
    for (size_t i = 0; i < cut->build.node_count && !status; i++) {
        cl_part *part = &cut->build.nodes[i].part;
        status = copy_operations(cut, part);
        if (!status && list_attributes(part, &ids))
            status = cl_fail_memory(cut->error);
    }
    if (!status && cl_sort_pairs(ids.items, ids.count))
        status = cl_fail_memory(cut->error);
    cl_buffer text = {0};
    cl_batch *batch = cl_batch_begin(cut->build.writer);
    for (size_t i = 0; i < ids.count && !status; i++) {
        if (!i || ids.items[i].key != ids.items[i - 1].key)
            status = copy_attributes(cut, ids.items[i].key, &text, batch);
    }
    cl_buffer_free(&text);
    cl_vec_free(&ids);
    return status | cl_batch_end(batch, cut->error);
}
