#include "analysis/efficiency/waiting.h"

#include <math.h>
#include <stdlib.h>

#include "analysis/graph/absences.h"
#include "analysis/ranks/places.h"
#include "analysis/ranks/waits.h"
#include "analysis/scope/scan.h"
#include "schema/tracks.h"

enum {
    MOST_LISTED = 100,
    LEAST_PART_IN_SET_UP = 50, /* of the judged time; ranks are launched that far apart anyway */
};

/* As a heading's node, this stands for a rank that is not in the profile. */
#define ABSENT_RANK UINT32_MAX

/* What a sum is of. A ledger leaves at 0 the members that it does not go by. */
typedef struct {
    cl_subject subject;
    uint32_t node;
    uint32_t class;
} heading;

/* The part of an interval that a link leads to, and how much of the sum is its own. */
typedef struct {
    int64_t id;
    int64_t start;
    int64_t stop;
    int64_t time;
} example;

typedef struct {
    heading of;
    int64_t time;
    int64_t count;
    example largest;
} entry;

typedef struct {
    cl_intern headings; /* their numbers are places in `entries`, from 1 */
    CL_VEC(entry) entries;
} ledger;

typedef struct {
    cl_names *names;
    cl_subjects subjects;
    cl_waits waits;
    const cl_scope *scope;
    const cl_usage *usage;
    cl_map absences;
    cl_pairs shared;   /* (start, slot) of the node's waits for ranks, if it counts as one waiter */
    int64_t track_id;  /* at hand */
    cl_pairs tasks;    /* (start, stop) of its top-level intervals, if its waits may hold some */
    int64_t top_start; /* of the top-level interval at hand */
    int64_t top_stop;
    ledger classes;
    ledger lines;
    ledger causes;
    ledger ranks;
    int64_t traced; /* the time of the waits whose causes were looked for */
} account;

static void charge(account *all, ledger *book, heading of, example one)
{
    uint32_t number = cl_intern_add(&book->headings, &of, sizeof of);
    bool is_new = number > book->entries.count;
    if (!cl_graph_allocated(all->names->graph,
                            !number || (is_new && cl_vec_push(&book->entries, (entry){.of = of}))))
        return;
    entry *own = &book->entries.items[number - 1];
    own->time = cl_capped_sum(own->time, one.time);
    own->count++;
    if (one.time > own->largest.time)
        own->largest = one;
}

/* The part of a cause's steps that lies in calls with ranks that are not in the profile. */
static double absent_share(account *all, const cl_wait_cause *cause)
{
    int64_t time = 0;
    for (size_t i = 0; all->absences.count && i < cause->step_count; i++) {
        const cl_wait_step *step = &cause->steps[i];
        const cl_vertex *vertex = cl_vertex_at(all->names->graph, step->slot);

        /* A cut keeps the wait for a rank that it drops, and that then has no known cause. */
        bool is_cut_off = step->gap == CL_GAP_UNKNOWN && vertex->kind == CL_KIND_BLOCKED;
        int64_t id = is_cut_off ? cl_vertex_at(all->names->graph, vertex->parent)->id : vertex->id;
        if ((is_cut_off || !step->gap) && cl_map_get(&all->absences, (uint64_t)id))
            time += step->stop - step->start;
    }
    return time ? (double)time / (double)cause->taken : 0;
}

static void charge_cause(account *all, cl_subject place, uint32_t node, example one)
{
    if (!one.time)
        return;
    charge(all, &all->causes, (heading){place, .node = node}, one);
    charge(all, &all->ranks, (heading){.node = node}, one);
}

