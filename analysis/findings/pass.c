/* The pass that reads the critical path for what made the run long. See docs/findings.md. */
#include <assert.h>
#include <string.h>

#include "analysis/findings/findings.h"
#include "schema/metadata.h"

enum { MOST_RULES = 32, MOST_EVIDENCE = 4, MOST_STEPS = 8, LEAST_COST_NS = 1000000 };

typedef struct {
    cl_inquiry inquiry;
    cl_account accounts[MOST_RULES];
    const char *advice[MOST_RULES]; /* NULL for a rule that is not for this run */
    int64_t useful_time;
} audit;

static void note_step(audit *pass, const cl_seen_step *step)
{
    cl_inquiry *inquiry = &pass->inquiry;
    cl_stretch stretch = step->stretch;
    if (!step->gap && stretch.stop - stretch.start > inquiry->longest.stop - inquiry->longest.start)
        inquiry->longest = stretch;
    cl_kind top = cl_vertex_at(inquiry->graph, step->vertex.top)->kind;
    bool is_code = !step->vertex.in_runtime &&
                   (top == CL_KIND_TASK || top == CL_KIND_KERNEL || top == CL_KIND_TARGET_TASK);
    if (step->gap ? step->gap != CL_GAP_UNKNOWN : !is_code)
        return;
    cl_useful_step useful = {stretch.start, stretch.stop, pass->useful_time};
    cl_graph_allocated(inquiry->graph, cl_vec_push(&inquiry->useful, useful));
    pass->useful_time += stretch.stop - stretch.start;
}

static const char *advice_of(const cl_traits *traits, const cl_finding_rule *rule)
{
    if (rule->only_for && !cl_run_uses(traits, rule->only_for))
        return NULL;
    const cl_advice *advice = rule->advice;
    while (advice->programming_model && !cl_run_uses(traits, advice->programming_model)) {
        advice++;
        assert(advice < rule->advice + CL_MOST_ADVICE);
    }
    assert(advice->text);
    return advice->text;
}

