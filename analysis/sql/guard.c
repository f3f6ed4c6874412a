#include "analysis/sql/guard.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/vec.h"

enum {
    MAX_VALUE_BYTES = 16 << 20,
    STEPS_BETWEEN_CHECKS = 200,
    ALLOCATIONS_BETWEEN_CHECKS = 1024,
    LARGE_ALLOCATION = 64 << 10,
    MAX_COMPARISONS = 200 * 1000 * 1000, /* in one call of a function */
};

static sqlite3_mem_methods system_memory;
static bool is_set_up;
static _Thread_local cl_guard *current;

static int64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

bool cl_guard_must_stop(cl_guard *guard)
{
    guard->is_late |= now_ns() > guard->deadline;
    return guard->is_late || cl_progress_cancelled(guard->progress);
}

/* It watches the time too: planning and long expressions never reach the progress handler. */
static bool may_allocate(int size)
{
    if (!current || size <= 0)
        return true;
    if (size > current->memory_left) {
        current->is_full = true;
        return false;
    }
    bool is_due = ++current->allocations % ALLOCATIONS_BETWEEN_CHECKS == 0;
    return !((is_due || size >= LARGE_ALLOCATION) && cl_guard_must_stop(current));
}

static void *counted_malloc(int size)
{
    void *block = may_allocate(size) ? system_memory.xMalloc(size) : NULL;
    if (current && block)
        current->memory_left -= system_memory.xSize(block);
    return block;
}

static void counted_free(void *block)
{
    if (current && block)
        current->memory_left += system_memory.xSize(block);
    system_memory.xFree(block);
}

static void *counted_realloc(void *block, int size)
{
    int before = system_memory.xSize(block);
    void *moved = may_allocate(size - before) ? system_memory.xRealloc(block, size) : NULL;
    if (current && moved)
        current->memory_left -= system_memory.xSize(moved) - before;
    return moved;
}

void cl_query_setup(void)
{
    if (sqlite3_config(SQLITE_CONFIG_GETMALLOC, &system_memory))
        return;
    sqlite3_mem_methods counted = system_memory;
    counted.xMalloc = counted_malloc;
    counted.xFree = counted_free;
    counted.xRealloc = counted_realloc;
    is_set_up = sqlite3_config(SQLITE_CONFIG_MALLOC, &counted) == SQLITE_OK;
}

static bool is_allowed_function(const char *name)
{
    static const char *const denied[] = {"load_extension", "fts3_tokenizer"};
    for (size_t i = 0; i < CL_COUNT(denied); i++) {
        if (sqlite3_stricmp(name, denied[i]) == 0)
            return false;
    }
    return true;
}

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    (void)view;
    cl_guard *guard = context;
    if (action == SQLITE_READ && guard->hides_paths && sqlite3_stricmp(database, "main") == 0 &&
        sqlite3_stricmp(first, "warnings") == 0 && sqlite3_stricmp(second, "message") == 0)
        return SQLITE_IGNORE;
    bool is_allowed = action == SQLITE_SELECT || action == SQLITE_RECURSIVE;
    if (action == SQLITE_FUNCTION)
        is_allowed = is_allowed_function(second);
    if (action == SQLITE_READ) {
        is_allowed = sqlite3_strnicmp(first, "pragma_", (int)strlen("pragma_")) != 0;
    }
    guard->was_denied |= !is_allowed;
    return is_allowed ? SQLITE_OK : SQLITE_DENY;
}

static int check_progress(void *context)
{
    return cl_guard_must_stop(context);
}

/* A call of these that is sure to take long is refused at once, and not at the time limit. */
typedef struct {
    const char *name;
    int arguments;     /* -1 for any number */
    bool is_quadratic; /* in the lengths of the first two; else it takes a format */
} guarded_function;

static const guarded_function guarded[CL_GUARDED_FUNCTIONS] = {
    {"instr", 2, true}, {"replace", 3, true},  {"trim", 2, true},     {"ltrim", 2, true},
    {"rtrim", 2, true}, {"printf", -1, false}, {"format", -1, false},
};

static sqlite3_stmt *prepare_call(cl_guard *guard, const guarded_function *function, int count)
{
    sqlite3_stmt **call = &guard->calls[function - guarded];
    if (*call && sqlite3_bind_parameter_count(*call) == count)
        return *call;
    sqlite3_finalize(*call);
    *call = NULL;
    cl_buffer sql = {0};
    /* Both functions that take a format are one, which SQLite before 3.38 only calls printf. */
    cl_buffer_printf(&sql, "SELECT %s(", function->is_quadratic ? function->name : "printf");
    for (int i = 0; i < count; i++)
        cl_buffer_add_text(&sql, i ? ", ?" : "?");
    cl_buffer_add_text(&sql, ")");
    const char *text = cl_buffer_text(&sql);
    if (text)
        sqlite3_prepare_v2(guard->plain, text, -1, call, NULL);
    cl_buffer_free(&sql);
    return *call;
}

