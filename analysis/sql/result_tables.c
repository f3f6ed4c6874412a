#include "analysis/sql/result_tables.h"

#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

#include "analysis/passes/results.h"

/* A plan has a bit for each column that must equal an argument, and then these two for bounds on
 * the key. The arguments come in that order. SQLite tests every row again, so a plan only has to
 * give at least the right ones. */
enum { LOWER_BOUND = CL_MAX_RESULT_COLUMNS, UPPER_BOUND, PLAN_BITS, MOST_INDEXES = 4 };

typedef struct {
    int64_t key;
    uint32_t hash;
    uint32_t next; /* in its bucket, as a place from 1 */
} index_entry;

/* SQLite makes no automatic index of a virtual table, so a join would scan it for every row. The
 * arrays are SQLite's memory, and so count against the query's limit. */
typedef struct {
    int columns; /* a bit for each */
    bool is_built;
    index_entry *entries;
    uint32_t *buckets;
    uint32_t bucket_count;
} hash_index;

typedef struct {
    const cl_profile *profile;
    const cl_pass *pass;
    const cl_result_table *table;
    cl_guard *guard;
    bool is_open;
    cl_results results;
    hash_index indexes[MOST_INDEXES];
} source;

typedef struct {
    sqlite3_vtab base;
    source *from;
} virtual_table;

typedef struct {
    sqlite3_vtab_cursor base;
    source *from;
    cl_any_row row;
    int64_t key; /* of the row; 0 at the end */
    int64_t last_key;
    const hash_index *index; /* NULL in a scan */
    uint32_t hash;
    uint32_t next_entry;
} table_cursor;

/* Opens the results, or mends them. The query's limits do not hold for a pass. */
static int make_results(source *from)
{
    cl_guard *guard = from->guard;
    cl_guard_pause(guard);
    bool is_damaged = from->is_open && guard->error.code == CL_DAMAGED;
    if (guard->host &&
        (is_damaged || !cl_results_are_stored(from->profile, from->pass, &CL_WHOLE_RUN, 0)))
        guard->host->have_run(from->pass, is_damaged);
    int status = from->is_open ? cl_results_mend(&from->results, guard->progress, &guard->error)
                               : cl_query_open_results(from->profile, from->pass, guard->progress,
                                                       &from->results, &guard->error);
    cl_guard_resume(guard);
    from->is_open = true;
    guard->has_error |= status != 0;
    return status;
}

/* Reads the first row from `*key` on, and sets that to the row's key, or to 0 if there is none. */
static int read_row(source *from, int64_t *key, cl_any_row *row)
{
    if (!from->is_open && make_results(from))
        return SQLITE_ERROR;
    const cl_result_table *table = from->table;
    int found;
    while ((found = cl_results_try_row(&from->results, table, *key, row, &from->guard->error)) <
           0) {
        if (make_results(from))
            return SQLITE_ERROR;
    }
    if (!found)
        *key = 0;
    else if (table->is_keyed)
        *key = cl_result_cell(table->columns, row).integer;
    return SQLITE_OK;
}

static uint32_t add_to_hash(uint32_t hash, const char *text, int64_t number)
{
    return (uint32_t)(text ? XXH3_64bits_withSeed(text, strlen(text), hash)
                           : XXH3_64bits_withSeed(&number, sizeof number, hash));
}

static uint32_t hash_row(const cl_result_table *table, int columns, const cl_any_row *row)
{
    uint32_t hash = 0;
    for (int i = 0; columns >> i; i++) {
        if (columns >> i & 1) {
            cl_datum datum = cl_result_cell(&table->columns[i], row);
            hash = add_to_hash(hash, datum.text,
                               datum.type == CL_DATUM_NULL ? INT64_MIN : datum.integer);
        }
    }
    return hash;
}

static int list_entries(source *from, hash_index *index, uint32_t *count)
{
    sqlite3_uint64 capacity = 0;
    for (int64_t key = 1;; key++) {
        cl_any_row row;
        int status = read_row(from, &key, &row);
        if (status || !key)
            return status;
        if (*count == capacity) {
            capacity += capacity / 2 + 1024;
            void *moved = sqlite3_realloc64(index->entries, capacity * sizeof(index_entry));
            if (!moved)
                return SQLITE_NOMEM;
            index->entries = moved;
        }
        index->entries[(*count)++] =
            (index_entry){key, hash_row(from->table, index->columns, &row), 0};
    }
}

static int build_index(source *from, hash_index *index)
{
    uint32_t count = 0;
    int status = list_entries(from, index, &count);
    if (status)
        return status;
    index->bucket_count = count + 1;
    index->buckets = sqlite3_malloc64(index->bucket_count * sizeof *index->buckets);
    if (!index->buckets)
        return SQLITE_NOMEM;
    memset(index->buckets, 0, index->bucket_count * sizeof *index->buckets);
    for (uint32_t place = count; place; place--) {
        index_entry *entry = &index->entries[place - 1];
        uint32_t *bucket = &index->buckets[entry->hash % index->bucket_count];
        entry->next = *bucket;
        *bucket = place;
    }
    index->is_built = true;
    return SQLITE_OK;
}

