/* rows.h: a profile's lanes, intervals, operations, names and edges, one at a time.
 * A look-up returns 1 if it found the row, 0 if there is none, or -1. */
#ifndef CRITLINE_SCHEMA_ROWS_H
#define CRITLINE_SCHEMA_ROWS_H

#include "base/sort.h"
#include "schema/profile.h"

/* One row of a track. Its intervals have consecutive ids, in order of start, each followed by those
 * nested in it. Top-level ones do not overlap. */
typedef struct {
    int64_t id;
    int64_t track_id;
    int64_t first_id; /* of its intervals */
    int64_t count;
    int64_t start; /* stored time */
    int64_t stop;
    uint32_t row;
    uint32_t depth; /* levels of nesting: 1 if there is none */
} cl_lane;

/* Rows are numbered from 0 with no holes. */
int cl_lane_get(cl_reader *reader, int64_t track_id, int64_t row, cl_lane *lane, cl_error *error);

int cl_lane_by_id(cl_reader *reader, int64_t id, cl_lane *lane, cl_error *error);

/* The lane that holds an interval; none does for an event. */
int cl_lane_of(cl_reader *reader, const cl_interval *interval, cl_lane *lane, cl_error *error);

int cl_interval_get(cl_reader *reader, int64_t id, cl_interval *interval, cl_error *error);

/* For an id that the profile itself gave, whose absence is damage. Returns 0 or -1. */
int cl_interval_need(cl_reader *reader, int64_t id, cl_interval *interval, cl_error *error);

/* The id of a lane's first interval that starts at `time` or later, or the one past its end.
 * Returns 0 or -1. */
int cl_lane_first_from(cl_reader *reader, const cl_lane *lane, int64_t time, int64_t *id,
                       cl_error *error);

/* The intervals from `first_id` to `last_id`, in order. A visitor must not look up intervals with
 * the same reader. */
typedef cl_visit cl_interval_visitor(void *context, const cl_interval *interval);
int cl_intervals_visit(cl_reader *reader, int64_t first_id, int64_t last_id,
                       cl_interval_visitor *visit, void *context, cl_error *error);

/* Every lane of every node, in order. A visitor must not look up lanes with the same reader. */
typedef cl_visit cl_lane_visitor(void *context, const cl_lane *lane);
int cl_lanes_visit(cl_reader *reader, cl_lane_visitor *visit, void *context, cl_error *error);

/* A row of `operations`, with 0 for null. */
typedef struct {
    int64_t node;
    uint64_t operation;
    int64_t attributes_id;
    uint64_t parent;
    uint64_t launch;
    int64_t interval_id; /* its task */
} cl_operation_row;

int cl_operation_get(cl_reader *reader, int64_t node, uint64_t operation, cl_operation_row *row,
                     cl_error *error);

/* Every node's, in order. A visitor must not look up operations with the same reader. */
typedef cl_visit cl_operation_visitor(void *context, const cl_operation_row *row);
int cl_operations_visit(cl_reader *reader, cl_operation_visitor *visit, void *context,
                        cl_error *error);

/* The text of a node's name, valid until the reader next looks up a name. NULL on failure. */
const char *cl_name_get(cl_reader *reader, int64_t node, uint32_t name, cl_error *error);

/* Moves to the first name after `*id`, so a loop over every node's names starts from 0. */
int cl_name_next(cl_reader *reader, int64_t *id, const char **name, cl_error *error);

/* Where a node's data came from. Each is NULL if it is not known. */
typedef struct {
    const char *host;
    const char *log;
    const char *details; /* JSON, unchecked */
} cl_node_source;

/* The texts of these two last until the reader's next call of the same function. The first returns
 * 0 or -1. The second gives the unchecked JSON that the import left in `results`, such as "clock".
 */
int cl_node_source_get(cl_reader *reader, const cl_node *node, cl_node_source *source,
                       cl_error *error);
int cl_stored_json_get(cl_reader *reader, const char *key, const char **json, cl_error *error);

/* The edges into, and out of, an interval. A visitor may look up intervals and names. */
int cl_causes_visit(cl_reader *reader, int64_t id, cl_edge_visitor *visit, void *context,
                    cl_error *error);
int cl_effects_visit(cl_reader *reader, int64_t id, cl_edge_visitor *visit, void *context,
                     cl_error *error);

/* Appends a pair of ids (cause, effect) for each interval that one from `first_id` to `last_id` has
 * edges to, in the order of cl_effects_visit. It reads none of those edges. */
int cl_effect_ids_read(cl_reader *reader, int64_t first_id, int64_t last_id, cl_pairs *pairs,
                       cl_error *error);

/* The edges into all intervals from `first_id` to `last_id`, in order of those. */
int cl_edges_visit(cl_reader *reader, int64_t first_id, int64_t last_id, cl_edge_visitor *visit,
                   void *context, cl_error *error);

#endif
