#include "questions/text/why_ranks.h"

#include <inttypes.h>
#include <string.h>

#include "questions/questions.h"
#include "questions/text/table.h"

/* Such as: MPI_Isend at halo.c:18 */
static void add_call(cl_buffer *out, const json_t *call)
{
    const char *source = cl_member_text(call, "source");
    cl_buffer_printf(out, "%s%s%s", cl_member_text(call, "name"), *source ? " at " : "", source);
}

bool cl_why_is_among_ranks(const json_t *answer)
{
    return json_is_object(json_object_get(answer, "awaited_call"));
}

void cl_add_wait_for_rank(cl_buffer *out, const json_t *answer)
{
    cl_buffer_printf(out, "Rank %" PRId64 "'s wait in ", cl_member_integer(answer, "node"));
    add_call(out, json_object_get(answer, "call"));
    cl_buffer_printf(out, " (%s %" PRId64 ")", cl_member_text(answer, "kind"),
                     cl_member_integer(answer, "interval_id"));
}

void cl_add_awaited_rank(cl_buffer *out, const json_t *answer)
{
    const json_t *call = json_object_get(answer, "awaited_call");
    bool has_waited = cl_member_integer(call, "at_ns") > cl_member_integer(answer, "start_ns");
    bool is_message = strcmp(cl_member_text(answer, "decided_by"), "launched_by") == 0;
    if (has_waited)
        cl_buffer_printf(out, "It waited for %s: ", is_message ? "a message" : "another rank");
    else
        cl_buffer_add_text(out, "It did not have to wait for another rank: ");
    cl_buffer_printf(out, "rank %" PRId64 "'s ", cl_member_integer(call, "node"));
    add_call(out, call);
    cl_buffer_printf(out, " came last, at %s.",
                     cl_moment_text(cl_member_integer(call, "at_ns")).text);
}
