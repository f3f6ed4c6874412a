#include "analysis/sql/origins.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/sql/id_columns.h"
#include "analysis/sql/phrases.h"
#include "schema/sql.h"

/* CTEs that each use the one before twice would take for ever to follow. */
enum { MOST_DEPTH = 100, MOST_STEPS = 20000, MOST_BYTES = 8 << 20 };
enum { MOST_COLUMNS = 200, MOST_SOURCES = 64 };

/* Of two sources of values, the later one in this list describes both. */
typedef enum { ONLY_NULLS, INTERVAL_IDS, ANYTHING } content;

typedef struct {
    const char *name;
    content holds;
    bool is_merged; /* with an earlier column, by USING or NATURAL */
} column;

typedef struct {
    const char *name; /* as a FROM clause knows it, or NULL */
    column columns[MOST_COLUMNS];
    size_t count;
} relation;

/* The tables of one FROM clause. Those of outer queries are not looked at. */
typedef struct {
    relation *items[MOST_SOURCES];
    size_t count;
} source_list;

typedef struct named_query {
    const char *name;
    cl_sql_run column_names; /* may be empty */
    cl_sql_run body;
    relation *so_far; /* while the body is being followed */
    bool is_recursive;
    struct named_query *next;
} named_query;

/* What the names of tables stand for. */
typedef struct scope {
    named_query *queries; /* of one WITH clause */
    const struct scope *outer;
    bool sees_temporary; /* the file's own views do not */
} scope;

typedef struct {
    sqlite3 *database;
    CL_VEC(void *) blocks; /* all are freed at the end */
    size_t bytes;
    int depth;
    int steps;
    bool is_lost; /* nothing that was found can be trusted */
} tracer;

/* Zeroed memory, or NULL once the tracer is lost. */
static void *allocate(tracer *trace, size_t size)
{
    trace->bytes += size;
    void *block = trace->is_lost || trace->bytes > MOST_BYTES ? NULL : calloc(1, size);
    if (!block || cl_vec_push(&trace->blocks, block)) {
        free(block);
        trace->is_lost = true;
        return NULL;
    }
    return block;
}

static const char *copy_text(tracer *trace, const char *text, size_t size)
{
    char *copy = allocate(trace, size + 1);
    return copy ? memcpy(copy, text, size) : "";
}

static const char *name_of(tracer *trace, const cl_sql_token *token)
{
    trace->is_lost |= !token;
    char *name = token ? allocate(trace, token->size + 1) : NULL;
    if (name)
        cl_sql_unquote(token, name);
    return name ? name : "";
}

/* Each success needs a `leave`. */
static bool enter(tracer *trace)
{
    trace->is_lost |= trace->depth == MOST_DEPTH || ++trace->steps > MOST_STEPS;
    trace->depth += !trace->is_lost;
    return !trace->is_lost;
}

static void leave(tracer *trace)
{
    trace->depth--;
}

static void add_column(tracer *trace, relation *out, const char *name, content holds)
{
    if (out->count == MOST_COLUMNS)
        trace->is_lost = true;
    else
        out->columns[out->count++] = (column){name, holds, false};
}

/* Of two columns with one name, SQLite takes the first. */
static column *find_column(relation *table, const char *name)
{
    for (size_t i = 0; i < table->count; i++) {
        if (sqlite3_stricmp(table->columns[i].name, name) == 0)
            return &table->columns[i];
    }
    return NULL;
}

static bool is_called(const relation *table, const char *name)
{
    return !name || (table->name && sqlite3_stricmp(table->name, name) == 0);
}

/* A name that several tables have was merged by a join, and its value may be that of any. */
static content look_up(const source_list *sources, const char *table, const char *name)
{
    bool is_found = false;
    content holds = ONLY_NULLS;
    for (size_t i = 0; i < sources->count; i++) {
        relation *source = sources->items[i];
        const column *found = is_called(source, table) ? find_column(source, name) : NULL;
        if (found)
            holds = CL_MAX(holds, found->holds);
        is_found |= found != NULL;
    }
    return is_found ? holds : ANYTHING;
}

