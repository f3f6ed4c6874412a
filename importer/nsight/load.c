/* Reads each timed table once, and sorts its rows by process. */
#include <assert.h>
#include <stdlib.h>

#include "importer/nsight/loader.h"
#include "schema/model.h"

/* The columns of each scan. A table's fields and details follow these, as far as it has any. */
enum { START, STOP, OWNER, LABEL, TEXT, PAYLOAD, FIRST_FIELD };

enum { MOST_PROCESSES = 1 << 14 };

void nsight_scan(nsight_loader *loader, const char *table, const char *columns, int needed,
                 nsight_visitor *visit)
{
    static const char *const troubles[] = {
        [NSIGHT_SCAN_NO_TABLE] = "is a view or a virtual table, and is left out",
        [NSIGHT_SCAN_LACKS_COLUMN] = "lacks a column that is needed, and is left out",
        [NSIGHT_SCAN_DAMAGED] = "is damaged; the rows before the damage are kept",
    };
    if (loader->failed)
        return;
    nsight_scan_result result =
        nsight_database_scan(&loader->database, table, columns, needed, visit, loader);
    loader->failed |= result == NSIGHT_SCAN_NO_MEMORY;
    if (loader->failed || result == NSIGHT_SCAN_WHOLE || result == NSIGHT_SCAN_ABSENT)
        return;
    cl_error trouble;
    cl_error_set(&trouble, "%s: %s %s", loader->export->path, table, troubles[result]);
    cl_warnings_add(&loader->export->warnings, "damaged_table", 1, trouble.message);
}

static void leave_out(nsight_loader *loader, const char *code, const char *why)
{
    nsight_export *export = loader->export;
    if (!cl_warn_again(&export->warnings, code))
        cl_warn(&export->warnings, code, 1, "%s: rows that %s are left out, the first in %s",
                export->path, why, nsight_tables[loader->table].name);
}

nsight_process *nsight_find_process(const nsight_loader *loader, int64_t global_id)
{
    uint32_t place = cl_map_get(&loader->process_places, (uint64_t)global_id >> NSIGHT_ID_BITS);
    if (!place || global_id == NSIGHT_NONE)
        return NULL;
    assert(loader->export->processes.items && place <= loader->export->processes.count);
    return &loader->export->processes.items[place - 1];
}

/* A row that names no process is of the export's only one, if there is only one. */
static nsight_process *process_of(nsight_loader *loader, int64_t global_id)
{
    nsight_export *export = loader->export;
    if (global_id == NSIGHT_NONE && export->processes.count == 1)
        return export->processes.items;
    nsight_process *known = nsight_find_process(loader, global_id);
    if (known || export->processes.count == MOST_PROCESSES ||
        (global_id == NSIGHT_NONE && export->processes.count))
        return known;
    uint64_t id = (uint64_t)global_id >> NSIGHT_ID_BITS;
    nsight_process process = {(int64_t)id, (int64_t)(id & NSIGHT_ID_MASK), .mpi_rank = -1,
                              .first = INT64_MAX, .last = INT64_MIN};
    loader->failed |= cl_vec_push(&export->processes, process) ||
                      cl_map_put(&loader->process_places, id, (uint32_t) export->processes.count);
    return loader->failed ? NULL : cl_vec_last(&export->processes);
}

/* Only numbers are taken from a payload. An id may be too large for a JSON library. */
static int64_t payload_number(const char *payload, const char *key)
{
    const char *found = payload ? strstr(payload, key) : NULL;
    if (!found)
        return NSIGHT_NONE;
    const char *digits = found + strlen(key);
    digits += strspn(digits, ": \"");
    char *end;
    uint64_t number = strtoull(digits, &end, 0);
    return end == digits ? NSIGHT_NONE : (int64_t)number;
}

/* Only the calls that make and destroy a communicator give its size. */
static void note_group(nsight_loader *loader, nsight_process *process, uint64_t communicator,
                       const char *payload)
{
    int64_t size = payload_number(payload, "\"No. of ranks\"");
    if (size < 1 || size > CL_MAX_NODES)
        size = CL_MAX(cl_map_get(&process->nccl_groups, communicator), 1U);
    loader->failed |= cl_map_put(&process->nccl_groups, communicator, (uint32_t)size) != 0;
}

