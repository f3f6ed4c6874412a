#include "analysis/findings/audit.h"

#include <assert.h>
#include <stdlib.h>

#include "analysis/findings/loop/loop.h"
#include "analysis/ranks/lateness.h"

enum {
    LEAST_COST_NS = 1000000,
    LEAST_PERCENT_OF_LOOP = 5, /* an iteration's figures are exact enough to act on from here */
    SPREAD_WORK_PERCENT = 30,
    WASTE_PERCENT = 10, /* from here on waste ranks above plain work */
};

#define RULE_ADDRESS(code) &cl_##code##_rule,
static const cl_finding_rule *const rules[] = {CL_FINDING_RULES(RULE_ADDRESS)};

void cl_audit_open(cl_audit *audit)
{
    cl_inquiry *inquiry = &audit->inquiry;
    cl_graph *graph = inquiry->graph;
    inquiry->names = (cl_names){.graph = graph};
    inquiry->subjects = (cl_subjects){.names = &inquiry->names};
    inquiry->has_ranks = cl_run_has_ranks(graph->profile);
    for (size_t i = 0; i < CL_COUNT(rules); i++) {
        const cl_finding_rule *rule = rules[i];
        assert((rule->take || rule->watch || rule->survey) && (rule->subject || rule->judge));
        if (rule->extent == (inquiry->loop ? CL_RUN_ONLY : CL_LOOP_ONLY) ||
            (rule->only_for && !cl_run_uses(&graph->profile->traits, rule->only_for)))
            continue;
        void *state = rule->state_size ? calloc(1, rule->state_size) : NULL;
        cl_graph_allocated(graph, rule->state_size && !state);
        audit->findings[audit->count++] = (cl_finding){.account = {.rule = rule, .state = state}};
        if (rule->prepare && !graph->failed)
            rule->prepare(inquiry, &audit->findings[audit->count - 1].account);
    }
}

void cl_audit_close(cl_audit *audit)
{
    for (cl_finding *own = audit->findings; own < audit->findings + audit->count; own++) {
        if (own->account.state && own->account.rule->free_state)
            own->account.rule->free_state(own->account.state);
        free(own->account.state);
        cl_account_free(&own->account);
        cl_buffer_free(&own->verdict.title);
        cl_buffer_free(&own->verdict.own_advice);
        for (size_t i = 0; i < own->verdict.notes.count; i++)
            cl_buffer_free(&own->verdict.notes.items[i].text);
        cl_vec_free(&own->verdict.notes);
    }
    cl_map_free(&audit->inquiry.subject_numbers);
    cl_subjects_free(&audit->inquiry.subjects);
    cl_names_free(&audit->inquiry.names);
}

void cl_audit_offer(cl_audit *audit, const cl_seen_step *step)
{
    cl_inquiry *inquiry = &audit->inquiry;
    bool is_on_offer = cl_scope_holds_node(&inquiry->window, cl_id_node(step->vertex.id));
    int64_t time = is_on_offer
                       ? cl_scope_overlap(&inquiry->window, step->stretch.start, step->stretch.stop)
                       : 0;
    audit->offered += time;
    audit->explained += step->doubt || cl_gap_is_unexplained(step->gap) ? 0 : time;
    cl_seen_step rest = *step;
    inquiry->part_taken = 0;
    for (cl_finding *own = audit->findings; own < audit->findings + audit->count; own++) {
        const cl_finding_rule *rule = own->account.rule;
        if (rule->watch)
            rule->watch(inquiry, step, &own->account);
        if (!rule->take || !is_on_offer)
            continue;
        inquiry->is_in_doubt = step->doubt != CL_NO_DOUBT;
        is_on_offer = !rule->take(inquiry, &rest, &own->account);
        rest.stretch.stop = step->stretch.stop - inquiry->part_taken;
        is_on_offer &= rest.stretch.start < rest.stretch.stop;
        inquiry->is_in_doubt = false;
    }
}

static const char *advice_of(const cl_traits *traits, const cl_finding_rule *rule)
{
    const cl_advice *advice = rule->advice;
    while (advice->programming_model && !cl_run_uses(traits, advice->programming_model)) {
        advice++;
        assert(advice < rule->advice + CL_MOST_ADVICE);
    }
    assert(advice->text);
    return advice->text;
}

static void begin_verdict(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    const cl_finding_rule *rule = account->rule;
    cl_main_subject main = cl_main_subject_of(inquiry, account);
    verdict->subject = main.subject;
    verdict->node = main.node;
    verdict->link = main.example;
    verdict->advice = advice_of(&inquiry->graph->profile->traits, rule);
    verdict->cost = account->time;
    if (!rule->subject)
        return;
    cl_buffer_printf(&verdict->title, "%s ", rule->subject);
    cl_say_cost(inquiry, &verdict->title, account->time);
    if (!rule->names_largest || main.time <= account->time / 2)
        return;
    cl_buffer_add_text(&verdict->title, main.time == account->time ? ", all " : ", mostly ");
    if (!inquiry->loop) {
        cl_buffer_printf(&verdict->title, "in %s", cl_largest_name(inquiry, account));
        return;
    }
    cl_buffer_add_text(&verdict->title, main.is_served ? "for " : "in ");
    cl_say_subject(inquiry, &verdict->title, main.subject);
}