/* Each cause gets its share of the part of the wait that counts. */
static void charge_causes(account *all, const cl_wait *wait, int64_t counted)
{
    all->traced = cl_capped_sum(all->traced, counted);
    if (wait->misses_rank && !wait->awaited_call) {
        example one = {cl_vertex_at(all->names->graph, wait->slot)->id, wait->start, wait->stop,
                       counted};
        charge_cause(all, cl_subject_of(&all->subjects, wait->call), ABSENT_RANK, one);
        return;
    }
    cl_wait_blame(&all->waits, wait);
    double share = (double)counted / (double)CL_MAX(wait->stop - wait->start, counted);
    for (size_t i = 0; i < all->waits.causes.count; i++) {
        const cl_wait_cause *cause = &all->waits.causes.items[i];
        const cl_wait_step *step = cause->steps;
        example one = {cl_vertex_at(all->names->graph, step->slot)->id, step->start, step->stop,
                       llround(share * (double)cause->time)};
        if (!one.time)
            continue;
        cl_subject place =
            step->gap ? cause->subject : cl_place_of(&all->subjects, step->slot, step->stop);
        example hidden = one;
        hidden.time = llround(absent_share(all, cause) * (double)one.time);
        one.time -= hidden.time;
        charge_cause(all, place, (uint32_t)cause->node, one);
        charge_cause(all, place, ABSENT_RANK, hidden);
    }
}

/* A waiting OpenMP thread runs other tasks, which lie on further rows and have waits of their own.
 * Tasks inside those are skipped, so each is looked at for one wait only. */
static int64_t time_in_other_tasks(const account *all, const cl_interval *wait)
{
    const cl_pairs *tasks = &all->tasks;
    int64_t time = 0;
    for (int64_t from = wait->start;;) {
        size_t next = cl_pairs_lower_bound(tasks->items, tasks->count, from);
        /* The waiting task, and any around it, may start at the same instant as the wait. */
        while (next < tasks->count && tasks->items[next].key == all->top_start &&
               tasks->items[next].value >= all->top_stop)
            next++;
        if (next == tasks->count || tasks->items[next].key >= wait->stop)
            return time;
        from = CL_MIN(tasks->items[next].value, wait->stop);
        time += cl_scope_overlap(all->scope, tasks->items[next].key, from);
    }
}

/* The runtime's own waits are not the program's, unless it communicates for the program. A wait for
 * a thread that does so would count that thread's wait a second time. */
static bool is_counted(cl_graph *graph, const cl_wait *wait)
{
    if (wait->is_for_rank)
        return true;
    if (wait->class == CL_WAIT_THREAD &&
        cl_vertex_has_role(graph, wait->awaited_call, CL_TRAIT_COMMUNICATION))
        return false;
    return !cl_vertex_at(graph, cl_vertex_at(graph, wait->slot)->top)->in_runtime;
}

static void charge_wait(account *all, const cl_wait *wait, int64_t time)
{
    cl_vertex_slot waiter = wait->call ? wait->call : wait->slot;
    example one = {cl_vertex_at(all->names->graph, wait->slot)->id, wait->start, wait->stop, time};
    cl_subject line = {cl_names_of_vertex(all->names, waiter),
                       cl_source_of(&all->subjects, waiter)};
    charge(all, &all->classes, (heading){.class = wait->class}, one);
    charge(all, &all->lines, (heading){line, .class = wait->class}, one);
    if (wait->is_for_rank || wait->class == CL_WAIT_BARRIER)
        charge_causes(all, wait, time);
}

/* Helper threads and streams may wait for the same rank side by side, as for two buckets of
 * gradients. Their rank loses that time once, and it goes to the wait that began first. */
static void charge_shared_waits(account *all)
{
    cl_graph *graph = all->names->graph;
    cl_graph_allocated(graph, cl_sort_pairs(all->shared.items, all->shared.count));
    int64_t covered = INT64_MIN;
    for (size_t i = 0; i < all->shared.count && cl_graph_rest(graph); i++) {
        cl_wait wait = cl_wait_read(&all->waits, (cl_vertex_slot)all->shared.items[i].value);
        int64_t time = cl_scope_overlap(all->scope, CL_MAX(wait.start, covered), wait.stop);
        covered = CL_MAX(covered, wait.stop);
        if (time > 0)
            charge_wait(all, &wait, time);
    }
    all->shared.count = 0;
}