/* Reads [[schema.]table.]column, if that is all there is. */
static bool read_reference(tracer *trace, cl_sql_run run, const char **table, const char **name)
{
    if (run.end - run.at == 1 &&
        (run.at->type == CL_SQL_STRING ||
         cl_sql_is(run.at, "NULL CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP")))
        return false;
    const cl_sql_token *before = NULL;
    const cl_sql_token *last = cl_sql_take_name(&run);
    while (last && cl_sql_take(&run, ".")) {
        before = last;
        last = cl_sql_take_name(&run);
    }
    if (!last || !cl_sql_is_empty(run))
        return false;
    *table = before ? name_of(trace, before) : NULL;
    *name = name_of(trace, last);
    return true;
}

/* NOLINTBEGIN(misc-no-recursion): MOST_DEPTH bounds it. */

static void follow_query(tracer *trace, cl_sql_run run, const scope *names, relation *out);
static content follow_value(tracer *trace, cl_sql_run run, const scope *names,
                            const source_list *sources);

static content follow_case(tracer *trace, cl_sql_run inside, const scope *names,
                           const source_list *sources)
{
    content holds = ONLY_NULLS;
    cl_sql_take_until(&inside, "THEN");
    while (cl_sql_take(&inside, "THEN ELSE")) {
        content branch =
            follow_value(trace, cl_sql_take_until(&inside, "WHEN ELSE"), names, sources);
        holds = CL_MAX(holds, branch);
        cl_sql_take_until(&inside, "THEN ELSE");
    }
    return holds;
}

static content follow_call(tracer *trace, cl_sql_run run, const scope *names,
                           const source_list *sources)
{
    const cl_sql_token *function = cl_sql_take_name(&run);
    cl_sql_run arguments;
    cl_sql_run ignored;
    if (!function || !cl_sql_take_brackets(&run, &arguments))
        return ANYTHING;
    if (cl_sql_take(&run, "FILTER"))
        cl_sql_take_brackets(&run, &ignored);
    if (cl_sql_take(&run, "OVER") && !cl_sql_take_brackets(&run, &ignored))
        cl_sql_take_name(&run);
    if (!cl_sql_is_empty(run))
        return ANYTHING;
    if (cl_sql_is(function, "CAST")) {
        cl_sql_run value = cl_sql_take_until(&arguments, "AS");
        bool stays_whole = cl_sql_take(&arguments, "AS") && cl_sql_take(&arguments, "INTEGER INT");
        return stays_whole ? follow_value(trace, value, names, sources) : ANYTHING;
    }
    unsigned returned = cl_sql_returned_arguments(function);
    content holds = returned ? ONLY_NULLS : ANYTHING;
    cl_sql_take(&arguments, "DISTINCT ALL");
    for (unsigned place = 0; !cl_sql_is_empty(arguments); place = CL_MIN(place + 1, 3U)) {
        cl_sql_run argument = cl_sql_take_item(&arguments);
        content given =
            returned >> place & 1 ? follow_value(trace, argument, names, sources) : ONLY_NULLS;
        holds = CL_MAX(holds, given);
    }
    return holds;
}

static content follow_bare_value(tracer *trace, cl_sql_run run, const scope *names,
                                 const source_list *sources)
{
    const char *table;
    const char *name;
    if (read_reference(trace, run, &table, &name))
        return look_up(sources, table, name);
    if (cl_sql_is_empty(run))
        return ANYTHING;
    if (run.at + run.at->reach + 1 != run.end)
        return follow_call(trace, run, names, sources);
    if (!run.at->reach)
        return cl_sql_is(run.at, "NULL") ? ONLY_NULLS : ANYTHING;
    cl_sql_run inside = {run.at + 1, run.end - 1};
    if (cl_sql_is(run.at, "CASE"))
        return follow_case(trace, inside, names, sources);
    relation *inner = allocate(trace, sizeof *inner);
    if (inner)
        follow_query(trace, inside, names, inner);
    return inner && inner->count == 1 ? inner->columns[0].holds : ANYTHING;
}

static content follow_value(tracer *trace, cl_sql_run run, const scope *names,
                            const source_list *sources)
{
    if (!enter(trace))
        return ANYTHING;
    content holds = follow_bare_value(trace, cl_sql_unwrap(run), names, sources);
    leave(trace);
    return holds;
}

static void rename_columns(tracer *trace, cl_sql_run list, relation *table)
{
    for (size_t i = 0; !cl_sql_is_empty(list) && i < table->count; i++) {
        cl_sql_run item = cl_sql_take_item(&list);
        table->columns[i].name = name_of(trace, cl_sql_take_name(&item));
    }
}

