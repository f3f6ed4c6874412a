/* Runs whose logs are wrong or extreme, and profiles that are damaged: there is still an answer. */
#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

#include "analysis/graph/order.h"
#include "analysis/path/why.h"
#include "tests/unit/random.h"
#include "tests/unit/schedule_profile.h"
#include "tests/unit/scratch.h"

TestSuite(faults, .fini = scratch_remove, .timeout = 120);

enum { SEEDS = 18, MOMENTS = 700 };

typedef struct {
    int64_t unexplained;
    bool warns_of_unknown;
    bool warns_of_cycle;
} outcome;

/* Checks what holds whatever is wrong with the logs, and closes the profile. */
static outcome check_answers(sim_profile opened, uint64_t *random)
{
    json_t *summary = sim_check_path(&opened, 0, random);
    int64_t span = sim_integer(summary, "stop_ns") - sim_integer(summary, "start_ns");
    outcome found = {span - sim_integer(summary, "explained_ns"),
                     sim_warns(summary, "unknown_cause") || sim_warns(summary, "unknown_start"),
                     sim_warns(summary, "cycle")};
    json_decref(summary);
    json_t *same = sim_what_if(&opened, NULL, NULL);
    json_t *slack = cl_document_get(opened.profile, "slack", NULL, &test_error);
    cr_assert(same && slack, "%s", test_error.message);
    cr_assert(sim_integer(same, "recorded_ns") == span && sim_integer(same, "predicted_ns") == span,
              "with no change to a span of %" PRId64 ": %s", span, json_dumps(same, 0));
    json_decref(same);
    json_decref(slack);
    for (size_t i = 0; i < opened.profile->node_count; i++) {
        const cl_node *node = &opened.profile->nodes[i];
        if (!node->interval_count)
            continue;
        int64_t id = cl_id(node->node, (uint32_t)random_between(random, 1, node->interval_count));
        json_decref(sim_check_path(&opened, id, random));
        json_t *why =
            cl_why_late(opened.reader, &(cl_why_request){id, .neighbours = 64}, NULL, &test_error);
        cr_assert(why, "%s", test_error.message);
        json_decref(why);
    }
    sim_close(&opened);
    return found;
}

static int true_end(const sim_run *run)
{
    return run->intervals[sim_last(run)].stop;
}

/* The last trigger or merge on the true path, or 0. None before a queue, which can do without it.
 */
static int critical_event(const sim_run *run)
{
    for (int at = true_end(run); at; at = sim_cause(run, at)) {
        sim_event_sort sort = run->events[run->moments[at].event].sort;
        if (sort == SIM_TRIGGER || sort == SIM_MERGE)
            return run->moments[at].event;
        if (sort == SIM_QUEUE)
            break;
    }
    return 0;
}

Test(faults, an_event_dropped_from_the_path_lowers_the_explained_share_and_warns)
{
    int tried = 0;
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        sim_run *run = sim_simulate(seed, MOMENTS, false);
        sim_faults faults = {0};
        int event = critical_event(run);
        faults.dropped[event] = true;
        outcome found = check_answers(sim_import(run, &faults), &run->random);
        cr_assert(!event || (found.unexplained > 0 && found.warns_of_unknown), "seed %" PRIu64,
                  seed);
        tried += event != 0;
        free(run);
    }
    cr_assert_geq(tried, 5);
}

Test(faults, a_node_missing_from_the_path_lowers_the_explained_share_and_warns)
{
    int tried = 0;
    for (uint64_t seed = 1; seed <= 2 * (uint64_t)SEEDS; seed++) {
        sim_run *run = sim_simulate(seed, MOMENTS, false);
        int missing = run->node_count - 1;
        int at = true_end(run);
        bool through_barrier = false; /* nothing shows that one of its arrivals is missing */
        for (; at && !(run->moments[at].interval && run->moments[at].node == missing);
             at = sim_cause(run, at))
            through_barrier |= run->events[run->moments[at].event].sort == SIM_BARRIER;
        if (at && at != true_end(run) && missing && !through_barrier) {
            sim_faults faults = {.lacks_last_node = true};
            outcome found = check_answers(sim_import(run, &faults), &run->random);
            cr_assert(found.unexplained > 0 && found.warns_of_unknown, "seed %" PRIu64, seed);
            tried++;
        }
        free(run);
    }
    cr_assert_geq(tried, 5);
}