/* One look-up is quicker as a scan, so an index is built when its columns are asked for again. */
static int choose_index(source *from, int columns, const hash_index **chosen)
{
    for (hash_index *index = from->indexes; index < from->indexes + MOST_INDEXES; index++) {
        if (index->columns == columns) {
            *chosen = index;
            return index->is_built ? SQLITE_OK : build_index(from, index);
        }
        if (!index->columns) {
            index->columns = columns;
            break;
        }
    }
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *base)
{
    table_cursor *cursor = (table_cursor *)base;
    if (!cursor->index) {
        cursor->key = cursor->key < cursor->last_key ? cursor->key + 1 : 0;
    } else {
        cursor->key = 0;
        while (cursor->next_entry && !cursor->key) {
            const index_entry *entry = &cursor->index->entries[cursor->next_entry - 1];
            cursor->key = entry->hash == cursor->hash ? entry->key : 0;
            cursor->next_entry = entry->next;
        }
    }
    return cursor->key ? read_row(cursor->from, &cursor->key, &cursor->row) : SQLITE_OK;
}

static bool is_number(sqlite3_value *value)
{
    int type = sqlite3_value_numeric_type(value);
    return type == SQLITE_INTEGER || type == SQLITE_FLOAT;
}

static bool holds_text(const cl_result_column *column)
{
    return strcmp(cl_result_sql_type(column), "TEXT") == 0;
}

/* A plan with a bound on the key has no other columns. */
static void bound_keys(table_cursor *cursor, int plan, sqlite3_value **arguments)
{
    bool is_exact = plan == 1;
    if (is_exact && !is_number(*arguments))
        cursor->last_key = 0;
    if ((is_exact || plan >> LOWER_BOUND & 1) && is_number(*arguments))
        cursor->key = CL_MAX(sqlite3_value_int64(*arguments), 1) - 1;
    arguments += plan >> LOWER_BOUND & 1;
    if ((is_exact || plan >> UPPER_BOUND & 1) && is_number(*arguments))
        cursor->last_key = sqlite3_value_int64(*arguments);
}

static int look_up(table_cursor *cursor, int plan, sqlite3_value **arguments)
{
    cursor->hash = 0;
    for (int i = 0; plan >> i; i++) {
        if (!(plan >> i & 1))
            continue;
        sqlite3_value *value = *arguments++;
        bool is_text = holds_text(&cursor->from->table->columns[i]);
        int type = is_text ? sqlite3_value_type(value) : sqlite3_value_numeric_type(value);
        if (type == SQLITE_NULL) {
            cursor->last_key = 0;
            return SQLITE_OK;
        }
        if (is_text && type != SQLITE_TEXT)
            return SQLITE_OK; /* many texts can equal one number */
        cursor->hash =
            add_to_hash(cursor->hash, is_text ? (const char *)sqlite3_value_text(value) : NULL,
                        is_text ? 0 : sqlite3_value_int64(value));
    }
    int status = choose_index(cursor->from, plan, &cursor->index);
    if (!status && cursor->index)
        cursor->next_entry = cursor->index->buckets[cursor->hash % cursor->index->bucket_count];
    return status;
}

static int begin_rows(sqlite3_vtab_cursor *base, int plan, const char *unused, int count,
                      sqlite3_value **arguments)
{
    (void)unused;
    table_cursor *cursor = (table_cursor *)base;
    cursor->key = 0;
    cursor->last_key = INT64_MAX;
    cursor->index = NULL;
    int status = SQLITE_OK;
    if (cursor->from->table->is_keyed && (plan == 1 || plan >> LOWER_BOUND))
        bound_keys(cursor, plan, arguments);
    else if (count)
        status = look_up(cursor, plan, arguments);
    return status ? status : next_row(base);
}

/* The bit that a constraint would set in a plan, or -1 if it is of no use. */
static int bit_of(const cl_result_table *table, sqlite3_index_info *info, int place)
{
    const struct sqlite3_index_constraint *constraint = &info->aConstraint[place];
    int test = constraint->op;
    if (!constraint->usable || constraint->iColumn < 0)
        return -1;
    if (test == SQLITE_INDEX_CONSTRAINT_EQ) {
        bool is_plain = sqlite3_stricmp(sqlite3_vtab_collation(info, place), "BINARY") == 0;
        bool is_real = table->columns[constraint->iColumn].type == CL_STORED_REAL;
        return is_plain && !is_real ? constraint->iColumn : -1;
    }
    if (!table->is_keyed || constraint->iColumn)
        return -1;
    if (test == SQLITE_INDEX_CONSTRAINT_GT || test == SQLITE_INDEX_CONSTRAINT_GE)
        return LOWER_BOUND;
    return test == SQLITE_INDEX_CONSTRAINT_LT || test == SQLITE_INDEX_CONSTRAINT_LE ? UPPER_BOUND
                                                                                    : -1;
}