static int total_content(const relation *table)
{
    int total = 0;
    for (size_t i = 0; i < table->count; i++)
        total += (int)table->columns[i].holds;
    return total;
}

/* A recursive CTE reads what is known of it so far, and is followed until that adds nothing. */
static void follow_named_query(tracer *trace, named_query *query, const scope *names, relation *out)
{
    if (query->so_far) {
        query->is_recursive = true;
        trace->is_lost |= !query->so_far->count;
        *out = *query->so_far;
    } else {
        query->so_far = out;
        int before;
        do {
            before = out->count ? total_content(out) : -1;
            follow_query(trace, query->body, names, out);
        } while (query->is_recursive && !trace->is_lost && total_content(out) != before);
        query->so_far = NULL;
    }
    rename_columns(trace, query->column_names, out);
}

static void follow_text(tracer *trace, const char *sql, bool is_view, const scope *names,
                        relation *out)
{
    cl_sql_tokens tokens = {0};
    if (cl_sql_tokenize(sql, &tokens) || !tokens.count) {
        trace->is_lost = true;
    } else {
        cl_sql_run run = {tokens.items, tokens.items + tokens.count};
        cl_sql_run column_names = {run.at, run.at};
        if (is_view) {
            cl_sql_take_until(&run, "( AS");
            cl_sql_take_brackets(&run, &column_names);
            trace->is_lost |= !cl_sql_take(&run, "AS");
        }
        follow_query(trace, run, names, out);
        rename_columns(trace, column_names, out);
    }
    cl_vec_free(&tokens);
}

/* Returns whether the schema has a table or a view of this name, and sets a view's text. */
static bool find_definition(tracer *trace, bool is_temporary, const char *name, const char **view)
{
#define DEFINITION_IN(schema)                                  \
    "SELECT type = 'view', sql FROM " schema ".sqlite_master " \
    "WHERE type IN ('table', 'view') AND name = ? COLLATE NOCASE"
    const char *sql = is_temporary ? DEFINITION_IN("temp") : DEFINITION_IN("main");
    sqlite3_stmt *row = NULL;
    int status = SQLITE_ERROR;
    if (!sqlite3_prepare_v2(trace->database, sql, -1, &row, NULL) &&
        !sqlite3_bind_text(row, 1, name, -1, SQLITE_STATIC))
        status = sqlite3_step(row);
    if (status == SQLITE_ROW && sqlite3_column_int(row, 0))
        *view = copy_text(trace, cl_sql_text(row, 1), strlen(cl_sql_text(row, 1)));
    trace->is_lost |= status != SQLITE_ROW && status != SQLITE_DONE;
    sqlite3_finalize(row);
    return status == SQLITE_ROW;
}

static void list_stored_columns(tracer *trace, const char *table, bool is_in_file, relation *out)
{
    char *sql = sqlite3_mprintf("SELECT * FROM %s\"%w\"", is_in_file ? "main." : "", table);
    sqlite3_stmt *all = NULL;
    trace->is_lost |= !sql || sqlite3_prepare_v2(trace->database, sql, -1, &all, NULL);
    for (int i = 0; i < sqlite3_column_count(all) && !trace->is_lost; i++) {
        const char *name = sqlite3_column_name(all, i);
        trace->is_lost |= !name;
        if (!name)
            break;
        bool has_ids = is_in_file ? cl_profile_column_has_ids(table, name)
                                  : cl_result_column_has_ids(table, name);
        add_column(trace, out, copy_text(trace, name, strlen(name)),
                   has_ids ? INTERVAL_IDS : ANYTHING);
    }
    sqlite3_finalize(all);
    sqlite3_free(sql);
}

/* In SQLite's order: CTEs from the inside out, temporary views, the file, and virtual tables. */
static void follow_table(tracer *trace, const char *schema, const char *name, const scope *names,
                         relation *out)
{
    assert(names);
    for (const scope *level = schema ? NULL : names; level; level = level->outer) {
        for (named_query *query = level->queries; query; query = query->next) {
            if (sqlite3_stricmp(query->name, name) == 0) {
                follow_named_query(trace, query, level, out);
                return;
            }
        }
    }
    const char *view = NULL;
    bool may_be_temporary = schema ? sqlite3_stricmp(schema, "temp") == 0 : names->sees_temporary;
    bool is_temporary = may_be_temporary && find_definition(trace, true, name, &view);
    bool is_in_file = !is_temporary && find_definition(trace, false, name, &view);
    if (view)
        follow_text(trace, view, true, &(scope){.sees_temporary = is_temporary}, out);
    else
        list_stored_columns(trace, name, is_in_file, out);
}