/* The first event after this one on the true path, or else the end of the run. */
static int later_event(const sim_run *run, int event)
{
    int later = run->moments[true_end(run) + 1].event;
    for (int at = true_end(run); at > run->events[event].moment; at = sim_cause(run, at))
        later = run->moments[at].event ? run->moments[at].event : later;
    return later;
}

/* On one node: between two, such an effect before its cause could be skew. */
Test(faults, a_cycle_on_the_path_warns)
{
    for (uint64_t seed = 1; seed <= SEEDS; seed++) {
        sim_run *run = sim_simulate(seed * SIM_NODES, MOMENTS, false);
        int event = critical_event(run);
        int later = later_event(run, seed % 2 ? event : run->event_count);
        run->events[event].inputs[SIM_INPUTS - 1] = event ? later : 0;
        outcome found = check_answers(sim_import(run, NULL), &run->random);
        cr_expect(!event || found.warns_of_cycle, "seed %" PRIu64, seed);
        free(run);
    }
}

static void spoil(sim_run *run, sim_faults *faults)
{
    uint64_t *random = &run->random;
    for (int i = 0; i < 12; i++) {
        int64_t event = random_between(random, 1, run->event_count);
        int other = (int)random_between(random, 1, run->event_count);
        if (run->events[event].sort != SIM_END)
            run->events[event].inputs[0] = other;
        run->intervals[random_between(random, 1, run->interval_count)].event = other;
        faults->dropped[random_between(random, 1, run->event_count)] = true;
    }
    for (int node = 0; node < SIM_NODES; node++)
        faults->skews[node] = random_magnitude(random, run->coarse ? 6 : 30);
    faults->lacks_last_node = run->node_count > 2 && random_next(random) % 2;
    faults->clock = random_next(random) % 2 ? CL_CLOCK_RAW : CL_CLOCK_ALIGNED;
}

Test(faults, cycles_dropped_events_missing_nodes_and_skew_together_leave_an_answer)
{
    for (uint64_t seed = 1; seed <= 2 * (uint64_t)SEEDS; seed++) {
        sim_run *run = sim_simulate(seed, MOMENTS, seed % 2);
        sim_faults faults = {0};
        spoil(run, &faults);
        check_answers(sim_import(run, &faults), &run->random);
        free(run);
    }
}

static void hash_gate(void *context, cl_vertex_slot slot, const cl_gate *gate)
{
    uint64_t *hash = context;
    *hash = cl_mix(*hash ^ slot);
    for (size_t i = 0; i < gate->links.count; i++) {
        const cl_link *link = &gate->links.items[i];
        *hash = cl_mix(*hash + link->from.slot + (uint64_t)(link->from.time ^ link->slack));
    }
}

static void hash_goal(void *context, cl_point end)
{
    uint64_t *hash = context;
    *hash = cl_mix(*hash + end.slot + (uint64_t)end.time);
}

/* Of the path and of every gate, with no more than so many bytes of the graph kept. */
static uint64_t hash_analysis(const sim_profile *opened, size_t size_limit)
{
    cl_graph graph;
    cl_walk walk;
    cl_gate gate;
    uint64_t hash = 0;
    assert_ok(cl_graph_open(&graph, opened->reader, NULL, &test_error));
    graph.size_limit = size_limit;
    cl_walk_to(&graph, cl_point_of_run_end(&graph), &walk);
    for (const cl_walk_step *step = walk.steps.items; step <= cl_vec_last(&walk.steps); step++)
        hash = cl_mix(hash + step->slot + step->gap + step->in_runtime + (uint64_t)step->start);
    cl_gate_init(&gate, &graph);
    cl_visit_in_order(&gate, (cl_order_visitor){hash_gate, hash_goal, .context = &hash});
    assert_ok(cl_graph_check(&graph, &test_error));
    cl_gate_free(&gate);
    cl_vec_free(&walk.steps);
    cl_graph_close(&graph);
    return hash;
}

Test(faults, evicting_blocks_of_the_graph_changes_nothing)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        sim_run *run = sim_simulate(seed, 3000, false);
        sim_profile opened = sim_import(run, NULL);
        cr_assert_gt(opened.profile->interval_count, 4 * (int64_t)CL_GRAPH_BLOCK);
        cr_assert_eq(hash_analysis(&opened, 0), hash_analysis(&opened, SIZE_MAX));
        sim_close(&opened);
        free(run);
    }
}

