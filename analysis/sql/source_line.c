#include "analysis/sql/source_line.h"

#include <stdlib.h>

#include "analysis/sources/lookup.h"

typedef struct {
    const cl_profile *profile;
    cl_reader *reader; /* opened by the first call, since most queries make none */
    cl_line_lookup lines;
} function_state;

static void source_line(sqlite3_context *call, int count, sqlite3_value **arguments)
{
    (void)count;
    function_state *state = sqlite3_user_data(call);
    int64_t id = sqlite3_value_int64(arguments[0]);
    cl_error error = {0};
    uint32_t line;
    if ((!state->reader && cl_reader_open(state->profile, &state->reader, &error)) ||
        cl_line_look_up(&state->lines, state->reader, id, &line, &error))
        sqlite3_result_error(call, error.message, -1);
    else if (line)
        sqlite3_result_text(call, cl_line_text(&state->lines, line), -1, SQLITE_TRANSIENT);
}

static void free_state(void *context)
{
    function_state *state = context;
    cl_line_lookup_free(&state->lines);
    cl_reader_close(state->reader);
    free(state);
}

int cl_source_line_add(sqlite3 *database, const cl_profile *profile)
{
    function_state *state = calloc(1, sizeof *state);
    if (!state)
        return -1;
    state->profile = profile;
    /* SQLite frees the state even if this fails. */
    int status =
        sqlite3_create_function_v2(database, "source_line", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC,
                                   state, source_line, NULL, NULL, free_state);
    return status == SQLITE_OK ? 0 : -1;
}
