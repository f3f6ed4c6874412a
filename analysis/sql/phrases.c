#include "analysis/sql/phrases.h"

bool cl_sql_is_empty(cl_sql_run run)
{
    return run.at == run.end;
}

cl_sql_run cl_sql_take_item(cl_sql_run *list)
{
    cl_sql_run item = cl_sql_take_until(list, ",");
    cl_sql_take(list, ",");
    return item;
}

static bool is_query(cl_sql_run run)
{
    return cl_sql_starts(run, "SELECT WITH VALUES");
}

cl_sql_run cl_sql_unwrap(cl_sql_run run)
{
    for (;;) {
        if (run.end - run.at > 2 && cl_sql_is(run.end - 2, "COLLATE")) {
            run.end -= 2;
            continue;
        }
        cl_sql_run rest = run;
        cl_sql_run inside;
        bool is_hint = cl_sql_take(&rest, "likely unlikely likelihood");
        if (!cl_sql_take_brackets(&rest, &inside) || !cl_sql_is_empty(rest) || is_query(inside))
            return run;
        run = is_hint ? cl_sql_take_item(&inside) : inside;
    }
}

const cl_sql_token *cl_sql_take_alias(cl_sql_run *run)
{
    if (run->end - run->at < 2)
        return NULL;
    const cl_sql_token *last = run->end - 1;
    const cl_sql_token *before = last - 1;
    if (cl_sql_is(before, "AS")) {
        run->end = before;
        return last;
    }
    cl_sql_run tail = {last, run->end};
    bool follows_a_value =
        before->type == CL_SQL_SIGN
            ? cl_sql_is(before, ")")
            : !cl_sql_is(before,
                         "AND OR NOT IS IN LIKE GLOB MATCH REGEXP ESCAPE COLLATE OVER FROM");
    if (!follows_a_value || cl_sql_is(last, "NULL ISNULL NOTNULL END") || !cl_sql_take_name(&tail))
        return NULL;
    run->end = last;
    return last;
}

unsigned cl_sql_returned_arguments(const cl_sql_token *function)
{
    if (cl_sql_is(function, "min max coalesce ifnull"))
        return 0xf;
    if (cl_sql_is(function, "nullif first_value last_value nth_value"))
        return 0x1;
    if (cl_sql_is(function, "lag lead"))
        return 0x5;
    return cl_sql_is(function, "iif") ? 0xe : 0;
}

bool cl_sql_take_join_words(cl_sql_run *run)
{
    bool is_natural = false;
    while (run->end - run->at > 1 && !cl_sql_is(run->end - 2, ". AS") &&
           cl_sql_is(run->end - 1, "NATURAL LEFT RIGHT FULL OUTER INNER CROSS"))
        is_natural |= cl_sql_is(--run->end, "NATURAL");
    return is_natural;
}
