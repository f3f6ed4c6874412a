#include "questions/core/iterations.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/iterations/iterations.h"
#include "base/text.h"

typedef struct {
    int64_t first;
    int64_t last; /* INT64_MAX for all the rest */
} turns;

static bool read_number(const char **at, int64_t *number)
{
    if (!isdigit((unsigned char)**at))
        return false;
    char *end;
    *number = strtoll(*at, &end, 10);
    *at = end;
    return true;
}

/* Reads "A", "A-B" or "A-". */
static bool read_turns(const char *text, turns *wanted)
{
    if (!read_number(&text, &wanted->first))
        return false;
    wanted->last = wanted->first;
    if (*text == '-') {
        text++;
        if (!read_number(&text, &wanted->last))
            wanted->last = INT64_MAX;
    }
    return !*text && wanted->first <= wanted->last;
}

static int check_turns(const char *text, cl_error *error)
{
    turns wanted;
    if (strcmp(text, "steady") == 0 || read_turns(text, &wanted))
        return 0;
    return cl_fail_usage(
        error, "iterations must be 'steady', a number or a rising range such as 5-9, not '%.64s'",
        text);
}

const cl_option cl_iterations_option = {
    .name = "iterations",
    .key = "iterations",
    .type = CL_OPTION_TEXT,
    .value = "A-B|steady",
    .check = check_turns,
    .help = "look only at these iterations, from 0, or at all but the warm-up",
};
const cl_option cl_iteration_option = {
    .name = "iteration",
    .key = "iteration",
    .type = CL_OPTION_TEXT,
    .value = "NAME",
    .help = "the range or task that comes once in each iteration (default: find the loop)",
};

static int narrow(cl_scope *scope, const cl_iterations *all, const char *text, cl_error *error)
{
    const char *why_none = cl_why_no_iterations(all);
    if (!all->list.count)
        return cl_fail_as(error, CL_BAD_PARAMETER, "the run has no iterations to choose from: %s",
                          why_none ? why_none : "no loop was found");
    const cl_iteration *final = cl_vec_last(&all->list);
    turns wanted = {all->first_index, INT64_MAX};
    if (!read_turns(text, &wanted)) {
        if (final->class == CL_WARM_UP)
            return cl_fail_as(error, CL_BAD_PARAMETER, "this cut holds only the loop's warm-up");
        while (cl_iteration_numbered(all, wanted.first)->class == CL_WARM_UP)
            wanted.first++;
    }
    if (wanted.last == INT64_MAX)
        wanted.last = CL_MAX(final->index, wanted.first);
    const cl_iteration *first = cl_iteration_numbered(all, wanted.first);
    const cl_iteration *last = cl_iteration_numbered(all, wanted.last);
    if (!first || !last)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "there is no iteration %" PRId64 ": %s has %" PRId64 " to %" PRId64,
                          last ? wanted.first : wanted.last,
                          (int64_t)all->list.count < all->run_count ? "this cut" : "the run",
                          all->first_index, final->index);
    int64_t start = first->start;
    int64_t stop = last->stop;
    if (scope->start >= stop || scope->stop <= start)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "the window is outside those iterations, which last from %s to %s",
                          cl_moment_text(start).text, cl_moment_text(stop).text);
    *scope = cl_scope_clamp(scope, start, stop);
    return 0;
}

static bool uses_iterations(const cl_ask *ask)
{
    return ask->profile && (cl_option_given(ask->arguments, &cl_iteration_option) ||
                            cl_option_given(ask->arguments, &cl_iterations_option));
}

int cl_ask_read_iterations(cl_ask *ask, cl_error *error)
{
    ask->scope.iteration = cl_option_text(ask->arguments, &cl_iteration_option, NULL);
    if (!uses_iterations(ask))
        return 0;
    const char *text = cl_option_text(ask->arguments, &cl_iterations_option, NULL);
    cl_iterations all;
    int status = cl_iterations_get(ask->profile, &ask->scope, ask->progress, &all, error) ||
                 (text && narrow(&ask->scope, &all, text, error));
    cl_iterations_free(&all);
    return status ? -1 : 0;
}

bool cl_ask_must_find_iterations(const cl_ask *ask)
{
    cl_scope scope = CL_WHOLE_RUN;
    scope.iteration = cl_option_text(ask->arguments, &cl_iteration_option, NULL);
    return uses_iterations(ask) &&
           !cl_results_are_stored(ask->profile, &cl_iterations_pass, &scope, 0);
}
