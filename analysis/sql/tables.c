#include "analysis/sql/tables.h"

#include <stdio.h>

#include "analysis/sql/result_tables.h"
#include "analysis/sql/source_line.h"
#include "base/private_paths.h"
#include "schema/format1.h"
#include "schema/latency.h"
#include "schema/sql.h"

/* The statements that set a connection up, and the parts of its views. */
typedef struct {
    const cl_profile *profile;
    cl_guard *guard;
    sqlite3 *database;
    cl_buffer setup;
    cl_buffer facts;
    cl_buffer documents;
} script;

/* A module's first use looks like a write to the authorizer, so it is made beforehand. */
static void add_table(script *out, const char *name, const cl_pass *pass,
                      const cl_result_table *table)
{
    if (cl_result_table_add(out->database, name, out->profile, pass, table, out->guard))
        out->setup.failed = true;
    cl_buffer_printf(&out->setup, "SELECT 1 FROM %s WHERE 0;", name);
}

/* Each key is a constant in its part of a view. SQLite then tests it before it reads any row of
 * that part, so a statement that rules the key out does not run the pass. SQLite merges a view into
 * the statement only if its parts agree in type and each has a FROM. */
static void add_pass(script *out, const cl_pass *pass, size_t number)
{
    char table[CL_RESULT_NAME_SIZE];
    if (pass->fact) {
        (void)snprintf(table, sizeof table, "pass%zu_facts", number);
        add_table(out, table, pass, &cl_fact_table);
        cl_buffer_printf(&out->facts,
                         " UNION ALL SELECT interval_id, CAST('%s' AS TEXT), value FROM %s",
                         pass->fact, table);
    }
    (void)snprintf(table, sizeof table, "pass%zu_documents", number);
    add_table(out, table, pass, &cl_document_table);
    char key[CL_RESULT_NAME_SIZE];
    for (const char *keys = pass->documents; cl_next_name(&keys, key);)
        cl_buffer_printf(
            &out->documents,
            " UNION ALL SELECT CAST('%s' AS TEXT), (SELECT json FROM %s WHERE key = '%s')"
            " FROM (SELECT 1)",
            key, table, key);
    for (size_t i = 0; i < CL_MAX_PASS_TABLES && pass->tables[i]; i++) {
        if (pass->tables[i]->summary)
            add_table(out, pass->tables[i]->name, pass, pass->tables[i]);
    }
}

/* A temporary view hides the profile's table of the same name. */
static void add_views(script *out)
{
    const char *facts = cl_buffer_text(&out->facts);
    const char *documents = cl_buffer_text(&out->documents);
    if (!facts || !documents) {
        out->setup.failed = true;
        return;
    }
    cl_buffer_printf(&out->setup,
                     "CREATE TEMP VIEW named_facts AS SELECT * FROM main.named_facts%s;"
                     "CREATE TEMP VIEW results AS SELECT * FROM main.results%s;"
                     "CREATE TEMP VIEW typed_metadata AS SELECT * FROM main.typed_metadata"
                     " UNION ALL " CL_LATENCY_ROWS_SQL
                     " UNION ALL SELECT *, 'integer' FROM temp.named_facts;"
                     "CREATE TEMP VIEW metadata AS"
                     " SELECT interval_id, key, value FROM temp.typed_metadata;"
                     "CREATE TEMP VIEW interval_sources AS SELECT id AS interval_id,"
                     " source_line(id) AS source FROM main.intervals WHERE source IS NOT NULL;",
                     facts, documents);
}

int cl_query_connect(const cl_profile *profile, cl_guard *guard, sqlite3 **database,
                     cl_error *error)
{
    static const char *kept_modules[] = {"json_each", "json_tree", NULL};
    if (cl_profile_connect(profile, database, error))
        return -1;
    script out = {profile, guard, .database = *database};
    out.setup.failed = sqlite3_drop_modules(*database, kept_modules) != SQLITE_OK ||
                       cl_source_line_add(*database, profile);
    /* Sorting in memory counts against the query's limit, and cannot fill a disk. */
    cl_buffer_add_text(&out.setup, "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -4096;"
                                   "SELECT 1 FROM json_each('1'), json_tree('1');");
    for (size_t i = 0; cl_passes[i]; i++) {
        if (cl_passes[i]->run)
            add_pass(&out, cl_passes[i], i);
    }
    add_views(&out);
    const char *text = cl_buffer_text(&out.setup);
    int status = text ? 0 : cl_fail_memory(error);
    if (text && (sqlite3_exec(*database, text, NULL, NULL, NULL) ||
                 cl_format1_add_views(profile, *database, error) ||
                 sqlite3_exec(*database, "PRAGMA query_only = ON", NULL, NULL, NULL)))
        status = cl_fail(error, "%s: %s", profile->path, sqlite3_errmsg(*database));
    cl_buffer_free(&out.setup);
    cl_buffer_free(&out.facts);
    cl_buffer_free(&out.documents);
    return status;
}