/* A wait in MPI_Init for a rank that has not been launched is outside what is judged. */
static int64_t time_in_set_up(const account *all, const cl_wait *wait, int64_t time)
{
    const cl_scope *judged = &all->usage->judged;
    time = CL_MIN(time, cl_scope_overlap(judged, wait->start, wait->stop));
    return time > (judged->stop - judged->start) / LEAST_PART_IN_SET_UP ? time : 0;
}

static void add_wait(account *all, const cl_interval *blocked, int64_t time)
{
    cl_graph *graph = all->names->graph;
    cl_wait wait = cl_wait_read(&all->waits, cl_graph_slot(graph, blocked->id));
    if (!is_counted(graph, &wait))
        return;
    bool is_set_up = wait.call && cl_vertex_has_role(graph, wait.call, CL_TRAIT_SET_UP);
    if (is_set_up)
        time = time_in_set_up(all, &wait, time);
    if (wait.is_for_rank && !is_set_up && !all->usage->has_workers)
        cl_graph_allocated(graph, cl_vec_push(&all->shared, (cl_pair){wait.start, wait.slot}));
    else if (time > 0)
        charge_wait(all, &wait, time);
}

static cl_visit note_task(void *context, const cl_interval *interval)
{
    account *all = context;
    cl_graph *graph = all->names->graph;
    int64_t offset = cl_profile_offset(graph->profile, interval->id);
    if (interval->parent || interval->start >= interval->stop)
        return CL_CONTINUE;
    cl_pair task = {interval->start + offset, interval->stop + offset};
    return cl_graph_allocated(graph, cl_vec_push(&all->tasks, task)) ? CL_CONTINUE : CL_STOP;
}

static int list_tasks(const cl_scanner *scanner, int64_t track_id, int64_t rows)
{
    account *all = scanner->context;
    for (int64_t row = 0; row < rows; row++) {
        cl_lane lane;
        int found = cl_lane_get(scanner->reader, track_id, row, &lane, scanner->error);
        if (found < 0 || (found && cl_intervals_visit(scanner->reader, lane.first_id,
                                                      lane.first_id + lane.count - 1, note_task,
                                                      all, scanner->error)))
            return -1;
        if (!found)
            break;
    }
    return cl_sort_pairs(all->tasks.items, all->tasks.count) ? cl_fail_memory(scanner->error) : 0;
}

/* A library may carry a rank's messages beside its threads, and they then wait on a channel. */
static bool holds_programs_waits(const cl_profile *profile, const cl_track_row *track)
{
    return cl_track_is_worker(profile, track) ||
           (cl_track_is(track, "channel") && cl_shows_waits(&profile->traits, CL_WAITS_FOR_RANKS));
}

/* It stops at a track whose waits are not the application's. */
static cl_visit begin_track(const cl_scanner *scanner, int64_t id)
{
    account *all = scanner->context;
    const cl_profile *profile = cl_reader_profile(scanner->reader);
    cl_track_row track;
    int found = cl_track_get(scanner->reader, id, &track, scanner->error);
    if (found < 0)
        return CL_FAILED;
    if (!found || !holds_programs_waits(profile, &track) ||
        cl_traits_have(&profile->traits, CL_TRAIT_BACKGROUND_GROUP, track.parent_name))
        return CL_STOP;
    if (cl_id_node(id) != cl_id_node(all->track_id))
        charge_shared_waits(all);
    all->track_id = id;
    all->tasks.count = 0;
    if (track.rows > 1 && cl_run_uses(&profile->traits, CL_USES_OPENMP))
        return list_tasks(scanner, id, track.rows);
    return CL_CONTINUE;
}

static cl_visit enter(const cl_scanner *scanner, cl_scanned *scanned)
{
    account *all = scanner->context;
    const cl_interval *interval = &scanned->interval;
    if (scanned->lane->track_id != all->track_id) {
        cl_visit verdict = begin_track(scanner, scanned->lane->track_id);
        if (verdict != CL_CONTINUE)
            return verdict;
    }
    if (!scanned->depth) {
        all->top_start = interval->start;
        all->top_stop = interval->stop;
    }
    if (interval->kind != CL_KIND_BLOCKED || !scanned->length)
        return CL_CONTINUE;
    int64_t time = scanned->length - time_in_other_tasks(all, interval);
    if (time > 0 && cl_graph_rest(all->names->graph))
        add_wait(all, interval, time);
    return cl_graph_check(all->names->graph, scanner->error);
}

