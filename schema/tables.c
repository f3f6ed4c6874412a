#include "schema/tables.h"

#include "schema/model.h"

const cl_table_shape cl_table_shapes[CL_TABLE_COUNT] = {
    [CL_TABLE_INTERVALS] = {"intervals", CL_INTERVAL_COLUMNS, NULL, 0},
    [CL_TABLE_DEPENDENCIES] = {"dependencies", 5, "to_id, position, from_id, kind_code, from_ns",
                               2},
    [CL_TABLE_OPERATIONS] = {"operations", 6,
                             "node, operation, attributes_id, parent, launch, interval_id", 2},
    [CL_TABLE_NAMES] = {"names", 1, NULL, 0},
    [CL_TABLE_ATTRIBUTES] = {"attributes", 1, NULL, 0},
    [CL_TABLE_LANES] = {"lanes", 8, NULL, 0},
    [CL_TABLE_TILES] = {"packed_tiles", 1, NULL, 0},
    [CL_TABLE_TILE_INDEX] = {"packed_tile_index", 5, "owner_id, view, zoom, position, tile_id", 4},
    [CL_TABLE_EFFECTS] = {"packed_effects", 1, NULL, 0},
};

/* A JSON array of the names, which SQL indexes by a kind's number. */
#define JSON_ITEM(name, text) "\"" text "\","
#define NAME_OF_CODE(list) "json_extract('[" list(JSON_ITEM) "null]', '$[' || kind_code || ']')"
#define KIND_NAME NAME_OF_CODE(CL_KINDS)
#define EDGE_KIND_NAME NAME_OF_CODE(CL_EDGE_KINDS)

