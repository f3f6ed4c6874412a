#include "cli/target.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/path/what_if.h"
#include "cli/command.h"
#include "cli/terminal/terminal.h"
#include "schema/rows.h"
#include "server/http/request.h"

enum { INSTRUCTIONS_BETWEEN_CHECKS = 100000 };

static int should_interrupt(void *progress)
{
    return cl_progress_cancelled(progress);
}

/* Returns how many have the name, or -1. */
static int64_t find_last_named(cl_reader *reader, const char *name, cl_progress *progress,
                               int64_t *id, cl_error *error)
{
    /* SQLite takes the bare column from the row that has the maximum. */
    sqlite3_stmt *row = cl_reader_statement(
        reader,
        "SELECT count(*), i.id, max(i.stop_ns + o.offset_ns) FROM intervals i CROSS JOIN nodes o"
        " ON o.node = i.node WHERE i.name_id IN (SELECT id FROM names WHERE name = ?)",
        error);
    if (!row)
        return -1;
    sqlite3_bind_text(row, 1, name, -1, SQLITE_TRANSIENT);
    cl_progress_stage(progress, "Finding the interval");
    sqlite3 *sql = cl_reader_sql(reader);
    sqlite3_progress_handler(sql, INSTRUCTIONS_BETWEEN_CHECKS, should_interrupt, progress);
    int found = cl_reader_step(reader, row, error);
    sqlite3_progress_handler(sql, 0, NULL, NULL);
    if (found <= 0)
        return found;
    *id = sqlite3_column_int64(row, 1);
    return sqlite3_column_int64(row, 0);
}

int cl_target_find(const cl_question *question, const char *text, cl_progress *progress,
                   int64_t *id, cl_error *error)
{
    cl_reader *reader = question->reader;
    const char *end = text;
    bool is_number = cl_scan_integer(&end, id) && !*end && *id > 0;
    cl_interval interval;
    int found = is_number ? cl_interval_get(reader, *id, &interval, error) : 0;
    if (found)
        return found < 0 ? -1 : 0;

    cl_scale name = {.target = text, .target_size = strlen(text), .kind = CL_KIND_COUNT};
    found = cl_scale_check(reader, &name, error);
    if (found < 0 || (!found && !is_number))
        return -1;
    int64_t count = found ? find_last_named(reader, text, progress, id, error) : 0;
    if (count == 0)
        return cl_fail(error, "%s: no interval has the id or name \"%s\"", question->input.name,
                       text);
    if (count > 1 && !cl_option_given(question->arguments, &cl_quiet_option))
        cl_tell("%" PRId64 " intervals are named \"%s\"; taking %" PRId64 ", which ends last",
                count, text, *id);
    return count < 0 ? -1 : 0;
}

int cl_target_ask(const cl_arguments *arguments, const cl_answering *how, cl_error *error)
{
    if (arguments->operands.count < 2)
        return cl_fail_usage(error, "name an interval after the input, by its id or its name");
    cl_arguments inputs = *arguments;
    const char *target = inputs.operands.items[--inputs.operands.count];
    return cl_question_ask(&inputs, how, (void *)target, error);
}