/* Returns whether the event has a place on the timeline. */
static bool take_nvtx(nsight_loader *loader, nsight_process *process, sqlite3_stmt *from,
                      nsight_row *row)
{
    /* Imported text files have types of their own for the same three things. */
    enum { TEXT_MARK = 65, TEXT_PUSHED = 70, TEXT_STARTED = 71 };
    int64_t type = row->nvtx.type;
    if (type == TEXT_MARK || (type == NSIGHT_NONE && row->stop == NSIGHT_NONE))
        type = NSIGHT_NVTX_MARK;
    else if (type == TEXT_PUSHED || type == TEXT_STARTED || type == NSIGHT_NONE)
        type = NSIGHT_NVTX_STARTED;
    row->nvtx.type = type;
    if (type != NSIGHT_NVTX_MARK && type != NSIGHT_NVTX_PUSHED && type != NSIGHT_NVTX_STARTED &&
        type != NSIGHT_NVTX_THREAD_NAME)
        return false;
    const char *text = nsight_text(from, TEXT);
    row->name = text ? nsight_own_string(loader, text)
                     : nsight_want_string(loader, nsight_integer(from, LABEL));
    if (type == NSIGHT_NVTX_THREAD_NAME) {
        loader->failed |= row->name && cl_map_put(&process->thread_names, row->thread, row->name);
        return false;
    }
    row->stop = type == NSIGHT_NVTX_MARK ? row->start : row->stop;
    const char *payload = nsight_text(from, PAYLOAD);
    row->nvtx.communicator = payload_number(payload, "\"NCCL communicator ID\"");
    row->nvtx.size = payload_number(payload, "\"Message size [bytes]\"");
    if (row->nvtx.communicator != NSIGHT_NONE)
        note_group(loader, process, (uint64_t)row->nvtx.communicator, payload);
    return true;
}

static uint32_t take_details(nsight_loader *loader, sqlite3_stmt *from, int first_column)
{
    const nsight_detail *details = nsight_tables[loader->table].details;
    int64_t tuple[NSIGHT_MOST_DETAILS];
    int count = 0;
    for (; count < NSIGHT_MOST_DETAILS && details[count].column; count++) {
        int64_t value = nsight_integer(from, first_column + count);
        tuple[count] = details[count].is_string ? nsight_want_string(loader, value) : value;
    }
    if (!count)
        return 0;
    uint32_t number = cl_intern_add(&loader->export->tuples, tuple, (size_t)count * sizeof *tuple);
    loader->failed |= !number;
    return number;
}

/* A range or an MPI call that was under way when the session ended has no end. */
static bool take_times(const nsight_loader *loader, sqlite3_stmt *from, nsight_row *row)
{
    if (!nsight_tables[loader->table].start)
        return true;
    bool may_be_open = loader->table == NSIGHT_NVTX || nsight_is_mpi(loader->table);
    row->start = nsight_session_time(loader->export, nsight_integer(from, START));
    row->stop = nsight_session_time(loader->export, nsight_integer(from, STOP));
    bool is_open = may_be_open && sqlite3_column_type(from, STOP) == SQLITE_NULL;
    return row->start != NSIGHT_NONE && (is_open || row->stop >= row->start);
}