/* Takes a table or a sub-query, and its alias. A join in brackets is not followed. */
static void follow_source(tracer *trace, cl_sql_run *run, const scope *names, relation *out)
{
    cl_sql_run inside;
    const char *name = NULL;
    if (cl_sql_take_brackets(run, &inside)) {
        follow_query(trace, inside, names, out);
    } else {
        const char *schema = NULL;
        name = name_of(trace, cl_sql_take_name(run));
        if (cl_sql_take(run, ".")) {
            schema = name;
            name = name_of(trace, cl_sql_take_name(run));
        }
        cl_sql_take_brackets(run, &inside);
        follow_table(trace, schema, name, names, out);
    }
    bool has_alias = cl_sql_take(run, "AS") ||
                     (!cl_sql_is_empty(*run) && !cl_sql_starts(*run, "ON USING INDEXED NOT"));
    out->name = has_alias ? name_of(trace, cl_sql_take_name(run)) : name;
}

static void merge_columns(tracer *trace, cl_sql_run rest, bool is_natural,
                          const source_list *earlier, relation *joined)
{
    for (size_t i = 0; is_natural && i < joined->count; i++) {
        for (size_t k = 0; k < earlier->count; k++)
            joined->columns[i].is_merged |=
                find_column(earlier->items[k], joined->columns[i].name) != NULL;
    }
    cl_sql_run list;
    cl_sql_take_until(&rest, "USING");
    if (!cl_sql_take(&rest, "USING") || !cl_sql_take_brackets(&rest, &list))
        return;
    while (!cl_sql_is_empty(list)) {
        cl_sql_run item = cl_sql_take_item(&list);
        column *merged = find_column(joined, name_of(trace, cl_sql_take_name(&item)));
        if (merged)
            merged->is_merged = true;
    }
}

static void follow_sources(tracer *trace, cl_sql_run run, const scope *names, source_list *sources)
{
    bool is_natural = false;
    while (!cl_sql_is_empty(run)) {
        cl_sql_run item = cl_sql_take_until(&run, ", JOIN");
        bool next_is_natural = cl_sql_starts(run, "JOIN") && cl_sql_take_join_words(&item);
        cl_sql_take(&run, ", JOIN");
        trace->is_lost |= sources->count == MOST_SOURCES;
        relation *source = allocate(trace, sizeof *source);
        if (!source)
            return;
        follow_source(trace, &item, names, source);
        merge_columns(trace, item, is_natural, sources, source);
        sources->items[sources->count++] = source;
        is_natural = next_is_natural;
    }
}

static bool is_merged_anywhere(const source_list *sources, const char *name)
{
    for (size_t i = 0; i < sources->count; i++) {
        const column *found = find_column(sources->items[i], name);
        if (found && found->is_merged)
            return true;
    }
    return false;
}

/* `table` is NULL for a bare star. */
static void expand_star(tracer *trace, const source_list *sources, const char *table, relation *out)
{
    for (size_t i = 0; i < sources->count; i++) {
        const relation *source = sources->items[i];
        for (size_t k = 0; is_called(source, table) && k < source->count; k++) {
            column shown = source->columns[k];
            if (shown.is_merged && !table)
                continue;
            if (shown.holds != ANYTHING && is_merged_anywhere(sources, shown.name)) {
                content merged = look_up(sources, NULL, shown.name);
                shown.holds = CL_MAX(shown.holds, merged);
            }
            add_column(trace, out, shown.name, shown.holds);
        }
    }
}

static void follow_result(tracer *trace, cl_sql_run run, const scope *names,
                          const source_list *sources, relation *out)
{
    if (cl_sql_is_empty(run)) {
        trace->is_lost = true;
        return;
    }
    if (cl_sql_is(run.end - 1, "*")) {
        expand_star(trace, sources, run.end - run.at > 2 ? name_of(trace, run.end - 3) : NULL, out);
        return;
    }
    const cl_sql_token *alias = cl_sql_take_alias(&run);
    const cl_sql_token *last = run.end - 1;
    const char *table;
    const char *name;
    if (alias)
        name = name_of(trace, alias);
    else if (!read_reference(trace, cl_sql_unwrap(run), &table, &name))
        name = copy_text(trace, run.at->text, (size_t)(last->text - run.at->text) + last->size);
    add_column(trace, out, name, follow_value(trace, run, names, sources));
}

