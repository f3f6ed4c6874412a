#include "schema/rows.h"

#include "base/varint.h"
#include "schema/reader.h"
#include "schema/sql.h"

static bool is_time(int64_t value)
{
    return value >= -CL_MAX_TIME && value <= CL_MAX_TIME;
}

static int damaged(const cl_reader *reader, cl_error *error)
{
    return cl_fail_damaged(error, reader->profile->path);
}

int cl_lane_by_id(cl_reader *reader, int64_t id, cl_lane *lane, cl_error *error)
{
    cl_cursor *cursor = &reader->cursors[CL_TABLE_LANES];
    int found = cl_cursor_find(cursor, &id, 1, error);
    if (found <= 0)
        return found;
    const int64_t *values = cursor->values;
    *lane = (cl_lane){
        .id = id,
        .track_id = values[1],
        .row = (uint32_t)values[2],
        .first_id = values[3],
        .count = values[4],
        .depth = (uint32_t)values[5],
        .start = values[6],
        .stop = values[7],
    };
    const cl_node *node = cl_profile_node(reader->profile, cl_id_node(lane->first_id));
    bool sound = node && lane->count > 0 && lane->count <= node->tracked_count &&
                 is_time(lane->start) && is_time(lane->stop) && lane->start <= lane->stop;
    return sound ? 1 : damaged(reader, error);
}

/* A node's lanes are in order of track, row and first interval alike, so one search serves for all.
 * Finds the last lane that is not after the given place. */
static int find_lane(cl_reader *reader, int64_t track_id, int64_t row, int64_t interval_id,
                     cl_lane *lane, cl_error *error)
{
    const cl_node *node = cl_profile_node(reader->profile, cl_id_node(track_id));
    int64_t low = 0;
    int64_t step = 1;
    bool bracketed = false;
    while (node && step) {
        cl_lane probe;
        int found = 0;
        if (low + step <= node->tracked_count)
            found = cl_lane_by_id(reader, cl_id(node->node, (uint32_t)(low + step)), &probe, error);
        if (found < 0)
            return -1;
        if (found &&
            (probe.track_id < track_id ||
             (probe.track_id == track_id && probe.row <= row && probe.first_id <= interval_id))) {
            low += step;
            *lane = probe;
        } else {
            bracketed = true;
        }
        step = bracketed ? step / 2 : step * 2;
    }
    return low && lane->track_id == track_id;
}

int cl_lane_get(cl_reader *reader, int64_t track_id, int64_t row, cl_lane *lane, cl_error *error)
{
    int found = find_lane(reader, track_id, row, INT64_MAX, lane, error);
    return found > 0 ? lane->row == row : found;
}

int cl_lane_of(cl_reader *reader, const cl_interval *interval, cl_lane *lane, cl_error *error)
{
    int64_t track_id = cl_id(cl_id_node(interval->id), interval->track);
    return interval->track ? find_lane(reader, track_id, INT64_MAX, interval->id, lane, error) : 0;
}

/* A NULL truncates to 0. */
static uint32_t index_back(uint32_t index, int64_t back)
{
    return (uint32_t)back ? index - (uint32_t)back : 0;
}

static int64_t time_before(int64_t start, int64_t before)
{
    return before < -2 * CL_MAX_TIME || before > 2 * CL_MAX_TIME ? CL_NO_TIME : start - before;
}

