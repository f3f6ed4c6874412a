/* tables.h: the profile's SQL. docs/schema.md describes it. */
#ifndef CRITLINE_SCHEMA_TABLES_H
#define CRITLINE_SCHEMA_TABLES_H

#include "schema/btree/format.h"
#include "schema/model.h"

enum { CL_APPLICATION_ID = 0x4372744c }; /* "CrtL" */

/* The tables that are written and read page by page. */
typedef enum {
    CL_TABLE_INTERVALS,
    CL_TABLE_DEPENDENCIES,
    CL_TABLE_OPERATIONS,
    CL_TABLE_NAMES,
    CL_TABLE_ATTRIBUTES,
    CL_TABLE_LANES,
    CL_TABLE_TILES,
    CL_TABLE_TILE_INDEX,
    CL_TABLE_EFFECTS,
    CL_TABLE_COUNT
} cl_table;

/* The stored columns of `intervals`, in order. */
enum {
    CL_COLUMN_ID,
    CL_COLUMN_KIND,
    CL_COLUMN_NAME,
    CL_COLUMN_START,
    CL_COLUMN_DURATION,
    CL_COLUMN_TRACK,
    CL_COLUMN_PARENT_BACK,
    CL_COLUMN_ATTRIBUTES,
    CL_COLUMN_OPERATION,
    CL_COLUMN_CREATED_BEFORE,
    CL_COLUMN_READY_BEFORE,
    CL_COLUMN_PREVIOUS_BACK,
    CL_INTERVAL_COLUMNS
};

/* One row of `packed_effects` holds the edges out of 2^this consecutive intervals. */
enum { CL_EFFECTS_SHIFT = 8 };

extern const cl_table_shape cl_table_shapes[CL_TABLE_COUNT];

/* The statements that create an empty profile. */
const char *cl_profile_sql(void);

/* These are the last of those statements. A profile of format 1 lacks them. */
#define CL_TRAITS_SQL "CREATE TABLE traits(trait TEXT, value TEXT, kind TEXT, is_part INTEGER);\n"
#define CL_ROLES_VIEW_SQL                                                           \
    "VIEW interval_roles AS SELECT DISTINCT i.id AS interval_id, t.trait AS role\n" \
    "  FROM named_intervals i CROSS JOIN traits t ON t.kind = i.kind\n"             \
    "  WHERE CASE t.is_part WHEN 0 THEN i.name = t.value\n"                         \
    "    WHEN 2 THEN instr(lower(i.name), lower(t.value)) = 1\n"                    \
    "    ELSE instr(lower(i.name), lower(t.value)) END;\n"

/* Only a profile with counters has this table. */
#define CL_COUNTERS_SQL                                                      \
    "CREATE TABLE counters(track_id INTEGER, time_ns INTEGER, value REAL,\n" \
    "  PRIMARY KEY(track_id, time_ns)) WITHOUT ROWID;\n"

/* Only a profile whose ranks communicate has this one. */
#define CL_MESSAGES_SQL                                                                       \
    "CREATE TABLE messages(interval_id INTEGER, position INTEGER, sort TEXT, peer INTEGER,\n" \
    "  tag INTEGER, communicator INTEGER, size INTEGER, done_id INTEGER, absent INTEGER,\n"   \
    "  PRIMARY KEY(interval_id, position)) WITHOUT ROWID;\n"

#define CL_FIRST_COME_SQL                                                               \
    "CREATE TABLE first_come(interval_id INTEGER, position INTEGER, certain INTEGER,\n" \
    "  PRIMARY KEY(interval_id, position)) WITHOUT ROWID;\n"

#endif