/* The guesses of size are SQLite's own for a table that it knows nothing of. */
static int choose_plan(sqlite3_vtab *base, sqlite3_index_info *info)
{
    const cl_result_table *table = ((virtual_table *)base)->from->table;
    int places[PLAN_BITS];
    int plan = 0;
    bool is_selective = false;
    for (int i = 0; i < info->nConstraint; i++) {
        int bit = bit_of(table, info, i);
        if (bit < 0)
            continue;
        plan |= 1 << bit;
        places[bit] = i;
        is_selective |= bit < LOWER_BOUND && table->columns[bit].type != CL_STORED_WORD &&
                        table->columns[bit].type != CL_STORED_FLAG;
    }
    double rows = plan ? 250000 : 1000000;
    if (table->is_keyed && plan & 1) {
        plan = 1;
        rows = 1;
    } else if (plan >> LOWER_BOUND) {
        plan &= 1 << LOWER_BOUND | 1 << UPPER_BOUND;
    } else if (is_selective) {
        rows = 20;
    }
    for (int bit = 0, argument = 0; bit < PLAN_BITS; bit++) {
        if (plan >> bit & 1)
            info->aConstraintUsage[places[bit]].argvIndex = ++argument;
    }
    info->idxNum = plan;
    info->estimatedRows = (sqlite3_int64)rows;
    info->estimatedCost = 3 * rows + 20;
    return SQLITE_OK;
}

static int give_column(sqlite3_vtab_cursor *base, sqlite3_context *context, int number)
{
    const table_cursor *cursor = (table_cursor *)base;
    cl_datum datum = cl_result_cell(&cursor->from->table->columns[number], &cursor->row);
    if (datum.type == CL_DATUM_TEXT)
        sqlite3_result_text(context, datum.text, -1, SQLITE_STATIC);
    else if (datum.type == CL_DATUM_REAL)
        sqlite3_result_double(context, datum.real);
    else if (datum.type != CL_DATUM_NULL)
        sqlite3_result_int64(context, datum.integer);
    return SQLITE_OK;
}

static int give_key(sqlite3_vtab_cursor *base, sqlite3_int64 *key)
{
    *key = ((table_cursor *)base)->key;
    return SQLITE_OK;
}

static int is_at_end(sqlite3_vtab_cursor *base)
{
    return !((table_cursor *)base)->key;
}

static int open_cursor(sqlite3_vtab *base, sqlite3_vtab_cursor **opened)
{
    table_cursor *cursor = calloc(1, sizeof *cursor);
    if (!cursor)
        return SQLITE_NOMEM;
    cursor->from = ((virtual_table *)base)->from;
    *opened = &cursor->base;
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *base)
{
    free(base);
    return SQLITE_OK;
}

static int connect_table(sqlite3 *database, void *context, int count, const char *const *words,
                         sqlite3_vtab **connected, char **message)
{
    (void)count;
    (void)words;
    (void)message;
    source *from = context;
    cl_buffer sql = {0};
    for (const cl_result_column *column = from->table->columns; column->name; column++)
        cl_buffer_printf(&sql, "%s\"%s\" %s", sql.size ? ", " : "CREATE TABLE x(", column->name,
                         cl_result_sql_type(column));
    cl_buffer_add_text(&sql, ")");
    const char *text = cl_buffer_text(&sql);
    int status = text ? sqlite3_declare_vtab(database, text) : SQLITE_NOMEM;
    cl_buffer_free(&sql);
    virtual_table *table = status ? NULL : calloc(1, sizeof *table);
    if (!table)
        return status ? status : SQLITE_NOMEM;
    table->from = from;
    *connected = &table->base;
    return sqlite3_vtab_config(database, SQLITE_VTAB_INNOCUOUS);
}

static int disconnect_table(sqlite3_vtab *base)
{
    free(base);
    return SQLITE_OK;
}

static void free_source(void *context)
{
    source *from = context;
    for (size_t i = 0; i < MOST_INDEXES; i++) {
        sqlite3_free(from->indexes[i].entries);
        sqlite3_free(from->indexes[i].buckets);
    }
    cl_results_close(&from->results);
    free(from);
}

int cl_result_table_add(sqlite3 *database, const char *name, const cl_profile *profile,
                        const cl_pass *pass, const cl_result_table *table, cl_guard *guard)
{
    /* With no xCreate, the module's name is itself a table. */
    static const sqlite3_module module = {
        .xConnect = connect_table,
        .xDisconnect = disconnect_table,
        .xBestIndex = choose_plan,
        .xOpen = open_cursor,
        .xClose = close_cursor,
        .xFilter = begin_rows,
        .xNext = next_row,
        .xEof = is_at_end,
        .xColumn = give_column,
        .xRowid = give_key,
    };
    source *from = malloc(sizeof *from);
    if (!from)
        return SQLITE_NOMEM;
    *from = (source){profile, pass, table, .guard = guard};
    return sqlite3_create_module_v2(database, name, &module, from, free_source);
}