static bool costs_at_least(const cl_inquiry *inquiry, int64_t cost, int percent)
{
    return cost >= cl_window_length(inquiry) / 100 * percent;
}

/* Gives the costliest lines of plain work a finding each. The rest is one finding if it is much. */
static void split_by_line(cl_audit *audit, cl_account *work)
{
    cl_inquiry *inquiry = &audit->inquiry;
    for (int i = 0; i < CL_MOST_WORK_FINDINGS && work->time > 0; i++) {
        if (!costs_at_least(inquiry, cl_main_subject_of(inquiry, work).time,
                            work->rule->least_percent))
            break;
        cl_finding *own = &audit->findings[audit->count++];
        *own = (cl_finding){.account.rule = work->rule};
        cl_account_split(inquiry, work, &own->account);
    }
    if (!costs_at_least(inquiry, work->time, SPREAD_WORK_PERCENT))
        work->time = 0;
}

/* Overhead on the path may hide work that ran beside it, and that would then bound the loop. */
static void keep_to_gain(cl_inquiry *inquiry, const cl_account *account, cl_verdict *verdict)
{
    const cl_finding_rule *rule = account->rule;
    if (!inquiry->loop || !rule->take || rule->keeps_costs || rule->is_plain_work ||
        !cl_run_uses(&inquiry->graph->profile->traits, CL_USES_WORKERS))
        return;
    int64_t most = cl_window_length(inquiry) - inquiry->loop->busiest;
    if (verdict->cost <= most + most / 10 || !cl_main_subject_of(inquiry, account).is_served)
        return;
    verdict->cost = most;
    cl_buffer_printf(&verdict->title, "; the busiest processor's work leaves at most %s to gain",
                     cl_duration_text(cl_cost_of(inquiry, most)).text);
}

/* Makes a finding's verdict. Returns whether it costs enough to be listed. */
static bool judge(cl_inquiry *inquiry, cl_finding *found)
{
    cl_account *account = &found->account;
    const cl_finding_rule *rule = account->rule;
    cl_verdict *verdict = &found->verdict;
    int percent =
        inquiry->loop ? CL_MAX(rule->least_percent, LEAST_PERCENT_OF_LOOP) : rule->least_percent;
    if (account->time < LEAST_COST_NS || inquiry->graph->failed ||
        !costs_at_least(inquiry, account->time, percent))
        return false;
    cl_account_sort(account);
    begin_verdict(inquiry, account, verdict);
    if (rule->judge)
        rule->judge(inquiry, account, verdict);
    keep_to_gain(inquiry, account, verdict);
    found->weight = rule->is_plain_work ? cl_main_subject_of(inquiry, account).time : verdict->cost;
    bool is_guess = !verdict->states_doubt && cl_account_doubt(account) > account->time / 2;
    cl_buffer_add_text(&verdict->title, is_guess ? " (a guess: the path is in doubt there)." : ".");
    return verdict->cost >= LEAST_COST_NS && costs_at_least(inquiry, verdict->cost, percent);
}

static bool is_great_waste(const cl_inquiry *inquiry, const cl_finding *found)
{
    return !found->account.rule->is_plain_work &&
           costs_at_least(inquiry, found->verdict.cost, WASTE_PERCENT);
}

static bool ranks_above(const cl_inquiry *inquiry, const cl_finding *a, const cl_finding *b)
{
    if (cl_group_of(a->account.rule) != cl_group_of(b->account.rule))
        return cl_group_of(a->account.rule) < cl_group_of(b->account.rule);
    if (is_great_waste(inquiry, a) != is_great_waste(inquiry, b))
        return is_great_waste(inquiry, a);
    return a->weight > b->weight;
}

/* All surveys come before any verdict, since one may move costs out of another's account. */
static void complete_accounts(cl_audit *audit)
{
    cl_inquiry *inquiry = &audit->inquiry;
    size_t count = audit->count;
    inquiry->entries_of_path = inquiry->loop ? inquiry->loop->ledger.count : 0;
    for (cl_finding *own = audit->findings; own < audit->findings + count; own++) {
        if (own->account.rule->survey && cl_window_length(inquiry) && !inquiry->graph->failed)
            own->account.rule->survey(inquiry, &own->account);
    }
    for (cl_finding *own = audit->findings; own < audit->findings + count; own++) {
        if (own->account.rule->is_plain_work && !inquiry->graph->failed)
            split_by_line(audit, &own->account);
    }
}

json_t *cl_audit_list(cl_audit *audit)
{
    cl_inquiry *inquiry = &audit->inquiry;
    complete_accounts(audit);
    cl_finding *ranked[CL_COUNT(audit->findings)];
    size_t count = 0;
    for (cl_finding *own = audit->findings; own < audit->findings + audit->count; own++) {
        if (!judge(inquiry, own))
            continue;
        size_t place = count++;
        for (; place && ranks_above(inquiry, own, ranked[place - 1]); place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = own;
    }
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        list = cl_json_append(list, cl_finding_json(inquiry, ranked[i]));
    return list;
}
