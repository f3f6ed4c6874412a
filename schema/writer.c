#include "schema/writer.h"

#include <assert.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/varint.h"
#include "schema/btree/bulk.h"
#include "schema/counters.h"
#include "schema/tables.h"

struct cl_writer {
    cl_bulk_file file;
    atomic_llong edge_count;
    bool has_counters;
    bool has_messages;
    bool has_first_come;
    cl_content_id content; /* empty if it is not known */
};

struct cl_batch {
    cl_writer *writer;
    cl_load load; /* begun by the first row, which decides the table */
    int64_t edge_count;
    int64_t last_to;   /* of the last edge */
    int64_t position;  /* of the last edge, among those into the same interval */
    cl_buffer effects; /* the row of `packed_effects` that is being made */
    int64_t next_id;   /* the first interval whose effects are not in that row yet */
};

/* `-o prof_0.gz prof_1.gz` is an easy slip, and the log may be the only copy. */
int cl_check_replaceable(const char *path, cl_error *error)
{
    struct stat status;
    if (stat(path, &status) || (S_ISREG(status.st_mode) && status.st_size == 0))
        return 0;
    uint8_t header[CL_HEADER_SIZE];
    int fd = S_ISREG(status.st_mode) ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    bool is_profile = fd >= 0 && cl_read_at(fd, header, sizeof header, 0) == 0 &&
                      cl_get32(header + CL_HEADER_APPLICATION_ID) == CL_APPLICATION_ID;
    if (fd >= 0)
        close(fd);
    if (!is_profile)
        return cl_fail(error, "%s: exists and is not a profile, so it is left alone", path);
    return 0;
}

int cl_writer_open(const char *path, cl_writer **writer, cl_error *error)
{
    *writer = NULL;
    if (cl_check_replaceable(path, error))
        return -1;
    cl_writer *opened = calloc(1, sizeof *opened);
    if (!opened)
        return cl_fail_memory(error);
    const cl_bulk_layout layout = {CL_APPLICATION_ID, CL_FORMAT_VERSION, cl_profile_sql(),
                                   cl_table_shapes, CL_TABLE_COUNT};
    if (cl_bulk_open(&opened->file, path, &layout, error)) {
        cl_writer_close(opened);
        return -1;
    }
    *writer = opened;
    return 0;
}

void cl_writer_close(cl_writer *writer)
{
    if (writer)
        cl_bulk_close(&writer->file);
    free(writer);
}

cl_batch *cl_batch_begin(cl_writer *writer)
{
    assert(!writer->file.database);
    cl_batch *batch = calloc(1, sizeof *batch);
    if (batch)
        batch->writer = writer;
    return batch;
}

static inline cl_load *load_of(cl_batch *batch, cl_table table)
{
    cl_tree *tree = &batch->writer->file.trees[table];
    if (batch->load.tree != tree) {
        assert(!batch->load.tree);
        cl_load_begin(&batch->load, tree);
    }
    return &batch->load;
}

static inline void add_row(cl_batch *batch, cl_table table, const int64_t *values)
{
    if (batch)
        cl_load_add(load_of(batch, table), values);
}

static void add_bytes(cl_batch *batch, cl_table table, int64_t id, const void *bytes, size_t size)
{
    bool is_text = table == CL_TABLE_NAMES || table == CL_TABLE_ATTRIBUTES;
    if (batch)
        cl_load_add_bytes(load_of(batch, table), id, bytes, size, is_text);
}

static int64_t or_null(int64_t value)
{
    return value ? value : CL_NULL;
}

void cl_batch_add_interval(cl_batch *batch, const cl_interval *interval)
{
    int64_t index = cl_id_index(interval->id);
    assert(interval->start <= interval->stop && interval->parent < index);
    int64_t start = interval->start;
    int64_t values[CL_INTERVAL_COLUMNS] = {
        [CL_COLUMN_ID] = interval->id,
        [CL_COLUMN_KIND] = interval->kind,
        [CL_COLUMN_NAME] = interval->name,
        [CL_COLUMN_START] = start,
        [CL_COLUMN_DURATION] = interval->stop - start,
        [CL_COLUMN_TRACK] = or_null(interval->track),
        [CL_COLUMN_PARENT_BACK] = interval->parent ? index - interval->parent : CL_NULL,
        [CL_COLUMN_ATTRIBUTES] = or_null(interval->attributes),
        [CL_COLUMN_OPERATION] = or_null((int64_t)interval->operation),
        [CL_COLUMN_CREATED_BEFORE] =
            interval->created == CL_NO_TIME ? CL_NULL : start - interval->created,
        [CL_COLUMN_READY_BEFORE] =
            interval->ready == CL_NO_TIME ? CL_NULL : start - interval->ready,
        [CL_COLUMN_PREVIOUS_BACK] = interval->previous ? index - interval->previous : CL_NULL,
    };
    add_row(batch, CL_TABLE_INTERVALS, values);
}