static cl_visit offer_step(void *context, const cl_step *step)
{
    audit *pass = context;
    cl_graph *graph = pass->inquiry.graph;
    cl_vertex_slot slot = cl_graph_slot(graph, step->about_id);
    cl_seen_step seen = {
        {step->start, step->stop, step->about_id}, slot, *cl_vertex_at(graph, slot), step->gap};
    bool is_taken = false;
    for (size_t i = 0; slot && i < MOST_RULES && cl_finding_rules[i].code; i++) {
        const cl_finding_rule *rule = &cl_finding_rules[i];
        if (!pass->advice[i])
            continue;
        if (rule->take && rule->is_symptom)
            rule->take(&pass->inquiry, &seen, &pass->accounts[i]);
        else if (rule->take && !is_taken)
            is_taken = rule->take(&pass->inquiry, &seen, &pass->accounts[i]);
    }
    note_step(pass, &seen);
    cl_progress_add(graph->progress, step->stop - step->start);
    return cl_graph_rest(graph) ? CL_CONTINUE : CL_STOP;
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

static json_t *find_backtrace(cl_graph *graph, int64_t id)
{
    cl_datum backtrace;
    graph->failed |= cl_metadata_get(graph->reader, id, "backtrace", &backtrace, &graph->error) < 0;
    return cl_json_text(backtrace.type == CL_DATUM_NULL ? NULL : backtrace.text);
}

static json_t *describe_finding(cl_inquiry *inquiry, const cl_finding_rule *rule,
                                const cl_account *account, cl_verdict *verdict)
{
    cl_stretch example = account->entries.items[0].example;
    cl_buffer_add_text(&verdict->title, ".");
    const char *title = cl_buffer_text(&verdict->title);
    const cl_json_member members[] = {
        {"code", json_string(rule->code)},
        {"title", title ? cl_json_text(title) : NULL},
        {"cost_ns", json_integer(verdict->cost)},
        {"share", json_real((double)verdict->cost / (double)(inquiry->stop - inquiry->start))},
        {"overlaps", json_boolean(rule->is_symptom)},
        {"advice", cl_json_text(verdict->advice)},
        {"link", describe_link(example)},
        {"evidence", list_evidence(inquiry, account)},
        {"backtrace",
         verdict->has_backtrace ? find_backtrace(inquiry->graph, example.id) : json_null()},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

/* Causes come before symptoms, and the costlier of two alike comes first. */
static size_t rank_among(const json_t *list, bool is_symptom, int64_t cost)
{
    size_t place = 0;
    for (; place < json_array_size(list); place++) {
        const json_t *other = json_array_get(list, place);
        bool other_is_symptom = json_is_true(json_object_get(other, "overlaps"));
        int64_t other_cost = json_integer_value(json_object_get(other, "cost_ns"));
        if (other_is_symptom == is_symptom ? other_cost < cost : other_is_symptom)
            break;
    }
    return place;
}

static void apply_rule(audit *pass, size_t number, json_t *list)
{
    cl_inquiry *inquiry = &pass->inquiry;
    const cl_finding_rule *rule = &cl_finding_rules[number];
    cl_account *account = &pass->accounts[number];
    if (!pass->advice[number])
        return;
    if (rule->survey)
        rule->survey(inquiry, account);
    if (!account->count || inquiry->graph->failed)
        return;
    cl_account_sort(account);
    cl_verdict verdict = {.advice = pass->advice[number], .cost = account->time};
    rule->judge(inquiry, account, &verdict);
    int64_t least = (inquiry->stop - inquiry->start) / 100 * rule->least_percent;
    if (verdict.cost >= CL_MAX(least, LEAST_COST_NS)) {
        size_t place = rank_among(list, rule->is_symptom, verdict.cost);
        json_t *finding = describe_finding(inquiry, rule, account, &verdict);
        cl_graph_allocated(inquiry->graph, json_array_insert_new(list, place, finding));
    }
    cl_buffer_free(&verdict.title);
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

/* All but the one that the explained share says already. */
static json_t *list_warnings(const cl_path_warnings *all)
{
    cl_path_warnings kept = {0};
    for (size_t i = 0; i < all->count; i++) {
        if (strcmp(all->items[i].code, "unknown_cause") != 0)
            kept.items[kept.count++] = all->items[i];
    }
    return cl_path_warnings_json(&kept);
}

static json_t *make_document(audit *pass, const cl_path_summary *path)
{
    cl_inquiry *inquiry = &pass->inquiry;
    json_t *findings = json_array();
    for (size_t i = 0; i < MOST_RULES && cl_finding_rules[i].code && !inquiry->graph->failed; i++)
        apply_rule(pass, i, findings);
    const cl_json_member members[] = {
        {"path_ns", json_integer(path->head.time)},
        {"explained_ns", json_integer(path->head.explained)},
        {"path_warnings", list_warnings(&path->warnings)},
        {"by_activity", cl_path_totals_json(&path->totals, CL_GROUP_ACTIVITY)},
        {"by_kind", cl_path_totals_json(&path->totals, CL_GROUP_KIND)},
        {"biggest", list_biggest(inquiry->graph, &path->totals)},
        {"findings", findings},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static int find_findings(cl_pass_run *run, cl_error *error)
{
    cl_graph *graph = &run->graph;
    audit pass = {.inquiry = {.graph = graph, .names = {.graph = graph}}};
    cl_path path;
    cl_path_summary summary = {0};
    int status = cl_path_open(&path, graph->reader, &run->scope, 0, NULL, error) ||
                 cl_path_summary_get(&path, CL_PATH_APPLICATION, NULL, &summary, error);
    if (!status) {
        for (size_t i = 0; i < MOST_RULES && cl_finding_rules[i].code; i++)
            pass.advice[i] = advice_of(&graph->profile->traits, &cl_finding_rules[i]);
        pass.inquiry.start = path.start;
        pass.inquiry.stop = path.stop;
        cl_progress_begin(graph->progress, path.stop - path.start);
        status = cl_path_steps(&path, CL_PATH_FULL, INT64_MIN, offer_step, &pass, error) ||
                 cl_pass_add_document(run, "findings", make_document(&pass, &summary), error);
    }
    cl_path_summary_free(&summary);
    cl_path_close(&path);
    for (size_t i = 0; i < MOST_RULES; i++)
        cl_account_free(&pass.accounts[i]);
    cl_vec_free(&pass.inquiry.useful);
    cl_map_free(&pass.inquiry.deferred);
    cl_names_free(&pass.inquiry.names);
    return status ? -1 : 0;
}

const cl_pass cl_findings_pass = {
    .name = "findings",
    .summary = "what made the run long, ranked by its cost on the critical path",
    .stage = "Looking for causes",
    .needs = "critical_path imbalance",
    .documents = "findings",
    .revision = 7,
    .run = find_findings,
};
