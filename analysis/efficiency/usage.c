/* Measures the units. A scan notes when each lane starts and stops doing each sort of thing. A
 * sweep through each crew's changes then counts the time of lanes that overlap only once. */
#include "analysis/efficiency/usage.h"

#include <assert.h>
#include <string.h>

#include "analysis/scope/scan.h"

typedef enum {
    NOTHING, /* or something that the run does not wait for */
    USEFUL,
    COMMUNICATING,
    AWAITING, /* the part of a device's communication before the other ranks have come */
    SETTING_UP,
    OVERHEAD, /* a wait or the runtime's work; on a device, a copy or a fill */
    STATE_COUNT
} state;

/* A change is a pair of a time and one of these. */
static int64_t change_code(uint32_t unit, state before, state after)
{
    return ((int64_t)unit * STATE_COUNT + before) * STATE_COUNT + after;
}

/* What one scanner has found. */
typedef struct {
    const cl_usage *usage;
    cl_map known_states;      /* by kind and id of name, plus 1 */
    CL_VEC(cl_pairs) changes; /* by crew */
    uint32_t unit;            /* of the lane at hand */
} collector;

/* A range on a device is one of its kernels. */
static state state_on_device(const cl_traits *traits, cl_kind kind, const char *name)
{
    kind = kind == CL_KIND_RANGE ? CL_KIND_KERNEL : kind;
    if (!cl_kind_is_device_work(kind))
        return NOTHING;
    if (cl_roles_of(traits, kind, name) & 1U << CL_TRAIT_COMMUNICATION)
        return COMMUNICATING;
    return kind == CL_KIND_KERNEL ? USEFUL : OVERHEAD;
}

/* No time in MPI is useful, even that of a call that sends nothing or that the log does not follow.
 */
static state state_on_thread(const cl_traits *traits, cl_kind kind, const char *name)
{
    uint32_t roles = cl_roles_of(traits, kind, name);
    if (roles & 1U << CL_TRAIT_SET_UP)
        return SETTING_UP;
    if (roles & 1U << CL_TRAIT_COMMUNICATION ||
        (cl_run_uses(traits, CL_USES_MPI) && strncmp(name, "MPI_", strlen("MPI_")) == 0))
        return COMMUNICATING;
    if (cl_kind_is_wait(kind) || cl_kind_is_runtime(kind))
        return OVERHEAD;
    return roles & 1U << CL_TRAIT_BACKGROUND || kind == CL_KIND_ASYNC ? NOTHING : USEFUL;
}

static int find_state(const cl_scanner *scanner, const cl_interval *interval, bool is_device,
                      state *found)
{
    collector *own = scanner->context;
    int64_t node = cl_id_node(interval->id);
    uint64_t key = ((uint64_t)cl_id(node, interval->name) * CL_KIND_COUNT + interval->kind) << 1;
    uint32_t known = cl_map_get(&own->known_states, key | is_device);
    if (known) {
        *found = known - 1;
        return 0;
    }
    const char *name = cl_name_get(scanner->reader, node, interval->name, scanner->error);
    if (!name)
        return -1;
    const cl_traits *traits = &cl_reader_profile(scanner->reader)->traits;
    *found = (is_device ? state_on_device : state_on_thread)(traits, interval->kind, name);
    return cl_map_put(&own->known_states, key | is_device, *found + 1)
               ? cl_fail_memory(scanner->error)
               : 0;
}

static state state_around(const cl_scanned *scanned)
{
    return scanned->parent ? (state)scanned->parent->mark : NOTHING;
}

static cl_visit add_change(const cl_scanner *scanner, int64_t time, state before, state after)
{
    collector *own = scanner->context;
    cl_pairs *changes = &own->changes.items[own->usage->units.items[own->unit].crew];
    if (before != after &&
        cl_vec_push(changes, (cl_pair){time, change_code(own->unit, before, after)}))
        return cl_fail_memory(scanner->error);
    return CL_CONTINUE;
}

/* An interval's mark is its state. Whatever is inside a call that is not useful is part of that
 * call. So is a kernel's wait for other ranks, during which it holds the GPU. */
static cl_visit enter(const cl_scanner *scanner, cl_scanned *scanned)
{
    collector *own = scanner->context;
    const cl_usage *usage = own->usage;
    if (!scanned->depth) {
        uint32_t place = cl_map_get(&usage->unit_of_track, (uint64_t)scanned->lane->track_id);
        if (!place)
            return CL_STOP;
        own->unit = place - 1;
    }
    bool is_device = cl_kind_of_unit(usage, &usage->units.items[own->unit])->is_device;
    state around = state_around(scanned);
    state inside = around;
    if ((around == NOTHING || (around == USEFUL && !is_device)) &&
        find_state(scanner, &scanned->interval, is_device, &inside))
        return CL_FAILED;
    if (is_device && around == COMMUNICATING && scanned->interval.kind == CL_KIND_BLOCKED)
        inside = AWAITING;
    scanned->mark = inside == NOTHING ? around : inside;
    return add_change(scanner, scanned->interval.start, around, (state)scanned->mark);
}

static cl_visit leave(const cl_scanner *scanner, const cl_scanned *scanned)
{
    return add_change(scanner, scanned->interval.stop, (state)scanned->mark, state_around(scanned));
}

/* How many lanes of a unit, or of a crew, have been in each state since some time. */
typedef struct {
    int64_t since;
    int64_t lanes[STATE_COUNT];
} tally;

static bool is_at_work(const tally *counts)
{
    return counts->lanes[USEFUL] > 0 || counts->lanes[COMMUNICATING] > 0 ||
           counts->lanes[SETTING_UP] > 0 || counts->lanes[OVERHEAD] > 0;
}