void cl_batch_add_lane(cl_batch *batch, const cl_lane *lane)
{
    int64_t values[] = {lane->id,    lane->track_id, lane->row,   lane->first_id,
                        lane->count, lane->depth,    lane->start, lane->stop};
    add_row(batch, CL_TABLE_LANES, values);
}

void cl_batch_add_name(cl_batch *batch, int64_t id, const char *text, size_t size)
{
    add_bytes(batch, CL_TABLE_NAMES, id, text, size);
}

void cl_batch_add_attributes(cl_batch *batch, int64_t id, const char *json, size_t size)
{
    add_bytes(batch, CL_TABLE_ATTRIBUTES, id, json, size);
}

void cl_batch_add_edge(cl_batch *batch, const cl_edge *edge)
{
    if (!batch)
        return;
    batch->position = edge->to == batch->last_to ? batch->position + 1 : 0;
    batch->last_to = edge->to;
    batch->edge_count++;
    int64_t values[] = {edge->to, batch->position, edge->from, edge->kind, edge->at};
    add_row(batch, CL_TABLE_DEPENDENCIES, values);
}

/* Makes room for `size` bytes about the interval `id`. Those before it get a count of 0. */
static uint8_t *skip_to(cl_batch *batch, int64_t id, size_t size)
{
    uint8_t *out = cl_buffer_room(&batch->effects, (size_t)(id - batch->next_id) + size);
    for (; out && batch->next_id < id; batch->next_id++)
        *out++ = 0;
    return out;
}

static void end_effects_row(cl_batch *batch)
{
    cl_buffer *effects = &batch->effects;
    int64_t row = (batch->next_id - 1) >> CL_EFFECTS_SHIFT;
    uint8_t *end = effects->size ? skip_to(batch, (row + 1) << CL_EFFECTS_SHIFT, 1) : NULL;
    if (end)
        add_bytes(batch, CL_TABLE_EFFECTS, row, effects->bytes, (size_t)(end - effects->bytes));
    effects->size = 0;
}

/* cl_effects_visit describes the packing. */
void cl_batch_add_effects(cl_batch *batch, int64_t id, const int64_t *targets, size_t count)
{
    if (!batch || !count)
        return;
    assert(id >= batch->next_id);
    int64_t first_in_row = id >> CL_EFFECTS_SHIFT << CL_EFFECTS_SHIFT;
    if (first_in_row >= batch->next_id) {
        end_effects_row(batch);
        batch->next_id = first_in_row;
    }
    uint8_t *out = skip_to(batch, id, (count + 1) * CL_VARINT_MAX);
    if (!out)
        return;
    out = cl_varint_put(out, count);
    for (size_t i = 0; i < count; i++)
        out = cl_varint_put(out, cl_zigzag(targets[i] - (i ? targets[i - 1] : id)));
    batch->effects.size = (size_t)(out - batch->effects.bytes);
    batch->next_id++;
}

void cl_batch_add_operation(cl_batch *batch, const cl_operation_row *row)
{
    int64_t values[] = {
        row->node,
        (int64_t)row->operation,
        or_null(row->attributes_id),
        or_null((int64_t)row->parent),
        or_null((int64_t)row->launch),
        or_null(row->interval_id),
    };
    /* The id 2^63 is stored as null in `intervals`, so nothing could look its row up. */
    if ((int64_t)row->operation != CL_NULL)
        add_row(batch, CL_TABLE_OPERATIONS, values);
}