static int take_row(void *context, sqlite3_stmt *from)
{
    nsight_loader *loader = context;
    const nsight_table *table = &nsight_tables[loader->table];
    int64_t owner = nsight_integer(from, OWNER);
    nsight_row row = {.thread = owner & NSIGHT_ID_MASK, .table = loader->table};

    /* The profiler notes its own start and end as calls of no thread. */
    if (loader->table == NSIGHT_OS_CALL && !row.thread)
        return 0;
    if (!take_times(loader, from, &row)) {
        leave_out(loader, "bad_time", "have no time, or an impossible one,");
        return 0;
    }
    nsight_process *process = process_of(loader, owner);
    if (!process) {
        leave_out(loader, "unknown_process", "name no process, or one past the 16384th,");
        return loader->failed ? -1 : 0;
    }
    int column = FIRST_FIELD;
    for (size_t i = 0; i < NSIGHT_FIELDS; i++)
        row.fields[i] = table->fields[i] ? nsight_integer(from, column++) : NSIGHT_NONE;
    if (loader->table != NSIGHT_NVTX)
        row.name = nsight_want_string(loader, nsight_integer(from, LABEL));
    else if (!take_nvtx(loader, process, from, &row))
        return loader->failed ? -1 : 0;
    row.details = take_details(loader, from, column);
    if (table->start && loader->table != NSIGHT_OVERHEAD) {
        process->tables |= 1U << loader->table;
        process->first = CL_MIN(process->first, row.start);
        process->last = CL_MAX(process->last, CL_MAX(row.start, row.stop));
    }
    return loader->failed || cl_vec_push(&process->rows, row) ? -1 : 0;
}

/* No table has a column that is called "-", so it is read as NULL. */
static void add_column(cl_buffer *columns, const char *name)
{
    cl_buffer_printf(columns, "%s%s", columns->size ? " " : "", name ? name : "-");
}

static void load_table(nsight_loader *loader, nsight_table_id id)
{
    const nsight_table *table = &nsight_tables[id];
    cl_buffer columns = {0};
    add_column(&columns, table->start);
    add_column(&columns, table->stop);
    add_column(&columns, nsight_is_of_thread(id) ? "globalTid" : "globalPid");
    add_column(&columns, table->label);
    add_column(&columns, id == NSIGHT_NVTX ? "text" : NULL);
    add_column(&columns, id == NSIGHT_NVTX ? "jsonText" : NULL);
    for (size_t i = 0; i < NSIGHT_FIELDS && table->fields[i]; i++)
        add_column(&columns, table->fields[i]);
    for (size_t i = 0; i < NSIGHT_MOST_DETAILS && table->details[i].column; i++)
        add_column(&columns, table->details[i].column);
    loader->table = id;
    loader->failed |= !cl_buffer_text(&columns);
    nsight_scan(loader, table->name, cl_buffer_text(&columns), table->start ? STOP + 1 : 0,
                take_row);
    cl_buffer_free(&columns);
}

static void load_tables(nsight_loader *loader)
{
    nsight_load_session(loader);
    for (nsight_table_id id = 0; id < NSIGHT_TABLE_COUNT; id++)
        load_table(loader, id);
    nsight_load_identities(loader);
    nsight_load_strings(loader);
}

int nsight_export_load(nsight_export *export, cl_progress *progress, cl_error *error)
{
    nsight_loader loader = {.export = export};
    export->is_read =
        !nsight_database_open(&loader.database, export->path, progress, &export->problem) &&
        !nsight_check_tables(&loader.database, &export->problem);
    if (export->is_read)
        load_tables(&loader);
    else
        cl_error_prefix(&export->problem, "%s", export->path);
    nsight_database_close(&loader.database);
    cl_map_free(&loader.process_places);
    cl_map_free(&loader.wanted_strings);
    cl_map_free(&loader.text_strings);
    cl_buffer_free(&loader.scratch);
    return loader.failed ? cl_fail_memory(error) : cl_progress_check(progress, error);
}

void nsight_process_free(nsight_process *process)
{
    cl_vec_free(&process->rows);
    cl_map_free(&process->thread_names);
    cl_map_free(&process->nccl_groups);
}

void nsight_export_free(nsight_export *export)
{
    for (size_t i = 0; i < export->processes.count; i++)
        nsight_process_free(&export->processes.items[i]);
    cl_vec_free(&export->processes);
    cl_vec_free(&export->memberships);
    cl_intern_free(&export->texts);
    cl_vec_free(&export->strings);
    cl_map_free(&export->collective_names);
    cl_intern_free(&export->tuples);
    cl_warnings_free(&export->warnings);
}