static bool is_active(const tally *counts)
{
    return is_at_work(counts) || counts->lanes[AWAITING] > 0;
}

static void credit_unit(const cl_usage *usage, cl_unit *unit, const tally *counts, int64_t until)
{
    bool computes = counts->lanes[USEFUL] > 0;
    bool communicates = counts->lanes[COMMUNICATING] > 0 || counts->lanes[AWAITING] > 0;
    int64_t judged = cl_scope_overlap(&usage->judged, counts->since, until);
    int64_t length = cl_scope_overlap(&usage->window, counts->since, until);
    unit->useful += computes ? judged : 0;
    unit->set_up += !computes && counts->lanes[SETTING_UP] > 0 ? judged : 0;
    unit->busy += is_active(counts) ? length : 0;
    unit->waiting += is_active(counts) && !is_at_work(counts) ? length : 0;
    unit->computing += computes ? length : 0;
    unit->communicating += communicates ? length : 0;
    unit->overlapped += computes && communicates ? length : 0;
}

static void apply(tally *counts, cl_pair change)
{
    counts->since = change.key;
    counts->lanes[change.value / STATE_COUNT % STATE_COUNT]--;
    counts->lanes[change.value % STATE_COUNT]++;
}

/* `lifetime` is the crew's. If its threads are no workers, they run unlogged code of the program's
 * between their spans, unless one of them is waiting or communicating then. */
static void sweep(cl_usage *usage, cl_crew *crew, cl_pair lifetime, const cl_pairs *changes,
                  tally *of_units)
{
    bool gaps_are_useful = !usage->has_workers && !usage->kinds.items[crew->kind].is_device;
    tally of_crew = {.since = lifetime.key};
    for (size_t i = 0; i <= changes->count; i++) {
        int64_t time = i < changes->count ? changes->items[i].key : lifetime.value;
        if (of_crew.lanes[USEFUL] > 0 || (gaps_are_useful && !is_active(&of_crew)))
            crew->useful += cl_scope_overlap(&usage->judged, of_crew.since, time);
        if (i == changes->count)
            return;
        size_t unit = (size_t)changes->items[i].value / STATE_COUNT / STATE_COUNT;
        assert(unit < usage->units.count);
        credit_unit(usage, &usage->units.items[unit], &of_units[unit], time);
        apply(&of_units[unit], changes->items[i]);
        apply(&of_crew, changes->items[i]);
    }
}

/* Moves all the scanners' changes of a crew into one list, in order of time. Returns 0 or -1. */
static int gather(collector *collectors, size_t crew, cl_pairs *all)
{
    for (collector *own = collectors; own < collectors + CL_SCANNERS; own++) {
        cl_pairs *found = &own->changes.items[crew];
        if (found->count > all->count) {
            cl_pairs shorter = *all;
            *all = *found;
            *found = shorter;
        }
        for (size_t i = 0; i < found->count; i++) {
            if (cl_vec_push(all, found->items[i]))
                return -1;
        }
        cl_vec_free(found);
    }
    return cl_sort_pairs(all->items, all->count);
}

static void sweep_crews(cl_usage *usage, collector *collectors)
{
    cl_graph *graph = usage->names.graph;
    CL_VEC(tally) tallies = {0};
    cl_pairs lifetimes = {0};
    cl_graph_allocated(graph, cl_vec_resize(&tallies, usage->units.count));
    for (size_t i = 0; i < usage->crews.count; i++)
        cl_graph_allocated(graph, cl_vec_push(&lifetimes, (cl_pair){INT64_MAX, INT64_MIN}));
    for (size_t i = 0; i < usage->units.count && !graph->failed; i++) {
        const cl_unit *unit = &usage->units.items[i];
        assert(unit->crew < lifetimes.count);
        cl_pair *lifetime = &lifetimes.items[unit->crew];
        *lifetime =
            (cl_pair){CL_MIN(lifetime->key, unit->first), CL_MAX(lifetime->value, unit->last)};
    }
    for (size_t i = 0; i < usage->crews.count && cl_graph_rest(graph); i++) {
        cl_pairs changes = {0};
        if (cl_graph_allocated(graph, gather(collectors, i, &changes)))
            sweep(usage, &usage->crews.items[i], lifetimes.items[i], &changes, tallies.items);
        cl_vec_free(&changes);
    }
    cl_vec_free(&tallies);
    cl_vec_free(&lifetimes);
}

void cl_usage_measure(cl_usage *usage)
{
    cl_graph *graph = usage->names.graph;
    collector collectors[CL_SCANNERS];
    cl_scan_visitor visitor = {.enter = enter, .leave = leave};
    for (size_t i = 0; i < CL_SCANNERS; i++) {
        collectors[i] = (collector){.usage = usage};
        visitor.contexts[i] = &collectors[i];
        cl_graph_allocated(graph, cl_vec_resize(&collectors[i].changes, usage->crews.count));
    }
    cl_scope scope = usage->window;
    scope.tracks = usage->tracks.items;
    scope.track_count = usage->tracks.count;
    if (scope.track_count && !graph->failed)
        graph->failed = cl_scan(graph->reader, &scope, &visitor, graph->progress, &graph->error);
    sweep_crews(usage, collectors);
    for (collector *own = collectors; own < collectors + CL_SCANNERS; own++) {
        for (size_t i = 0; i < own->changes.count; i++)
            cl_vec_free(&own->changes.items[i]);
        cl_vec_free(&own->changes);
        cl_map_free(&own->known_states);
    }
}