int cl_batch_end(cl_batch *batch, cl_error *error)
{
    if (!batch)
        return cl_fail_memory(error);
    end_effects_row(batch);
    int status = batch->load.tree ? cl_load_end(&batch->load, error) : 0;
    if (batch->effects.failed)
        status = cl_fail_memory(error);
    batch->writer->edge_count += batch->edge_count;
    cl_buffer_free(&batch->effects);
    free(batch);
    return status;
}

typedef struct {
    int64_t values[5]; /* a row of packed_tile_index */
} tile_key;

static int compare_tile_keys(const void *left, const void *right)
{
    const tile_key *a = left;
    const tile_key *b = right;
    size_t i = 0;
    while (i + 1 < CL_COUNT(a->values) && a->values[i] == b->values[i])
        i++;
    return CL_COMPARE(a->values[i], b->values[i]);
}

int cl_writer_add_summaries(cl_writer *writer, int64_t node, const cl_summaries *summaries,
                            size_t count, cl_error *error)
{
    CL_VEC(tile_key) keys = {0};
    int status = 0;
    cl_batch *tiles = cl_batch_begin(writer);
    for (const cl_summaries *set = summaries; set < summaries + count; set++) {
        for (size_t i = 0; i < set->tiles.count && !status; i++) {
            const cl_packed_tile *tile = &set->tiles.items[i];
            int64_t id = cl_id(node, (uint32_t)keys.count + 1);
            tile_key key = {{tile->owner, tile->view, CL_MAX_LEVEL - tile->level, tile->index, id}};
            add_bytes(tiles, CL_TABLE_TILES, id, set->bytes.bytes + tile->offset, tile->size);
            if (cl_vec_push(&keys, key))
                status = cl_fail_memory(error);
        }
    }
    status |= cl_batch_end(tiles, error);

    if (keys.count)
        qsort(keys.items, keys.count, sizeof *keys.items, compare_tile_keys);
    cl_batch *index = cl_batch_begin(writer);
    for (size_t i = 0; i < keys.count; i++)
        add_row(index, CL_TABLE_TILE_INDEX, keys.items[i].values);
    cl_vec_free(&keys);
    return status | cl_batch_end(index, error);
}

int cl_writer_seal(cl_writer *writer, cl_error *error)
{
    return cl_bulk_seal(&writer->file, error);
}

int cl_writer_add_node(cl_writer *writer, const cl_node_row *node, cl_error *error)
{
    return cl_bulk_run(&writer->file, error, "INSERT INTO nodes VALUES(?,?,?,?,?,?,?,?,?)",
                       "ittiiiiit", node->node, node->host, node->source, node->offset, node->start,
                       node->stop, node->interval_count, node->tracked_count, node->details);
}

int cl_writer_add_track(cl_writer *writer, const cl_track_row *track, const char *details,
                        cl_error *error)
{
    return cl_bulk_run(&writer->file, error, "INSERT INTO tracks VALUES(?,?,?,?,?,?,?,?,?,?,?,?,?)",
                       "iiittiiitiiit", track->id, or_null(track->parent_id), cl_id_node(track->id),
                       track->kind, track->name, track->rows, track->count,
                       or_null(track->first_lane_id), track->plot,
                       track->plot ? track->capacity : CL_NULL, track->plot ? track->peak : CL_NULL,
                       track->plot && track->peak ? track->peak_time : CL_NULL, details);
}

int cl_writer_add_samples(cl_writer *writer, int64_t track_id, const cl_pairs *samples,
                          cl_error *error)
{
    if (!samples->count)
        return cl_bulk_run(&writer->file, error,
                           "UPDATE tracks SET details ="
                           " json_remove(details, '$.samples', '$.min', '$.max') WHERE id = ?",
                           "i", track_id);
    if (!writer->has_counters && cl_bulk_run(&writer->file, error, CL_COUNTERS_SQL, ""))
        return -1;
    writer->has_counters = true;
    double least = INFINITY;
    double most = -INFINITY;
    for (size_t i = 0; i < samples->count; i++) {
        double value = cl_sample_value(samples->items[i].value);
        least = CL_MIN(least, value);
        most = CL_MAX(most, value);
        if (cl_bulk_run(&writer->file, error, "INSERT INTO counters VALUES(?,?,?)", "iir", track_id,
                        samples->items[i].key, value))
            return -1;
    }
    return cl_bulk_run(&writer->file, error,
                       "UPDATE tracks SET details = json_set(coalesce(details, '{}'),"
                       " '$.samples', ?, '$.min', ?, '$.max', ?) WHERE id = ?",
                       "irri", (int64_t)samples->count, least, most, track_id);
}