static void without_folders(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    char *message = sqlite3_mprintf("%s", sqlite3_value_text(arguments[0]));
    if (!message) {
        sqlite3_result_error_nomem(context);
        return;
    }
    cl_hide_folders(message);
    sqlite3_result_text(context, message, -1, sqlite3_free);
}

int cl_query_hide_paths(const cl_profile *profile, sqlite3 *database, cl_error *error)
{
    static const char copy[] = "PRAGMA query_only = OFF; CREATE TEMP TABLE warnings AS"
                               " SELECT code, count, without_folders(message) AS message"
                               " FROM main.warnings; PRAGMA query_only = ON";
    if (sqlite3_create_function(database, "without_folders", 1, SQLITE_UTF8, NULL, without_folders,
                                NULL, NULL) ||
        sqlite3_exec(database, copy, NULL, NULL, NULL))
        return cl_fail(error, "%s: %s", profile->path, sqlite3_errmsg(database));
    return 0;
}

static const struct {
    const char *name;
    const char *summary;
} tables[] = {
    {"named_intervals", "everything timed, with its name and aligned times"},
    {"metadata", "what is known of each interval, with critical_path_ns and slack_ns"},
    {"interval_sources",
     "the source line of each interval that has one, as source_line(id) gives it"},
    {"dependencies", "edges from cause to effect"},
    {"tracks", "nodes, groups, processors, memories and channels"},
    {"messages", "each rank's side of a message or a collective"},
    {"first_come", "the receives that took whichever rank's message came first"},
    {"intervals", "the same intervals in stored time, with more columns"},
    {"names", "the names of the intervals"},
    {"named_facts", "only the passes' numbers: quicker than metadata"},
    {"results", "the passes' JSON documents, such as findings and slack"},
    {"nodes", "hosts and their clock offsets"},
    {"warnings", "what the import repaired, guessed or left out"},
    {"traits", "what the import knows of the run: its models, and rules for roles"},
    {"interval_roles", "the intervals that have a role, such as background"},
    {"profile", "one row about the run"},
};

static json_t *list_columns(sqlite3 *database, const char *table)
{
    sqlite3_stmt *row = NULL;
    if (sqlite3_prepare_v2(database, "SELECT name FROM pragma_table_xinfo(?)", -1, &row, NULL))
        return NULL;
    sqlite3_bind_text(row, 1, table, -1, SQLITE_STATIC);
    json_t *columns = json_array();
    int status;
    while ((status = sqlite3_step(row)) == SQLITE_ROW)
        columns = cl_json_append(columns, cl_json_column(row, 0));
    sqlite3_finalize(row);
    if (status == SQLITE_DONE)
        return columns;
    json_decref(columns);
    return NULL;
}

static json_t *describe_table(sqlite3 *database, const char *name, const char *summary)
{
    return json_pack("{s:s, s:s, s:o}", "name", name, "summary", summary, "columns",
                     list_columns(database, name));
}

json_t *cl_query_schema(const cl_profile *profile, cl_error *error)
{
    sqlite3 *database = NULL;
    json_t *list = cl_query_connect(profile, NULL, &database, error) ? NULL : json_array();
    for (size_t i = 0; list && i < CL_COUNT(tables); i++) {
        json_t *table = describe_table(database, tables[i].name, tables[i].summary);
        if (table && !json_array_size(json_object_get(table, "columns")))
            json_decref(table); /* only some profiles have it */
        else
            list = cl_json_append(list, table);
    }
    for (const cl_pass *const *pass = cl_passes; *pass; pass++) {
        for (size_t i = 0; list && i < CL_MAX_PASS_TABLES; i++) {
            const cl_result_table *table = (*pass)->tables[i];
            if (table && table->summary)
                list = cl_json_append(list, describe_table(database, table->name, table->summary));
        }
    }
    sqlite3_close(database);
    return json_pack("{s:o}", "tables", list);
}
