/* writer.h: a profile being written, in three stages.
 * 1. Any threads add runs of rows to the bulk tables (btree/load.h).
 * 2. After cl_writer_seal, one thread inserts into the small tables through SQL.
 * 3. cl_writer_publish syncs the file and gives it its name. Until then nothing is at that path. */
#ifndef CRITLINE_SCHEMA_WRITER_H
#define CRITLINE_SCHEMA_WRITER_H

#include "schema/btree/load.h"
#include "schema/rows.h"
#include "schema/summaries.h"
#include "schema/tables.h"

typedef struct cl_writer cl_writer;

/* Refuses a path that holds anything but an earlier profile. */
int cl_writer_open(const char *path, cl_writer **writer, cl_error *error);

/* Deletes the file unless it was published. Accepts NULL. */
void cl_writer_close(cl_writer *writer);

void cl_writer_begin_run(cl_writer *writer, cl_table table, cl_run *run);

void cl_run_add_interval(cl_run *run, const cl_interval *interval);
void cl_run_add_lane(cl_run *run, const cl_lane *lane);

/* `position` counts the edges into one interval, from 0. */
void cl_run_add_edge(cl_run *run, const cl_edge *edge, int64_t position);

/* Writes all the stored tiles of one node. */
int cl_writer_add_summaries(cl_writer *writer, int64_t node, const cl_summaries *summaries,
                            size_t count, cl_error *error);

int cl_writer_seal(cl_writer *writer, cl_error *error);

/* Runs one statement, which must be a literal. `types` has a letter for each further argument:
 * `i` for an int64_t or CL_NULL, `r` for a double, `t` for a text or NULL. */
int cl_writer_insert(cl_writer *writer, cl_error *error, const char *sql, const char *types, ...);

/* Creates the table `counters`, unless it has. */
int cl_writer_need_counters(cl_writer *writer, cl_error *error);

/* Adds the row of `profile`, from `nodes` and the arguments. */
int cl_writer_publish(cl_writer *writer, const char *format, int64_t origin, int64_t edge_count,
                      cl_error *error);

/* Fails if a file that is no profile is there. For asking before long work; writing asks too. */
int cl_check_replaceable(const char *path, cl_error *error);

#endif