bool cl_interval_decode(const int64_t *values, cl_interval *interval)
{
    int64_t start = values[CL_COLUMN_START];
    int64_t duration = values[CL_COLUMN_DURATION];
    uint32_t index = cl_id_index(values[CL_COLUMN_ID]);
    if (!is_time(start) || duration < 0 || duration > CL_MAX_TIME - start ||
        (uint64_t)values[CL_COLUMN_KIND] >= CL_KIND_COUNT ||
        (uint32_t)values[CL_COLUMN_PARENT_BACK] >= index)
        return false;
    int64_t operation = values[CL_COLUMN_OPERATION];
    *interval = (cl_interval){
        .id = values[CL_COLUMN_ID],
        .start = start,
        .stop = start + duration,
        .created = time_before(start, values[CL_COLUMN_CREATED_BEFORE]),
        .ready = time_before(start, values[CL_COLUMN_READY_BEFORE]),
        .operation = operation == CL_NULL ? 0 : (uint64_t)operation,
        .parent = index_back(index, values[CL_COLUMN_PARENT_BACK]),
        .previous = index_back(index, values[CL_COLUMN_PREVIOUS_BACK]),
        .track = (uint32_t)values[CL_COLUMN_TRACK],
        .name = (uint32_t)values[CL_COLUMN_NAME],
        .attributes = (uint32_t)values[CL_COLUMN_ATTRIBUTES],
        .kind = (cl_kind)values[CL_COLUMN_KIND],
    };
    return true;
}

int cl_interval_get(cl_reader *reader, int64_t id, cl_interval *interval, cl_error *error)
{
    cl_cursor *cursor = &reader->cursors[CL_TABLE_INTERVALS];
    int found = cl_cursor_find(cursor, &id, 1, error);
    if (found > 0 && !cl_interval_decode(cursor->values, interval))
        return damaged(reader, error);
    return found;
}

int cl_interval_need(cl_reader *reader, int64_t id, cl_interval *interval, cl_error *error)
{
    int found = cl_interval_get(reader, id, interval, error);
    if (!found)
        return damaged(reader, error);
    return found > 0 ? 0 : -1;
}

/* A probe costs a page, so the first few guess from the times instead of halving. */
int cl_lane_first_from(cl_reader *reader, const cl_lane *lane, int64_t time, int64_t *id,
                       cl_error *error)
{
    enum { GUESSES = 6, OVERSHOOT = 64 };
    int64_t low = lane->first_id;
    int64_t high = time <= lane->start ? low : low + lane->count;
    int64_t low_time = lane->start;
    int64_t high_time = lane->stop;
    int64_t nudge = 0; /* past the guess, so that both bounds close in */
    for (int probes = 0; low < high; probes++) {
        int64_t middle = low + (high - low) / 2;
        if (probes < GUESSES && high - low > 2 * OVERSHOOT && low_time < high_time) {
            double share =
                (double)(CL_MIN(time, high_time) - low_time) / (double)(high_time - low_time);
            middle = low + (int64_t)(share * (double)(high - low)) + nudge;
            middle = CL_MIN(CL_MAX(middle, low), high - 1);
        }
        cl_interval interval;
        if (cl_interval_need(reader, middle, &interval, error))
            return -1;
        if (interval.start < time) {
            low = middle + 1;
            low_time = interval.start;
            nudge = OVERSHOOT;
        } else {
            high = middle;
            high_time = interval.start;
            nudge = -OVERSHOOT;
        }
    }
    *id = low;
    return 0;
}

int cl_intervals_visit(cl_reader *reader, int64_t first_id, int64_t last_id,
                       cl_interval_visitor *visit, void *context, cl_error *error)
{
    cl_cursor *cursor = &reader->cursors[CL_TABLE_INTERVALS];
    int found = cl_cursor_seek(cursor, &first_id, 1, error);
    for (; found > 0 && cursor->values[0] <= last_id; found = cl_cursor_next(cursor, error)) {
        cl_interval interval;
        if (cursor->values[0] < first_id || !cl_interval_decode(cursor->values, &interval))
            return damaged(reader, error);
        cl_visit verdict = visit(context, &interval);
        if (verdict != CL_CONTINUE)
            return verdict == CL_STOP ? 0 : -1;
    }
    return found < 0 ? -1 : 0;
}

int cl_lanes_visit(cl_reader *reader, cl_lane_visitor *visit, void *context, cl_error *error)
{
    for (size_t i = 0; i < reader->profile->node_count; i++) {
        const cl_node *node = &reader->profile->nodes[i];
        int found = 1;
        for (uint32_t index = 1; index <= node->tracked_count && found; index++) {
            cl_lane lane;
            found = cl_lane_by_id(reader, cl_id(node->node, index), &lane, error);
            cl_visit verdict = found > 0 ? visit(context, &lane) : CL_CONTINUE;
            if (found < 0 || verdict != CL_CONTINUE)
                return verdict == CL_STOP ? 0 : -1;
        }
    }
    return 0;
}

