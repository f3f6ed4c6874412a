#include "analysis/sql/tables.h"

#include <ctype.h>
#include <string.h>

#include "analysis/path/path.h"
#include "schema/sql.h"

static bool is_word_part(char letter)
{
    return isalnum((unsigned char)letter) || letter == '_';
}

static bool has_word(const char *sql, const char *word)
{
    for (const char *at = strcasestr(sql, word); at; at = strcasestr(at + 1, word)) {
        if ((at == sql || !is_word_part(at[-1])) && !is_word_part(at[strlen(word)]))
            return true;
    }
    return false;
}

static bool has_any(const char *sql, const char *list)
{
    char name[CL_RESULT_NAME_SIZE];
    while (cl_next_name(&list, name)) {
        if (has_word(sql, name))
            return true;
    }
    return false;
}

static bool is_named(const cl_pass *pass, const char *sql)
{
    return has_any(sql, pass->facts) ||
           (has_word(sql, "results") && has_any(sql, pass->documents)) ||
           (pass == &cl_path_pass && has_word(sql, "steps"));
}

static int run_named_passes(const cl_profile *profile, const char *sql, cl_progress *progress,
                            cl_error *error)
{
    int status = 0;
    for (const cl_pass *const *pass = cl_passes; *pass && !status; pass++) {
        if (!is_named(*pass, sql))
            continue;
        cl_results results;
        const char *gives = (*pass)->facts ? (*pass)->facts : (*pass)->documents;
        status = cl_results_open(profile, gives, &CL_WHOLE_RUN, 0, progress, &results, error);
        cl_results_close(&results);
    }
    return status;
}

/* The statements that set a connection up, and the parts of its views. */
typedef struct {
    cl_buffer setup;
    cl_buffer facts;
    cl_buffer results;
    int path_schema; /* the number of the attachment that has the steps, or 0 */
} script;

static void add_attachments(script *out, const cl_profile *profile)
{
    for (int number = 1; cl_passes[number - 1]; number++) {
        const cl_pass *pass = cl_passes[number - 1];
        cl_results results;
        if (!pass->run || !cl_results_peek(profile, pass, 0, &results))
            continue;
        cl_buffer_add_text(&out->setup, "ATTACH '");
        cl_sql_add_uri(&out->setup, results.file->path);
        cl_buffer_printf(&out->setup, "' AS pass%d;", number);
        cl_results_close(&results);
        if (pass->facts)
            cl_buffer_printf(&out->facts, " UNION ALL SELECT * FROM pass%d.named_facts", number);
        cl_buffer_printf(&out->results, " UNION ALL SELECT * FROM pass%d.results", number);
        if (pass == &cl_path_pass)
            out->path_schema = number;
    }
}

static void add_steps(cl_buffer *out, int schema)
{
    cl_buffer_add_text(out, "CREATE TEMP VIEW steps(scope, start_ns, stop_ns, duration_ns, kind,"
                            " name, interval_id, about_id) AS ");
    if (!schema) {
        cl_buffer_add_text(out, "SELECT 0, 0, 0, 0, 0, 0, 0, 0 WHERE 0;");
        return;
    }
    cl_buffer_printf(out,
                     "SELECT iif(i.track_index = %u, 'full', 'application'), i.start_ns, i.stop_ns,"
                     " i.duration_ns, i.kind, n.name,"
                     " iif(i.kind_code IN (%d, %d), NULL, i.operation), i.operation"
                     " FROM pass%d.intervals i CROSS JOIN pass%d.names n ON n.id = i.name_id;",
                     CL_PATH_TRACK(CL_PATH_FULL), CL_KIND_GAP, CL_KIND_RUNTIME, schema, schema);
}

/* A temporary view hides the profile's table of the same name. */
static void add_views(script *out)
{
    const char *facts = cl_buffer_text(&out->facts);
    const char *results = cl_buffer_text(&out->results);
    if (!facts || !results) {
        out->setup.failed = true;
        return;
    }
    cl_buffer_printf(&out->setup,
                     "CREATE TEMP VIEW named_facts AS SELECT * FROM main.named_facts%s;"
                     "CREATE TEMP VIEW results AS SELECT * FROM main.results%s;"
                     "CREATE TEMP VIEW typed_metadata AS SELECT * FROM main.typed_metadata"
                     " UNION ALL SELECT *, 'integer' FROM temp.named_facts;"
                     "CREATE TEMP VIEW metadata AS"
                     " SELECT interval_id, key, value FROM temp.typed_metadata;",
                     facts, results);
    add_steps(&out->setup, out->path_schema);
}

int cl_query_connect(const cl_profile *profile, const char *sql, cl_progress *progress,
                     sqlite3 **database, cl_error *error)
{
    *database = NULL;
    if (run_named_passes(profile, sql, progress, error) ||
        cl_profile_connect(profile, database, error))
        return -1;
    script out = {0};
    /* Sorting in memory counts against the query's limit, and cannot fill a disk. */
    cl_buffer_add_text(&out.setup, "PRAGMA temp_store = MEMORY; PRAGMA cache_size = -4096;");
    add_attachments(&out, profile);
    add_views(&out);
    cl_buffer_add_text(&out.setup, "PRAGMA query_only = ON");
    const char *text = cl_buffer_text(&out.setup);
    int status = text ? 0 : cl_fail_memory(error);
    if (text && sqlite3_exec(*database, text, NULL, NULL, NULL))
        status = cl_fail(error, "%s: %s", profile->path, sqlite3_errmsg(*database));
    cl_buffer_free(&out.setup);
    cl_buffer_free(&out.facts);
    cl_buffer_free(&out.results);
    return status;
}

static const struct {
    const char *name;
    const char *summary;
} tables[] = {
    {"named_intervals", "everything timed, with its name and aligned times"},
    {"metadata", "what is known of each interval, with critical_path_ns and slack_ns"},
    {"steps", "the critical path, once in each scope: application and full"},
    {"dependencies", "edges from cause to effect"},
    {"tracks", "nodes, groups, processors, memories and channels"},
    {"intervals", "the same intervals in stored time, with more columns"},
    {"names", "the names of the intervals"},
    {"named_facts", "only the passes' numbers: quicker than metadata"},
    {"results", "the passes' JSON documents, such as findings and slack"},
    {"nodes", "hosts and their clock offsets"},
    {"warnings", "what the import repaired, guessed or left out"},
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
    do {
        status = sqlite3_step(row);
    } while (status == SQLITE_ROW && !json_array_append_new(columns, cl_json_column(row, 0)));
    sqlite3_finalize(row);
    if (status == SQLITE_DONE)
        return columns;
    json_decref(columns);
    return NULL;
}

json_t *cl_query_schema(const cl_profile *profile, cl_error *error)
{
    sqlite3 *database;
    json_t *list = cl_query_connect(profile, "", NULL, &database, error) ? NULL : json_array();
    for (size_t i = 0; list && i < CL_COUNT(tables); i++) {
        json_t *table =
            json_pack("{s:s, s:s, s:o}", "name", tables[i].name, "summary", tables[i].summary,
                      "columns", list_columns(database, tables[i].name));
        if (json_array_append_new(list, table)) {
            json_decref(list);
            list = NULL;
        }
    }
    sqlite3_close(database);
    return json_pack("{s:o}", "tables", list);
}