/* "last" waits, through a million merges, for "first", which is on another processor. */
static void feed_chain(cl_part *part)
{
    enum { LENGTH = 1000000 };
    cl_style style = {.kind = CL_KIND_TASK, .name = cl_part_plain_name(part, "first")};
    style.track = sim_add_track(part, CL_TRACK_PROCESSOR);
    cl_key first = cl_part_key(part, 1);
    cl_part_define(part, first, cl_part_add(part, cl_part_style(part, style), 0, 100, 0, NULL));
    for (uint64_t id = 2; id <= LENGTH; id++) {
        uint32_t merge = cl_part_event(part, cl_part_key(part, id), CL_EVENT_MERGE, first, 5);
        cl_part_add_input(part, merge, cl_part_key(part, id - 1));
    }
    style.name = cl_part_plain_name(part, "last");
    style.track = sim_add_track(part, CL_TRACK_PROCESSOR);
    cl_launch launch = {10, 110, first, cl_part_key(part, LENGTH)};
    cl_part_add(part, cl_part_style(part, style), 110, 200, 0, &launch);
}

Test(faults, a_chain_of_a_million_events_needs_no_deep_stack)
{
    static sim_step steps[SIM_MOST];
    sim_profile opened = sim_import_parts(1, feed_chain, CL_CLOCK_ALIGNED);
    cl_path path;
    assert_ok(cl_path_open(&path, opened.reader, &CL_WHOLE_RUN, 0, NULL, &test_error));
    cr_assert(path.start == 0 && path.stop == 200);
    cr_assert_eq(sim_check_window(&path, CL_PATH_FULL, steps), 3);
    cr_assert(!strcmp(steps[0].name, "first") && steps[0].stop == 100);
    cl_path_close(&path);
    json_t *answer = sim_what_if(&opened, "first=0.5", NULL);
    cr_assert_eq(sim_integer(answer, "predicted_ns"), 150);
    json_decref(answer);
    sim_close(&opened);
}

static void feed_nothing(cl_part *part)
{
    (void)part;
}

Test(faults, an_empty_profile_has_an_empty_path)
{
    uint64_t random = 1;
    outcome found = check_answers(sim_import_parts(2, feed_nothing, CL_CLOCK_ALIGNED), &random);
    cr_assert_eq(found.unexplained, 0);
}

/* Returns whether all gave an answer. Any that does not must say why. */
static bool analyse_damaged(const char *file)
{
    sim_profile opened = {0};
    json_t *answers[3] = {0};
    test_error.message[0] = 0;
    if (!cl_profile_open(file, CL_CLOCK_ALIGNED, &opened.profile, &test_error) &&
        !cl_reader_open(opened.profile, &opened.reader, &test_error)) {
        answers[0] = cl_document_get(opened.profile, "slack", NULL, &test_error);
        answers[1] = sim_what_if(&opened, "kind:task=2", NULL);
        answers[2] =
            cl_why_late(opened.reader, &(cl_why_request){20, .neighbours = 64}, NULL, &test_error);
    }
    bool answered = answers[0] && answers[1] && answers[2];
    check(answered || test_error.message[0], "a failure has no message");
    for (size_t i = 0; i < CL_COUNT(answers); i++)
        json_decref(answers[i]);
    sim_close(&opened);
    return answered;
}

Test(faults, a_damaged_profile_gives_an_answer_or_an_error)
{
    enum { TRIALS = 100, MOST_BYTES = 1 << 21 };
    static uint8_t sound[MOST_BYTES];
    static uint8_t bytes[MOST_BYTES];
    sim_run *run = sim_simulate(1, MOMENTS, false);
    sim_profile opened = sim_import(run, NULL);
    FILE *file = fopen(opened.profile->path, "rb");
    cr_assert(file);
    size_t size = fread(sound, 1, sizeof sound, file);
    cr_assert(!fclose(file) && size < sizeof sound);
    sim_close(&opened);
    int answered = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        memcpy(bytes, sound, size);
        /* Most of so small a file is the empty part of pages. */
        for (int left = 1 + trial % 16; left;) {
            uint8_t *byte = &bytes[random_next(&run->random) % size];
            if (*byte) {
                *byte = (uint8_t)random_next(&run->random);
                left--;
            }
        }
        answered += analyse_damaged(scratch_write("run.db", bytes, size));
    }
    cr_assert(answered > 0 && answered < TRIALS, "%d were answered", answered);
    free(run);
}