const char *cl_profile_sql(void)
{
    return "CREATE TABLE profile(origin_ns INTEGER, start_ns INTEGER, stop_ns INTEGER,\n"
           "  format TEXT, fingerprint TEXT, interval_count INTEGER, dependency_count INTEGER);\n"

           "CREATE TABLE warnings(code TEXT, count INTEGER, message TEXT);\n"

           "CREATE TABLE nodes(node INTEGER PRIMARY KEY, host TEXT, source TEXT,\n"
           "  offset_ns INTEGER, start_ns INTEGER, stop_ns INTEGER,\n"
           "  interval_count INTEGER, tracked_count INTEGER, details TEXT);\n"

           "CREATE TABLE tracks(id INTEGER PRIMARY KEY, parent_id INTEGER, node INTEGER,\n"
           "  kind TEXT, name TEXT, rows INTEGER, count INTEGER, first_lane_id INTEGER,\n"
           "  plot TEXT, capacity INTEGER, peak INTEGER, peak_ns INTEGER, details TEXT);\n"

           "CREATE TABLE lanes(id INTEGER PRIMARY KEY, track_id INTEGER, row INTEGER,\n"
           "  first_id INTEGER, count INTEGER, depth INTEGER, start_ns INTEGER, stop_ns INTEGER);\n"

           "CREATE TABLE names(id INTEGER PRIMARY KEY, name TEXT);\n"
           "CREATE TABLE attributes(id INTEGER PRIMARY KEY, json TEXT);\n"

           "CREATE TABLE intervals(id INTEGER PRIMARY KEY, kind_code INTEGER, name_index INTEGER,\n"
           "  start_ns INTEGER, duration_ns INTEGER, track_index INTEGER, parent_back INTEGER,\n"
           "  attributes_index INTEGER, operation INTEGER, created_before INTEGER,\n"
           "  ready_before INTEGER, previous_back INTEGER,\n"
           "  node INTEGER AS (id >> 32),\n"
           "  kind TEXT AS (" KIND_NAME "),\n"
           "  stop_ns INTEGER AS (start_ns + duration_ns),\n"
           "  name_id INTEGER AS ((id >> 32 << 32) + name_index),\n"
           "  track_id INTEGER AS ((id >> 32 << 32) + track_index),\n"
           "  parent_id INTEGER AS (id - parent_back),\n"
           "  attributes_id INTEGER AS ((id >> 32 << 32) + attributes_index),\n"
           "  created_ns INTEGER AS (start_ns - created_before),\n"
           "  ready_ns INTEGER AS (start_ns - ready_before),\n"
           "  previous_id INTEGER AS (id - previous_back));\n"

           "CREATE TABLE dependencies(from_id INTEGER, to_id INTEGER,\n"
           "  kind TEXT AS (" EDGE_KIND_NAME "),\n"
           "  position INTEGER, kind_code INTEGER, from_ns INTEGER,\n"
           "  PRIMARY KEY(to_id, position)) WITHOUT ROWID;\n"

           "CREATE TABLE operations(node INTEGER, operation INTEGER, attributes_id INTEGER,\n"
           "  parent INTEGER, launch INTEGER, interval_id INTEGER,\n"
           "  PRIMARY KEY(node, operation)) WITHOUT ROWID;\n"

           "CREATE TABLE results(key TEXT, json TEXT);\n"

           /* These two stay empty. They are here so that every format has `named_facts`. */
           "CREATE TABLE fact_keys(id INTEGER PRIMARY KEY, key TEXT);\n"
           "CREATE TABLE facts(interval_id INTEGER, key_id INTEGER, value INTEGER,\n"
           "  PRIMARY KEY(interval_id, key_id)) WITHOUT ROWID;\n"

           "CREATE TABLE packed_tiles(id INTEGER PRIMARY KEY, content BLOB);\n"
           "CREATE TABLE packed_tile_index(owner_id INTEGER, view INTEGER, zoom INTEGER,\n"
           "  position INTEGER, tile_id INTEGER,\n"
           "  PRIMARY KEY(owner_id, view, zoom, position)) WITHOUT ROWID;\n"
           "CREATE TABLE packed_effects(id INTEGER PRIMARY KEY, content BLOB);\n"

           "CREATE VIEW named_intervals AS\n"
           "  SELECT i.id, i.parent_id, i.node, i.track_id, i.kind, n.name,\n"
           "    i.start_ns + o.offset_ns AS start_ns, i.stop_ns + o.offset_ns AS stop_ns\n"
           "  FROM intervals i CROSS JOIN names n ON n.id = i.name_id\n"
           "  CROSS JOIN nodes o ON o.node = i.node;\n"

           "CREATE VIEW named_facts AS SELECT f.interval_id, k.key, f.value\n"
           "  FROM facts f CROSS JOIN fact_keys k ON k.id = f.key_id;\n"

           "CREATE VIEW typed_metadata(interval_id, key, value, type) AS\n"
           "  SELECT i.id, j.key, j.value, j.type FROM intervals i\n"
           "    CROSS JOIN attributes a ON a.id = i.attributes_id CROSS JOIN json_each(a.json) j\n"
           "  UNION ALL SELECT i.id, 'created_ns', i.created_ns + o.offset_ns, 'integer'\n"
           "    FROM intervals i CROSS JOIN nodes o ON o.node = i.node WHERE i.created_ns NOTNULL\n"
           "  UNION ALL SELECT i.id, 'ready_ns', i.ready_ns + o.offset_ns, 'integer'\n"
           "    FROM intervals i CROSS JOIN nodes o ON o.node = i.node WHERE i.ready_ns NOTNULL\n"
           "  UNION ALL SELECT id, 'operation', printf('%u', operation), 'text'\n"
           "    FROM intervals WHERE operation NOTNULL\n"
           "  UNION ALL SELECT i.id, 'parent_operation', printf('%u', p.parent), 'text'\n"
           "    FROM intervals i CROSS JOIN operations p USING (node, operation)\n"
           "    WHERE p.parent NOTNULL\n"
           "  UNION ALL SELECT i.id, 'index_launch', printf('%u', p.launch), 'text'\n"
           "    FROM intervals i CROSS JOIN operations p USING (node, operation)\n"
           "    WHERE p.launch NOTNULL\n"
           "  UNION ALL SELECT i.id, j.key, j.value, j.type\n"
           "    FROM intervals i CROSS JOIN operations p USING (node, operation)\n"
           "    CROSS JOIN attributes a ON a.id = p.attributes_id\n"
           "    CROSS JOIN json_each(a.json) j;\n"

           "CREATE VIEW metadata AS SELECT interval_id, key, value FROM typed_metadata;\n"

        CL_TRAITS_SQL "CREATE " CL_ROLES_VIEW_SQL;
}