/* An upper bound on the characters that a format's "%.Nc" repeat. SQLite goes on repeating them
 * after the result has passed its limit on length. */
static double count_repeats(int count, sqlite3_value **values)
{
    double largest = 0;
    for (int i = 1; i < count; i++)
        largest = fmax(largest, fabs(sqlite3_value_double(values[i])));
    double repeats = 0;
    const char *at = count ? (const char *)sqlite3_value_text(values[0]) : NULL;
    while (at && (at = strchr(at, '.'))) {
        const char *precision = ++at;
        at += strspn(at, "0123456789*l");
        if (*at == 'c')
            repeats += *precision == '*' ? largest : (double)strtoull(precision, NULL, 10);
    }
    return repeats;
}

static bool is_too_costly(const guarded_function *function, int count, sqlite3_value **values)
{
    if (!function->is_quadratic)
        return count_repeats(count, values) > MAX_VALUE_BYTES;
    int64_t size = sqlite3_value_bytes(values[0]);
    return size * sqlite3_value_bytes(values[1]) > MAX_COMPARISONS;
}

static void call_guarded(sqlite3_context *context, int count, sqlite3_value **values)
{
    const guarded_function *function = sqlite3_user_data(context);
    if (cl_guard_must_stop(current)) {
        sqlite3_result_error_code(context, SQLITE_INTERRUPT);
        return;
    }
    sqlite3_stmt *call = prepare_call(current, function, count);
    int status = call ? SQLITE_OK : SQLITE_NOMEM;
    for (int i = 0; i < count && !status; i++)
        status = sqlite3_bind_value(call, i + 1, values[i]);
    if (!status && is_too_costly(function, count, values)) {
        current->costly_function = function->name;
        status = SQLITE_TOOBIG;
    }
    if (!status)
        status = sqlite3_step(call);
    if (status == SQLITE_ROW)
        sqlite3_result_value(context, sqlite3_column_value(call, 0));
    else
        sqlite3_result_error_code(context, status);
    sqlite3_reset(call);
}

static void set_limits(sqlite3 *database)
{
    sqlite3_limit(database, SQLITE_LIMIT_LENGTH, MAX_VALUE_BYTES);
    sqlite3_limit(database, SQLITE_LIMIT_SQL_LENGTH, CL_MAX_QUERY_BYTES);
    sqlite3_limit(database, SQLITE_LIMIT_COLUMN, CL_MAX_QUERY_COLUMNS);
    sqlite3_limit(database, SQLITE_LIMIT_EXPR_DEPTH, 200);
    sqlite3_limit(database, SQLITE_LIMIT_LIKE_PATTERN_LENGTH, 200);
    sqlite3_limit(database, SQLITE_LIMIT_ATTACHED, 0);
    sqlite3_limit(database, SQLITE_LIMIT_WORKER_THREADS, 0);
}

int cl_guard_begin(cl_guard *guard, sqlite3 *database, const cl_query *query, cl_progress *progress,
                   cl_error *error)
{
    if (!is_set_up)
        return cl_fail(error, "this SQLite cannot limit a query's memory");
    if (sqlite3_open(":memory:", &guard->plain))
        return cl_fail_memory(error);
    int status = SQLITE_OK;
    for (size_t i = 0; i < CL_GUARDED_FUNCTIONS && !status; i++)
        status = sqlite3_create_function(database, guarded[i].name, guarded[i].arguments,
                                         SQLITE_UTF8 | SQLITE_DETERMINISTIC | SQLITE_INNOCUOUS,
                                         (void *)&guarded[i], call_guarded, NULL, NULL);
    if (status || sqlite3_set_authorizer(database, authorize, guard))
        return cl_fail(error, "cannot prepare for a query: %s", sqlite3_errmsg(database));
    set_limits(database);
    set_limits(guard->plain);
    sqlite3_progress_handler(database, STEPS_BETWEEN_CHECKS, check_progress, guard);
    guard->progress = progress;
    guard->host = query->host;
    guard->hides_paths = query->hides_paths;
    guard->time_left = CL_MIN(query->time_ns, INT64_MAX / 2);
    guard->memory_left = query->memory;
    cl_guard_resume(guard);
    return 0;
}

static void set_timer(const cl_guard *guard, int64_t ns)
{
    if (guard->host)
        guard->host->set_timer(ns);
}

void cl_guard_pause(cl_guard *guard)
{
    set_timer(guard, 0);
    guard->time_left = guard->deadline - now_ns();
    current = NULL;
}

void cl_guard_resume(cl_guard *guard)
{
    cl_query_show_stage(guard->progress);
    set_timer(guard, CL_MAX(guard->time_left, 1));
    guard->deadline = now_ns() + guard->time_left;
    current = guard;
}

void cl_guard_end(cl_guard *guard)
{
    set_timer(guard, 0);
    current = NULL;
    for (size_t i = 0; i < CL_GUARDED_FUNCTIONS; i++)
        sqlite3_finalize(guard->calls[i]);
    sqlite3_close(guard->plain);
}
