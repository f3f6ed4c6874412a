/* writer.h: a profile being written. It goes through three stages.
 * 1. Any threads add batches of rows to the large tables.
 * 2. After cl_writer_seal, one thread adds the rows of the small tables.
 * 3. cl_writer_publish syncs the file and gives it its name. Until then nothing is at that path.
 * In every row, an id of 0 and a NULL text are stored as null. */
#ifndef CRITLINE_SCHEMA_WRITER_H
#define CRITLINE_SCHEMA_WRITER_H

#include "base/content_id.h"
#include "schema/messages.h"
#include "schema/rows.h"
#include "schema/summaries.h"
#include "schema/tracks.h"

typedef struct cl_writer cl_writer;

/* Fails if a file that is no profile is there. For asking before long work; opening asks too. */
int cl_check_replaceable(const char *path, cl_error *error);

int cl_writer_open(const char *path, cl_writer **writer, cl_error *error);

/* Deletes the file unless it was published. Accepts NULL. */
void cl_writer_close(cl_writer *writer);

/* Rows of one sort in strictly rising order, in a range that no other batch of that sort enters.
 * Anything else is an error of cl_batch_end or cl_writer_seal. A batch belongs to one thread at a
 * time. Adding cannot fail: the first error is kept for cl_batch_end. */
typedef struct cl_batch cl_batch;

/* NULL if there is no memory, which the functions below accept and cl_batch_end reports. */
cl_batch *cl_batch_begin(cl_writer *writer);

/* Frees the batch, so always call it. It leaves `error` alone on success. */
int cl_batch_end(cl_batch *batch, cl_error *error);

/* These are in order of id. */
void cl_batch_add_interval(cl_batch *batch, const cl_interval *interval);
void cl_batch_add_lane(cl_batch *batch, const cl_lane *lane);
void cl_batch_add_name(cl_batch *batch, int64_t id, const char *text, size_t size);
void cl_batch_add_attributes(cl_batch *batch, int64_t id, const char *json, size_t size);

/* In order of `to`. All the edges into one interval are in one batch, and keep their order. */
void cl_batch_add_edge(cl_batch *batch, const cl_edge *edge);

/* The distinct intervals that the edges out of `id` lead to, in order of `id`. All of a node's are
 * in one batch. An interval that has none may be left out. */
void cl_batch_add_effects(cl_batch *batch, int64_t id, const int64_t *targets, size_t count);

/* In order of node, and then of operation as a signed number. */
void cl_batch_add_operation(cl_batch *batch, const cl_operation_row *row);

/* Writes all the stored tiles of one node, from `count` collections. */
int cl_writer_add_summaries(cl_writer *writer, int64_t node, const cl_summaries *summaries,
                            size_t count, cl_error *error);

/* Every batch must have ended. */
int cl_writer_seal(cl_writer *writer, cl_error *error);

/* A row of `nodes`, which docs/schema.md explains. */
typedef struct {
    int64_t node;
    const char *host;
    const char *source;
    int64_t offset;
    int64_t start;
    int64_t stop;
    int64_t interval_count;
    int64_t tracked_count;
    const char *details;
} cl_node_row;

int cl_writer_add_node(cl_writer *writer, const cl_node_row *node, cl_error *error);

/* `details` is a JSON object. `parent_name` is not stored. */
int cl_writer_add_track(cl_writer *writer, const cl_track_row *track, const char *details,
                        cl_error *error);

/* For a counter track that has been added, whose details then give their number and range.
 * `samples` (counters.h) are in strictly rising time. */
int cl_writer_add_samples(cl_writer *writer, int64_t track_id, const cl_pairs *samples,
                          cl_error *error);

/* One node's rows, in order of `interval_id`. */
int cl_writer_add_messages(cl_writer *writer, const cl_message_rows *rows, cl_error *error);

int cl_writer_add_warning(cl_writer *writer, const char *code, int64_t count, const char *message,
                          cl_error *error);
int cl_writer_add_trait(cl_writer *writer, const cl_trait *trait, cl_error *error);
int cl_writer_add_result(cl_writer *writer, const char *key, const char *json, cl_error *error);

/* Gives the profile the hash of its logs. */
void cl_writer_set_content(cl_writer *writer, cl_content_id content);

/* Adds the row of `profile`, whose fingerprint is a hash of everything that was given. */
int cl_writer_publish(cl_writer *writer, const char *format, int64_t origin, cl_error *error);

#endif
