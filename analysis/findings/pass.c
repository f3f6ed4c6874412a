/* The pass that reads the critical path for what made the run long. See docs/findings.md. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/findings/findings.h"
#include "schema/metadata.h"

enum { MOST_EVIDENCE = 4, MOST_STEPS = 8, LEAST_COST_NS = 1000000 };

#define RULE_ADDRESS(code) &cl_##code##_rule,
static const cl_finding_rule *const rules[] = {CL_FINDING_RULES(RULE_ADDRESS)};

/* A rule at work. */
typedef struct {
    const cl_finding_rule *rule;
    cl_account account;
    cl_verdict verdict;
} finding;

typedef struct {
    cl_inquiry inquiry;
    finding findings[CL_COUNT(rules)]; /* one for each rule that is for this run, in their order */
    size_t count;
    int64_t first_start; /* of the whole steps that the window's two ends cut */
    int64_t last_stop;
} audit;

static cl_seen_step see_step(cl_graph *graph, const cl_step *step)
{
    cl_vertex_slot slot = cl_graph_slot(graph, step->about_id);
    return (cl_seen_step){{step->start, step->stop, step->about_id},
                          slot,
                          *cl_vertex_at(graph, slot),
                          step->gap,
                          step->doubt};
}

static cl_visit copy_step(void *context, const cl_step *step)
{
    *(cl_step *)context = *step;
    return CL_STOP;
}

bool cl_inquiry_step_at(cl_inquiry *inquiry, int64_t time, cl_seen_step *step)
{
    cl_graph *graph = inquiry->graph;
    cl_step found = {0};
    if (cl_path_step_at(inquiry->path, CL_PATH_FULL, time, copy_step, &found, &graph->error))
        graph->failed = true;
    *step = see_step(graph, &found);
    return found.start < found.stop && !graph->failed;
}

void cl_advise_on_cut(const cl_inquiry *inquiry, cl_verdict *verdict)
{
    const cl_profile *profile = inquiry->graph->profile;
    for (size_t i = 0; i < profile->warning_count; i++) {
        if (strcmp(profile->warnings[i].code, "cut") == 0)
            verdict->advice = "This profile is a cut, which lacks the causes that lay outside it. "
                              "Ask the whole run's profile instead, and choose the same part of it "
                              "with --start, --stop and --nodes.";
    }
}

