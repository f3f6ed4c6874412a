/* What the ledger says of the typical iteration by line, and of the time around the loop. */
#include <stdio.h>
#include <string.h>

#include "analysis/findings/audit.h"
#include "analysis/findings/loop/loop.h"

enum { MOST_PARTS = 4 };

static const cl_result_column columns[] = {
    {"iteration", CL_INTEGER_AT(cl_iteration_cost, iteration)},
    {"cause", CL_TEXT_AT(cl_iteration_cost, cause)},
    {"name", CL_TEXT_AT(cl_iteration_cost, name)},
    {"source", CL_OPTIONAL_TEXT_AT(cl_iteration_cost, source)},
    {"ns", CL_TIME_AT(cl_iteration_cost, time)},
    {"interval_id", CL_ID_AT(cl_iteration_cost, interval_id)},
    {0},
};

const cl_result_table cl_iteration_cost_table = {
    "iteration_costs", "the path's time in each iteration, by cause, name and source line", columns,
    false};

void cl_loop_write(cl_inquiry *inquiry, cl_pass_run *run)
{
    const cl_loop *loop = inquiry->loop;
    for (size_t i = 0; i < loop->ledger.count && !inquiry->graph->failed; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        cl_iteration_cost row = {
            cl_iteration_number(loop, own->iteration),
            own->account->rule->code,
            cl_names_text(&inquiry->names, own->subject.name),
            own->subject.source ? cl_names_text(&inquiry->names, own->subject.source) : NULL,
            own->time,
            own->example.id,
        };
        if (own->time && own->iteration >= 0 &&
            own->iteration < (int64_t)loop->iterations->list.count)
            cl_pass_add_row(run, &cl_iteration_cost_table, &row);
    }
}

/* The largest entries of a sorted account, with their times divided by `divisor`. */
static json_t *list_parts(const cl_inquiry *inquiry, const cl_account *parts, int64_t divisor)
{
    json_t *list = json_array();
    for (size_t i = 0; i < CL_MIN(parts->entries.count, (size_t)MOST_PARTS); i++) {
        const cl_charged *part = &parts->entries.items[i];
        list =
            cl_json_append(list, json_pack("{sosIso}", "name",
                                           cl_json_text(cl_names_text(&inquiry->names, part->name)),
                                           "ns", (json_int_t)(part->time / divisor), "link",
                                           cl_link_json(part->example)));
    }
    return list;
}

/* The name that has most of a line's time, or 0 if none has. `names` is sorted, and by subject. */
static uint32_t main_name(const cl_account *names, const cl_charged *line)
{
    for (size_t i = 0; i < names->entries.count; i++) {
        const cl_charged *name = &names->entries.items[i];
        if (name->subject.source == line->name)
            return name->time > line->time / 2 ? name->name : 0;
    }
    return 0;
}

/* What has no line, by name. */
static json_t *list_work_without_line(cl_inquiry *inquiry)
{
    const cl_loop *loop = inquiry->loop;
    cl_account work = {0};
    for (size_t i = 0; i < loop->ledger.count; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        if (cl_loop_judges(loop, own->iteration) && !own->subject.source &&
            !own->account->rule->keeps_costs)
            cl_charge(inquiry, &work, own->subject.name, own->time, own->example);
    }
    cl_account_sort(&work);
    json_t *list = list_parts(inquiry, &work, loop->count);
    cl_account_free(&work);
    return list;
}

static json_t *list_lines(cl_inquiry *inquiry)
{
    const cl_loop *loop = inquiry->loop;
    cl_account lines = {0};
    cl_account work = {0};
    cl_account names = {0};
    for (size_t i = 0; i < loop->ledger.count; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        if (!cl_loop_judges(loop, own->iteration))
            continue;
        cl_charge(inquiry, &lines, own->subject.source, own->time, own->example);
        if (cl_is_own_work(own))
            cl_charge(inquiry, &work, own->subject.source, own->time, own->example);
        cl_charged *name =
            own->time ? cl_account_open(inquiry, &names, own->subject.name, own->subject) : NULL;
        if (name)
            cl_account_add(&names, name, own->time, own->example);
    }
    cl_account_sort(&names);
    cl_account_sort(&lines);
    json_t *list = json_array();
    for (size_t i = 0; i < CL_MIN(lines.entries.count, (size_t)CL_MOST_REPORTED_LINES); i++) {
        const cl_charged *line = &lines.entries.items[i];
        uint32_t name = main_name(&names, line);
        const cl_charged *own_work = cl_account_entry(&work, line->name);
        const cl_json_member members[] = {
            {"source", cl_json_text(cl_names_text(&inquiry->names, line->name))},
            {"name", cl_json_text(name ? cl_names_text(&inquiry->names, name) : NULL)},
            {"ns", json_integer(line->time / loop->count)},
            {"work_ns", json_integer(own_work ? own_work->time / loop->count : 0)},
            {"link", cl_link_json(line->example)},
            {0},
        };
        list = cl_json_append(list, cl_json_extend(json_object(), members));
    }
    cl_account_free(&lines);
    cl_account_free(&work);
    cl_account_free(&names);
    return list;
}