static int64_t if_stated(int64_t value)
{
    return value == CL_UNSTATED ? CL_NULL : value;
}

static int add_first_come(cl_writer *writer, const cl_message_row *row, int64_t position,
                          cl_error *error)
{
    if (!writer->has_first_come && cl_bulk_run(&writer->file, error, CL_FIRST_COME_SQL, ""))
        return -1;
    writer->has_first_come = true;
    return cl_bulk_run(&writer->file, error, "INSERT INTO first_come VALUES(?,?,?)", "iii",
                       row->interval_id, position, (int64_t)(row->first_come == CL_FIRST_COME));
}

int cl_writer_add_messages(cl_writer *writer, const cl_message_rows *rows, cl_error *error)
{
    if (rows->count && !writer->has_messages &&
        cl_bulk_run(&writer->file, error, CL_MESSAGES_SQL, ""))
        return -1;
    writer->has_messages |= rows->count != 0;
    int64_t position = 0;
    for (size_t i = 0; i < rows->count; i++) {
        const cl_message_row *row = &rows->items[i];
        position = i && row[-1].interval_id == row->interval_id ? position + 1 : 0;
        if (cl_bulk_run(&writer->file, error, "INSERT INTO messages VALUES(?,?,?,?,?,?,?,?,?)",
                        "iitiiiiii", row->interval_id, position, cl_side_sort_name(row->sort),
                        if_stated(row->peer), if_stated(row->tag), row->communicator,
                        if_stated(row->size), or_null(row->done_id), (int64_t)row->absent))
            return -1;
        if (row->first_come && add_first_come(writer, row, position, error))
            return -1;
    }
    return 0;
}

int cl_writer_add_warning(cl_writer *writer, const char *code, int64_t count, const char *message,
                          cl_error *error)
{
    return cl_bulk_run(&writer->file, error, "INSERT INTO warnings VALUES(?,?,?)", "tit", code,
                       count, message);
}

int cl_writer_add_trait(cl_writer *writer, const cl_trait *trait, cl_error *error)
{
    return cl_bulk_run(&writer->file, error, "INSERT INTO traits VALUES(?,?,?,?)", "ttti",
                       cl_trait_name(trait->key), trait->value, cl_trait_kind_name(trait),
                       (int64_t)(trait->at_start ? CL_PART_AT_START : trait->is_part));
}

int cl_writer_add_result(cl_writer *writer, const char *key, const char *json, cl_error *error)
{
    return cl_bulk_run(&writer->file, error, "INSERT INTO results VALUES(?,?)", "tt", key, json);
}

void cl_writer_set_content(cl_writer *writer, cl_content_id content)
{
    writer->content = content;
}

int cl_writer_publish(cl_writer *writer, const char *format, int64_t origin, cl_error *error)
{
    cl_bulk_file *file = &writer->file;
    if (cl_bulk_run(file, error,
                    "INSERT INTO profile SELECT ?,"
                    " coalesce(min(start_ns + offset_ns) FILTER (WHERE used), 0),"
                    " coalesce(max(stop_ns + offset_ns) FILTER (WHERE used), 0),"
                    " ?, NULL, coalesce(sum(interval_count), 0), ?"
                    " FROM (SELECT *, tracked_count OR stop_ns > start_ns AS used FROM nodes)",
                    "iti", origin, format, (int64_t)writer->edge_count))
        return -1;
    char fingerprint[17];
    (void)snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, cl_bulk_digest(file));
    if (cl_bulk_run(file, error, "UPDATE profile SET fingerprint = ?", "t", fingerprint))
        return -1;
    /* This comes after the fingerprint, so that logs which give the same rows share their results.
     */
    char content[sizeof writer->content.text + 2];
    (void)snprintf(content, sizeof content, "\"%s\"", writer->content.text);
    if (*writer->content.text && cl_writer_add_result(writer, "content_id", content, error))
        return -1;
    return cl_bulk_publish(file, error);
}