void cl_add_note(cl_inquiry *inquiry, cl_verdict *verdict, cl_buffer *text, cl_stretch link)
{
    int status = !cl_buffer_text(text) || cl_vec_push(&verdict->notes, (cl_note){*text, link});
    cl_graph_allocated(inquiry->graph, status);
    if (status)
        cl_buffer_free(text);
    *text = (cl_buffer){0};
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

static void choose_rules(audit *pass)
{
    cl_graph *graph = pass->inquiry.graph;
    for (size_t i = 0; i < CL_COUNT(rules); i++) {
        const cl_finding_rule *rule = rules[i];
        assert(!rule->take == (rule->watch || rule->survey) && (rule->subject || rule->judge));
        if (rule->only_for && !cl_run_uses(&graph->profile->traits, rule->only_for))
            continue;
        void *state = rule->state_size ? calloc(1, rule->state_size) : NULL;
        cl_graph_allocated(graph, rule->state_size && !state);
        pass->findings[pass->count++] = (finding){rule, .account.state = state};
    }
}

static void free_finding(finding *found)
{
    if (found->account.state && found->rule->free_state)
        found->rule->free_state(found->account.state);
    free(found->account.state);
    cl_account_free(&found->account);
    cl_buffer_free(&found->verdict.title);
    for (size_t i = 0; i < found->verdict.notes.count; i++)
        cl_buffer_free(&found->verdict.notes.items[i].text);
    cl_vec_free(&found->verdict.notes);
}

static bool offer_to_cause(cl_inquiry *inquiry, const cl_seen_step *step, finding *cause)
{
    int64_t before = cause->account.time;
    bool is_taken = cause->rule->take(inquiry, step, &cause->account);
    cause->account.in_doubt += step->doubt ? cause->account.time - before : 0;
    return is_taken;
}

static cl_visit offer_step(void *context, const cl_step *step)
{
    audit *pass = context;
    cl_inquiry *inquiry = &pass->inquiry;
    cl_seen_step seen = see_step(inquiry->graph, step);
    if (step->start == inquiry->window.start)
        seen.stretch.start = pass->first_start;
    if (step->stop == inquiry->window.stop)
        seen.stretch.stop = pass->last_stop;
    bool is_on_offer = cl_scope_holds_node(&inquiry->window, cl_id_node(step->about_id));
    for (finding *own = pass->findings; seen.slot && own < pass->findings + pass->count; own++) {
        if (own->rule->watch)
            own->rule->watch(inquiry, &seen, &own->account);
        else if (own->rule->take && is_on_offer)
            is_on_offer = !offer_to_cause(inquiry, &seen, own);
    }
    cl_progress_add(inquiry->graph->progress, step->stop - step->start);
    return cl_graph_rest(inquiry->graph) ? CL_CONTINUE : CL_STOP;
}

static int read_path(audit *pass, cl_error *error)
{
    cl_inquiry *inquiry = &pass->inquiry;
    cl_seen_step first;
    cl_seen_step last;
    if (!cl_inquiry_step_at(inquiry, inquiry->window.start, &first) ||
        !cl_inquiry_step_at(inquiry, inquiry->window.stop - 1, &last))
        return 0;
    pass->first_start = first.stretch.start;
    pass->last_stop = last.stretch.stop;
    cl_progress_begin(inquiry->graph->progress, cl_window_length(inquiry));
    return cl_path_steps(inquiry->path, CL_PATH_FULL, INT64_MIN, offer_step, pass, error);
}

/* Completes a finding's account and its verdict. Returns whether it costs enough to be listed. */
static bool judge(cl_inquiry *inquiry, finding *found)
{
    const cl_finding_rule *rule = found->rule;
    cl_account *account = &found->account;
    cl_verdict *verdict = &found->verdict;
    if (rule->survey && cl_window_length(inquiry) && !inquiry->graph->failed)
        rule->survey(inquiry, account);
    if (!account->count || inquiry->graph->failed)
        return false;
    cl_account_sort(account);
    verdict->advice = advice_of(&inquiry->graph->profile->traits, rule);
    verdict->cost = account->time;
    if (rule->subject)
        cl_buffer_printf(&verdict->title, "%s %s of the critical path", rule->subject,
                         cl_duration_text(account->time).text);
    int64_t largest = account->entries.items[0].time;
    if (rule->names_largest && largest > account->time / 2)
        cl_buffer_printf(&verdict->title, ", %s in %s", largest == account->time ? "all" : "mostly",
                         cl_largest_name(inquiry, account));
    if (rule->judge)
        rule->judge(inquiry, account, verdict);
    bool is_guess = account->in_doubt > account->time / 2;
    cl_buffer_add_text(&verdict->title, is_guess ? " (a guess: the path is in doubt there)." : ".");
    int64_t least = cl_window_length(inquiry) / 100 * rule->least_percent;
    return verdict->cost >= CL_MAX(least, LEAST_COST_NS);
}

static json_t *describe_link(cl_stretch link)
{
    return json_pack("{sIsIsI}", "interval_id", (json_int_t)link.id, "start_ns",
                     (json_int_t)link.start, "stop_ns", (json_int_t)link.stop);
}

static json_t *list_evidence(cl_inquiry *inquiry, const cl_account *account)
{
    json_t *list = json_array();
    for (size_t i = 0; i < CL_MIN(account->entries.count, (size_t)MOST_EVIDENCE); i++) {
        const cl_charged *entry = &account->entries.items[i];
        json_t *row = json_pack("{sosIsIso}", "name",
                                cl_json_text(cl_names_text(&inquiry->names, entry->name)), "ns",
                                (json_int_t)entry->time, "count", (json_int_t)entry->count, "link",
                                describe_link(entry->example));
        cl_graph_allocated(inquiry->graph, json_array_append_new(list, row));
    }
    return list;
}

static json_t *list_notes(cl_verdict *verdict)
{
    json_t *list = json_array();
    for (size_t i = 0; i < verdict->notes.count; i++) {
        cl_note *note = &verdict->notes.items[i];
        list = cl_json_append(list,
                              json_pack("{soso}", "text", cl_json_text(cl_buffer_text(&note->text)),
                                        "link", describe_link(note->link)));
    }
    return list;
}

/* The groups of findings, in the order in which they are listed. */
enum { BLIND_SPOTS, CAUSES, SYMPTOMS };
static const char *const group_words[] = {"blind_spot", "cause", "symptom"};

static int group_of(const cl_finding_rule *rule)
{
    if (rule->is_blind_spot)
        return BLIND_SPOTS;
    return rule->take ? CAUSES : SYMPTOMS;
}

static json_t *find_backtrace(cl_graph *graph, int64_t id)
{
    cl_datum backtrace;
    graph->failed |= cl_metadata_get(graph->reader, id, "backtrace", &backtrace, &graph->error) < 0;
    return cl_json_text(backtrace.type == CL_DATUM_NULL ? NULL : backtrace.text);
}

static json_t *describe_finding(cl_inquiry *inquiry, finding *found)
{
    const cl_finding_rule *rule = found->rule;
    const cl_account *account = &found->account;
    cl_verdict *verdict = &found->verdict;
    cl_stretch example = account->entries.items[0].example;
    const char *title = cl_buffer_text(&verdict->title);
    const cl_json_member members[] = {
        {"code", json_string(rule->code)},
        {"title", title ? cl_json_text(title) : NULL},
        {"cost_ns", json_integer(verdict->cost)},
        {"share", json_real((double)verdict->cost / (double)cl_window_length(inquiry))},
        {"overlaps", json_boolean(!rule->take)},
        {"group", json_string(group_words[group_of(rule)])},
        {"doubtful_ns", json_integer(account->in_doubt)},
        {"notes", list_notes(verdict)},
        {"advice", cl_json_text(verdict->advice)},
        {"link", describe_link(example)},
        {"evidence", list_evidence(inquiry, account)},
        {"backtrace",
         verdict->has_backtrace ? find_backtrace(inquiry->graph, example.id) : json_null()},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static bool ranks_above(const finding *a, const finding *b)
{
    if (group_of(a->rule) != group_of(b->rule))
        return group_of(a->rule) < group_of(b->rule);
    return a->verdict.cost > b->verdict.cost;
}

static json_t *list_findings(audit *pass)
{
    finding *ranked[CL_COUNT(rules)];
    size_t count = 0;
    for (finding *own = pass->findings; own < pass->findings + pass->count; own++) {
        if (!judge(&pass->inquiry, own))
            continue;
        size_t place = count++;
        for (; place && ranks_above(own, ranked[place - 1]); place--)
            ranked[place] = ranked[place - 1];
        ranked[place] = own;
    }
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        cl_graph_allocated(
            pass->inquiry.graph,
            json_array_append_new(list, describe_finding(&pass->inquiry, ranked[i])));
    return list;
}

/* The application's names that ran for longest on the path. */
static json_t *list_biggest(cl_graph *graph, const cl_path_totals *totals)
{
    const cl_path_total *biggest[MOST_STEPS + 1];
    size_t count = 0;
    for (size_t i = 0; i < totals->count; i++) {
        const cl_path_total *total = &totals->items[i];
        if (total->by != CL_GROUP_NAME || !total->name || total->kind == CL_KIND_RUNTIME ||
            !total->time)
            continue;
        size_t place = count;
        for (; place && biggest[place - 1]->time < total->time; place--)
            biggest[place] = biggest[place - 1];
        biggest[place] = total;
        count = CL_MIN(count + 1, (size_t)MOST_STEPS);
    }
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        cl_graph_allocated(graph, json_array_append_new(list, cl_path_total_json(biggest[i])));
    return list;
}

/* Leaves out the warnings that the explained share and the findings repeat. */
static json_t *list_warnings(const cl_path_warnings *all)
{
    cl_path_warnings kept = {0};
    for (size_t i = 0; i < all->count; i++) {
        if (!cl_name_number("unknown_cause stall blind_stretch", all->items[i].code))
            kept.items[kept.count++] = all->items[i];
    }
    return cl_path_warnings_json(&kept);
}

static json_t *make_document(audit *pass, const cl_path_summary *path)
{
    cl_inquiry *inquiry = &pass->inquiry;
    const cl_json_member members[] = {
        {"within", cl_scope_json(inquiry->asked, inquiry->graph->profile)},
        {"window_ns", json_integer(cl_window_length(inquiry))},
        {"path_ns", json_integer(path->head.time)},
        {"explained_ns", json_integer(path->head.explained)},
        {"unexplained", cl_path_unexplained_json(&path->head)},
        {"tail_ns", json_integer(CL_MAX(inquiry->graph->profile->stop - inquiry->path->stop, 0))},
        {"path_warnings", list_warnings(&path->warnings)},
        {"by_activity", cl_path_totals_json(&path->totals, CL_GROUP_ACTIVITY)},
        {"by_kind", cl_path_totals_json(&path->totals, CL_GROUP_KIND)},
        {"biggest", list_biggest(inquiry->graph, &path->totals)},
        {"findings", list_findings(pass)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static int find_findings(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    const cl_scope *scope = &run->scope;
    /* The totals are those of the scope's nodes, but a symptom there may have its cause anywhere.
     */
    cl_scope on_all_nodes = {.start = scope->start, .stop = scope->stop};
    cl_path own_part;
    cl_path path = {0};
    cl_path_summary summary = {0};
    audit pass = {.inquiry = {graph, {.graph = graph}, scope, .path = &path}};
    int status =
        cl_path_open(&own_part, graph->reader, scope, 0, NULL, error) ||
        cl_path_summary_get(&own_part, CL_PATH_APPLICATION, graph->progress, &summary, error) ||
        cl_path_open(&path, graph->reader, &on_all_nodes, 0, graph->progress, error);
    if (!status) {
        pass.inquiry.window = own_part.within;
        choose_rules(&pass);
        status = cl_graph_check(graph, error) || read_path(&pass, error) ||
                 cl_pass_add_document(run, "findings", make_document(&pass, &summary), error);
    }
    for (size_t i = 0; i < pass.count; i++)
        free_finding(&pass.findings[i]);
    cl_names_free(&pass.inquiry.names);
    cl_path_summary_free(&summary);
    cl_path_close(&path);
    cl_path_close(&own_part);
    return status ? -1 : 0;
}

const cl_pass cl_findings_pass = {
    .name = "findings",
    .summary = "what made the run long, ranked by its cost on the critical path",
    .stage = "Looking for causes",
    .needs = "critical_path imbalance",
    .documents = "findings",
    .follows = CL_FOLLOWS_WINDOW | CL_FOLLOWS_NODES,
    .revision = 25,
    .run = find_findings,
};