/* Plain work goes by its own name, and any other cause by its code in words. */
static uint32_t name_part(cl_inquiry *inquiry, const cl_ledger_entry *own)
{
    if (own->account->rule->is_plain_work)
        return own->subject.name;
    cl_short_text words;
    (void)snprintf(words.text, sizeof words.text, "%s", own->account->rule->code);
    for (char *joint = words.text; (joint = strchr(joint, '_'));)
        *joint = ' ';
    return cl_names_of_text(&inquiry->names, words.text);
}

/* A trace with no runtime's workers may be switched on at any time, as at step 500 of a training.
 * What comes before its first step is then no start-up of the program's. */
static bool has_lead_in(const cl_inquiry *inquiry)
{
    return !cl_run_uses(&inquiry->graph->profile->traits, CL_USES_WORKERS);
}

/* The path before the judged iterations, or after them. */
static json_t *describe_side(cl_inquiry *inquiry, bool is_before)
{
    const cl_loop *loop = inquiry->loop;
    cl_account parts = {0};
    int64_t lead_in = 0;
    for (size_t i = 0; i < loop->ledger.count; i++) {
        const cl_ledger_entry *own = &loop->ledger.items[i];
        if (cl_loop_judges(loop, own->iteration) || (own->iteration < loop->first) != is_before)
            continue;
        if (own->account->rule == &cl_late_start_rule && has_lead_in(inquiry))
            lead_in += own->time;
        else
            cl_charge(inquiry, &parts, name_part(inquiry, own), own->time, own->example);
    }
    cl_account_sort(&parts);
    json_t *side =
        json_pack("{sIso}", "ns", (json_int_t)parts.time, "parts", list_parts(inquiry, &parts, 1));
    cl_account_free(&parts);
    if (!is_before || !has_lead_in(inquiry))
        return side;
    const cl_json_member of_trace[] = {{"lead_in_ns", json_integer(lead_in)}, {0}};
    return cl_json_extend(side, of_trace);
}

json_t *cl_loop_json(cl_inquiry *inquiry, double explained_share)
{
    const cl_loop *loop = inquiry->loop;
    const cl_iteration *list = loop->iterations->list.items;
    int64_t slow = 0;
    int64_t warm_up = 0;
    for (int64_t i = 0; i < loop->first + loop->count; i++) {
        slow += cl_loop_judges(loop, i) && list[i].class == CL_SLOW;
        warm_up += list[i].class == CL_WARM_UP && list[i].start >= loop->span.start;
    }
    const cl_iteration *typical = &list[loop->typical];
    const cl_json_member members[] = {
        {"iterations", json_integer(loop->count)},
        {"median_ns", json_integer(loop->median)},
        {"mean_ns", json_integer(cl_window_length(inquiry) / loop->count)},
        {"found_by", cl_json_text(loop->iterations->found_by)},
        {"first_index", json_integer(cl_iteration_number(loop, loop->first))},
        {"warm_up_count", json_integer(warm_up)},
        {"slow_count", json_integer(slow)},
        {"start_ns", json_integer(inquiry->window.start)},
        {"stop_ns", json_integer(inquiry->window.stop)},
        {"explained_share", json_real(explained_share)},
        {"typical", json_pack("{sIsIsI}", "index", (json_int_t)typical->index, "start_ns",
                              (json_int_t)typical->start, "stop_ns", (json_int_t)typical->stop)},
        {"by_source", list_lines(inquiry)},
        {"without_source", list_work_without_line(inquiry)},
        {"start_up", describe_side(inquiry, true)},
        {"shutdown", describe_side(inquiry, false)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}