/* One SELECT of a compound. The values in a VALUES are not looked into. */
static void follow_select(tracer *trace, cl_sql_run run, const scope *names, relation *out)
{
    cl_sql_run row;
    if (cl_sql_take(&run, "VALUES") && cl_sql_take_brackets(&run, &row)) {
        for (; !cl_sql_is_empty(row); cl_sql_take_item(&row)) {
            char name[32];
            sqlite3_snprintf(sizeof name, name, "column%d", (int)out->count + 1);
            add_column(trace, out, copy_text(trace, name, strlen(name)), ANYTHING);
        }
        return;
    }
    trace->is_lost |= !cl_sql_take(&run, "SELECT");
    cl_sql_take(&run, "DISTINCT ALL");
    cl_sql_run from = cl_sql_take_until(&run, "WHERE GROUP HAVING WINDOW ORDER LIMIT");
    cl_sql_run results = cl_sql_take_until(&from, "FROM");
    source_list sources = {0};
    if (cl_sql_take(&from, "FROM"))
        follow_sources(trace, from, names, &sources);
    while (!cl_sql_is_empty(results) && !trace->is_lost)
        follow_result(trace, cl_sql_take_item(&results), names, &sources, out);
}

static named_query *read_with(tracer *trace, cl_sql_run *run)
{
    named_query *list = NULL;
    cl_sql_take(run, "RECURSIVE");
    do {
        named_query *query = allocate(trace, sizeof *query);
        if (!query)
            return NULL;
        query->name = name_of(trace, cl_sql_take_name(run));
        cl_sql_take_brackets(run, &query->column_names);
        cl_sql_take_until(run, "(");
        trace->is_lost |= !cl_sql_take_brackets(run, &query->body);
        query->next = list;
        list = query;
    } while (cl_sql_take(run, ","));
    return list;
}

/* The first part of a compound names the columns. */
static void add_rows(tracer *trace, const relation *part, relation *out)
{
    if (!out->count)
        *out = *part;
    trace->is_lost |= part->count != out->count;
    for (size_t i = 0; i < out->count; i++)
        out->columns[i].holds = CL_MAX(out->columns[i].holds, part->columns[i].holds);
}

/* Adds its rows to `out`. What follows EXCEPT or INTERSECT only takes rows away. */
static void follow_query(tracer *trace, cl_sql_run run, const scope *names, relation *out)
{
    relation *part = allocate(trace, sizeof *part);
    if (!part || !enter(trace))
        return;
    scope inner = {.outer = names, .sees_temporary = names->sees_temporary};
    if (cl_sql_take(&run, "WITH"))
        inner.queries = read_with(trace, &run);
    bool adds_rows = true;
    do {
        cl_sql_run select = cl_sql_take_until(&run, "UNION EXCEPT INTERSECT");
        if (adds_rows) {
            part->count = 0;
            follow_select(trace, select, &inner, part);
            add_rows(trace, part, out);
        }
        adds_rows = cl_sql_take(&run, "UNION");
        cl_sql_take(&run, "ALL EXCEPT INTERSECT");
    } while (!cl_sql_is_empty(run) && !trace->is_lost);
    leave(trace);
}

/* NOLINTEND(misc-no-recursion) */

void cl_find_interval_columns(sqlite3_stmt *statement, bool *has_ids)
{
    tracer trace = {.database = sqlite3_db_handle(statement)};
    relation result = {0};
    follow_text(&trace, sqlite3_sql(statement), false, &(scope){.sees_temporary = true}, &result);
    size_t count = (size_t)sqlite3_column_count(statement);
    for (size_t i = 0; i < count; i++)
        has_ids[i] =
            !trace.is_lost && result.count == count && result.columns[i].holds == INTERVAL_IDS;
    for (size_t i = 0; i < trace.blocks.count; i++)
        free(trace.blocks.items[i]);
    cl_vec_free(&trace.blocks);
}