static cl_operation_row decode_operation(const int64_t *values)
{
    return (cl_operation_row){
        .node = values[0],
        .operation = (uint64_t)values[1],
        .attributes_id = values[2] == CL_NULL ? 0 : values[2],
        .parent = values[3] == CL_NULL ? 0 : (uint64_t)values[3],
        .launch = values[4] == CL_NULL ? 0 : (uint64_t)values[4],
        .interval_id = values[5] == CL_NULL ? 0 : values[5],
    };
}

int cl_operation_get(cl_reader *reader, int64_t node, uint64_t operation, cl_operation_row *row,
                     cl_error *error)
{
    cl_cursor *cursor = &reader->cursors[CL_TABLE_OPERATIONS];
    const int64_t wanted[] = {node, (int64_t)operation};
    int found = cl_cursor_find(cursor, wanted, CL_COUNT(wanted), error);
    if (found > 0)
        *row = decode_operation(cursor->values);
    return found;
}

int cl_operations_visit(cl_reader *reader, cl_operation_visitor *visit, void *context,
                        cl_error *error)
{
    cl_cursor *cursor = &reader->cursors[CL_TABLE_OPERATIONS];
    const int64_t first_node = 0;
    int found = cl_cursor_seek(cursor, &first_node, 1, error);
    for (; found > 0; found = cl_cursor_next(cursor, error)) {
        cl_operation_row row = decode_operation(cursor->values);
        cl_visit verdict = visit(context, &row);
        if (verdict != CL_CONTINUE)
            return verdict == CL_STOP ? 0 : -1;
    }
    return found;
}

const char *cl_name_get(cl_reader *reader, int64_t node, uint32_t name, cl_error *error)
{
    return cl_text_get(reader, CL_TABLE_NAMES, cl_id(node, name), &reader->name, error);
}

int cl_name_next(cl_reader *reader, int64_t *id, const char **name, cl_error *error)
{
    cl_cursor *cursor = &reader->cursors[CL_TABLE_NAMES];
    int64_t least = *id + 1;
    int found = cl_cursor_seek(cursor, &least, 1, error);
    if (found <= 0)
        return found;
    *id = cursor->values[0];
    if (*id < least || cl_id_node(*id) >= CL_MAX_NODES)
        return damaged(reader, error);
    *name = cl_text_get(reader, CL_TABLE_NAMES, *id, &reader->name, error);
    return *name ? 1 : -1;
}

int cl_node_source_get(cl_reader *reader, const cl_node *node, cl_node_source *source,
                       cl_error *error)
{
    sqlite3_stmt *row;
    int found = cl_reader_find(reader, "SELECT host, source, details FROM nodes WHERE node = ?",
                               node->node, &row, error);
    if (found <= 0)
        return found ? -1 : damaged(reader, error);
    source->host = (const char *)sqlite3_column_text(row, 0);
    source->log = (const char *)sqlite3_column_text(row, 1);
    source->details = (const char *)sqlite3_column_text(row, 2);
    return 0;
}

int cl_stored_json_get(cl_reader *reader, const char *key, const char **json, cl_error *error)
{
    sqlite3_stmt *row =
        cl_reader_statement(reader, "SELECT json FROM results WHERE key = ? ORDER BY rowid", error);
    if (!row)
        return -1;
    sqlite3_bind_text(row, 1, key, -1, SQLITE_TRANSIENT);
    int found = cl_reader_step(reader, row, error);
    *json = found > 0 ? cl_sql_text(row, 0) : NULL;
    return found;
}