static int largest_first(const void *left, const void *right)
{
    const entry *a = left;
    const entry *b = right;
    int order = CL_COMPARE(b->time, a->time);
    order = order ? order : CL_COMPARE(a->largest.id, b->largest.id);
    return order ? order : CL_COMPARE(a->largest.start, b->largest.start);
}

static json_t *node_json(uint32_t node)
{
    return node == ABSENT_RANK ? json_null() : json_integer(node);
}

/* The members of a heading that a list shows. */
enum { SHOWS_CLASS = 1, SHOWS_SUBJECT = 2, SHOWS_NODE = 4 };

static json_t *entry_json(const account *all, const entry *own, unsigned shown)
{
    const cl_json_member common[] = {
        {shown & SHOWS_CLASS ? "class" : "node",
         shown & SHOWS_CLASS ? json_string(cl_wait_class_words[own->of.class])
                             : node_json(own->of.node)},
        {"ns", json_integer(own->time)},
        {"count", json_integer(own->count)},
        {"link",
         json_pack("{sIsIsI}", "interval_id", (json_int_t)own->largest.id, "start_ns",
                   (json_int_t)own->largest.start, "stop_ns", (json_int_t)own->largest.stop)},
        {0},
    };
    json_t *object = cl_json_extend(json_object(), common);
    if (!(shown & SHOWS_SUBJECT))
        return object;
    const cl_json_member subject[] = {
        {"name", cl_names_json(all->names, own->of.subject.name)},
        {"source", cl_names_json(all->names, own->of.subject.source)},
        {0},
    };
    return cl_json_extend(object, subject);
}

/* Frees the ledger. */
static json_t *close_ledger(const account *all, ledger *book, unsigned shown)
{
    if (book->entries.count)
        qsort(book->entries.items, book->entries.count, sizeof(entry), largest_first);
    json_t *list = json_array();
    for (size_t i = 0; i < CL_MIN(book->entries.count, (size_t)MOST_LISTED); i++)
        list = cl_json_append(list, entry_json(all, &book->entries.items[i], shown));
    cl_intern_free(&book->headings);
    cl_vec_free(&book->entries);
    return list;
}

json_t *cl_waiting_extend(json_t *object, cl_usage *usage, const cl_scope *scope)
{
    cl_names *names = &usage->names;
    cl_graph *graph = names->graph;
    account all = {.names = names, .subjects = {.names = names}, .scope = scope, .usage = usage};
    cl_find_absences(graph, &all.absences);
    cl_waits_init(&all.waits, &all.subjects);
    cl_scan_visitor visitor = {.enter = enter, .contexts = {&all}};
    cl_error error = {0};
    if (!graph->failed && !cl_profile_warning(graph->profile, "no_times") &&
        cl_scan_in_order(graph->reader, scope, &visitor, graph->progress, &error)) {
        graph->error = error;
        graph->failed = true;
    }
    charge_shared_waits(&all);
    const cl_json_member members[] = {
        {"waits", close_ledger(&all, &all.classes, SHOWS_CLASS)},
        {"waiting_lines", close_ledger(&all, &all.lines, SHOWS_CLASS | SHOWS_SUBJECT)},
        {"traced_ns", json_integer(all.traced)},
        {"wait_causes", close_ledger(&all, &all.causes, SHOWS_NODE | SHOWS_SUBJECT)},
        {"late_ranks", close_ledger(&all, &all.ranks, SHOWS_NODE)},
        {0},
    };
    cl_vec_free(&all.tasks);
    cl_vec_free(&all.shared);
    cl_map_free(&all.absences);
    cl_waits_free(&all.waits);
    cl_subjects_free(&all.subjects);
    return cl_json_extend(object, members);
}