int cl_edges_visit(cl_reader *reader, int64_t first_id, int64_t last_id, cl_edge_visitor *visit,
                   void *context, cl_error *error)
{
    cl_cursor *cursor = &reader->cursors[CL_TABLE_DEPENDENCIES];
    const int64_t *values = cursor->values;
    int found = cl_cursor_seek(cursor, &first_id, 1, error);
    for (; found > 0 && values[0] <= last_id; found = cl_cursor_next(cursor, error)) {
        if (values[0] < first_id || values[2] <= 0 || (uint64_t)values[3] >= CL_EDGE_KIND_COUNT ||
            (values[4] != CL_NULL && !is_time(values[4])))
            return damaged(reader, error);
        cl_edge edge = {values[2], values[0], values[4], (cl_edge_kind)values[3]};
        cl_visit verdict = visit(context, &edge);
        if (verdict != CL_CONTINUE)
            return verdict == CL_STOP ? 0 : -1;
    }
    return found < 0 ? -1 : 0;
}

int cl_causes_visit(cl_reader *reader, int64_t id, cl_edge_visitor *visit, void *context,
                    cl_error *error)
{
    return cl_edges_visit(reader, id, id, visit, context, error);
}

typedef struct {
    int64_t from;
    cl_edge_visitor *visit;
    void *context;
    cl_visit verdict;
} effect_filter;

static cl_visit visit_if_from(void *context, const cl_edge *edge)
{
    effect_filter *filter = context;
    if (edge->from == filter->from)
        filter->verdict = filter->visit(filter->context, edge);
    return filter->verdict;
}

/* A row of `packed_effects` lists, for each of its intervals in turn, how many intervals it has
 * edges to and then their ids, each as a signed step from the one before or from its own. */
int cl_effects_visit(cl_reader *reader, int64_t id, cl_edge_visitor *visit, void *context,
                     cl_error *error)
{
    cl_buffer packed = {0};
    int status = cl_blob_get(reader, CL_TABLE_EFFECTS, id >> CL_EFFECTS_SHIFT, &packed, error);
    if (status <= 0 || !packed.size) {
        cl_buffer_free(&packed);
        return status < 0 ? -1 : 0;
    }
    cl_varint_reader in = {packed.bytes, packed.bytes + packed.size, false};
    for (int64_t skipped = id & ((1 << CL_EFFECTS_SHIFT) - 1); skipped; skipped--) {
        for (uint64_t count = cl_varint_get(&in); count && !in.damaged; count--)
            cl_varint_get(&in);
    }
    effect_filter filter = {id, visit, context, CL_CONTINUE};
    uint64_t to = (uint64_t)id;
    status = 0;
    for (uint64_t count = cl_varint_get(&in); count && !status && !filter.verdict; count--) {
        to += (uint64_t)cl_unzigzag(cl_varint_get(&in));
        status = in.damaged ? damaged(reader, error)
                            : cl_causes_visit(reader, (int64_t)to, visit_if_from, &filter, error);
    }
    cl_buffer_free(&packed);
    return status;
}

int cl_effect_ids_read(cl_reader *reader, int64_t first_id, int64_t last_id, cl_pairs *pairs,
                       cl_error *error)
{
    cl_buffer packed = {0};
    int status = 0;
    for (int64_t row = first_id >> CL_EFFECTS_SHIFT; row <= last_id >> CL_EFFECTS_SHIFT && !status;
         row++) {
        packed.size = 0;
        int found = cl_blob_get(reader, CL_TABLE_EFFECTS, row, &packed, error);
        status = found < 0 ? -1 : 0;
        if (found <= 0 || !packed.size)
            continue;
        cl_varint_reader in = {packed.bytes, packed.bytes + packed.size, false};
        for (int64_t id = row << CL_EFFECTS_SHIFT; id <= last_id && !status && cl_varint_more(&in);
             id++) {
            uint64_t to = (uint64_t)id;
            for (uint64_t count = cl_varint_get(&in); count && !status; count--) {
                to += (uint64_t)cl_unzigzag(cl_varint_get(&in));
                if (in.damaged)
                    status = damaged(reader, error);
                else if (id >= first_id && cl_vec_push(pairs, (cl_pair){id, (int64_t)to}))
                    status = cl_fail_memory(error);
            }
        }
    }
    cl_buffer_free(&packed);
    return status;
}
