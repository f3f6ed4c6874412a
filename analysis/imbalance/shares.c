/* Each name, across the workers and the nodes that share it.
 * A window's edges can make even work look uneven, if some workers are a little ahead of others. So
 * a name is judged twice: by the whole intervals that ran during its time in the window, and by
 * what lies in the window. It gains the lesser of the two. */
#include <assert.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/imbalance/excess.h"
#include "base/sort.h"

/* If a name nested in another has this much of the outer one's gain, it is the cause of that. */
enum { INHERITED_PERCENT = 80 };

enum { LEAST_PART_LATE = 50 }; /* of the time in a collective; a rank less late than that is not */

enum { LEAST_PART_SHARED = 100 }; /* of the largest share */

/* What one worker has of one name. */
typedef struct {
    uint32_t name;
    uint32_t worker;
    int64_t running;
    int64_t inclusive;
    const cl_load *longest; /* NULL if it has no load in the window */
} share;

/* One name, on all its workers. */
typedef struct {
    uint32_t name;
    int64_t start;
    const cl_load *latest; /* the load that has ended last so far */
    bool is_parallel;      /* two workers were in it at once */
    bool is_across_nodes;  /* no node has two workers that ran it */
    bool is_shared;        /* some of it is not replicated */
    bool is_by_arrival;    /* it is a collective's kernel */
    bool is_no_work;       /* it is a thread's call that communicates or may hide a wait */
    int64_t on_path;       /* the path's time in it, within the window */
    int64_t idle_count;
    cl_spread workers;
    cl_spread nodes;
    cl_spread lide;
    const cl_load *straggler;
    int64_t gain;
    int64_t path_gain;
    uint32_t inner; /* the name that it owes its imbalance to, or 0 */
} subject;

typedef struct {
    const cl_loads *loads;
    const cl_excess *excess;
    const cl_launch_sum *launches;
    CL_VEC(subject) subjects; /* by name */
    CL_VEC(share) shares;     /* by name and then by worker, once all are known */
} sharing;

static void add_to_share(share *own, const cl_load *load, int64_t inclusive)
{
    own->running = cl_add_times(own->running, load->running);
    own->inclusive = cl_add_times(own->inclusive, inclusive);
    if (!own->longest || load->running > own->longest->running)
        own->longest = load;
}

static void add_to_subject(subject *whole, const cl_load *load)
{
    if (!whole->latest)
        *whole =
            (subject){.name = load->name, .start = load->start, .latest = load, .gain = INT64_MAX};
    whole->is_parallel |=
        load->worker != whole->latest->worker && load->start < whole->latest->stop;
    whole->is_shared |= !load->is_replicated;
    if (load->stop > whole->latest->stop)
        whole->latest = load;
}

typedef CL_VEC(cl_scope) span_list;

/* For each name, the time from the first start to the last stop of its loads in the window. */
static void find_spans(const sharing *all, span_list *spans)
{
    const cl_load_list *clipped = &all->loads->clipped;
    if (!cl_graph_allocated(all->loads->graph, cl_vec_resize(spans, all->subjects.count)))
        return;
    for (size_t i = 0; i < spans->count; i++)
        spans->items[i] = (cl_scope){.start = INT64_MAX, .stop = INT64_MIN};
    for (size_t i = 0; i < clipped->count; i++) {
        const cl_load *load = &clipped->items[i];
        assert(load->name < spans->count);
        cl_scope *span = &spans->items[load->name];
        span->start = CL_MIN(span->start, load->start);
        span->stop = CL_MAX(span->stop, CL_MAX(load->stop, load->start + 1));
    }
}

static void add_loads(sharing *all)
{
    const cl_loads *loads = all->loads;
    cl_map places = {0};
    span_list spans = {0};
    if (loads->has_window)
        find_spans(all, &spans);
    for (size_t i = 0; i < loads->whole.count && cl_graph_rest(loads->graph); i++) {
        const cl_load *load = &loads->whole.items[i];
        if (spans.count && !cl_scope_holds_time(&spans.items[load->name], load->start, load->stop))
            continue;
        uint64_t key = (uint64_t)load->name << 32 | load->worker;
        uint32_t place = cl_map_get(&places, key);
        if (!place) {
            share fresh = {.name = load->name, .worker = load->worker};
            place = (uint32_t)all->shares.count + 1;
            if (!cl_graph_allocated(loads->graph, cl_vec_push(&all->shares, fresh) ||
                                                      cl_map_put(&places, key, place)))
                break;
        }
        add_to_share(&all->shares.items[place - 1], load, load->stop - load->start);
        subject *whole = &all->subjects.items[load->name];
        add_to_subject(whole, load);
        if (!load->launch)
            whole->on_path = cl_add_times(whole->on_path, cl_path_time_in(all->excess, load));
    }
    cl_vec_free(&spans);
    cl_map_free(&places);
}

static int compare_shares(const void *left, const void *right)
{
    const share *a = left;
    const share *b = right;
    return a->name != b->name ? CL_COMPARE(a->name, b->name) : CL_COMPARE(a->worker, b->worker);
}

/* Replaces the shares' whole loads with what lies in the window. */
static void clip_shares(sharing *all)
{
    const cl_loads *loads = all->loads;
    for (share *own = all->shares.items; own < all->shares.items + all->shares.count; own++)
        *own = (share){.name = own->name, .worker = own->worker};
    for (size_t i = 0; i < loads->clipped.count && cl_graph_rest(loads->graph); i++) {
        const cl_load *load = &loads->clipped.items[i];
        share key = {.name = load->name, .worker = load->worker};
        share *own =
            bsearch(&key, all->shares.items, all->shares.count, sizeof key, compare_shares);
        if (own)
            add_to_share(own, load, cl_scope_overlap(loads->scope, load->start, load->stop));
    }
}

static int64_t node_of(const sharing *all, size_t worker)
{
    return cl_id_node(all->loads->workers.items[worker].track_id);
}

/* One node's part in a name. */
typedef struct {
    int64_t running;
    int64_t active_count;
    int64_t peer_count;
    int64_t idle_count;
} node_part;

static void add_node(subject *whole, const node_part *part)
{
    bool is_idle = part->peer_count && part->idle_count == part->peer_count;
    if (part->active_count || is_idle)
        cl_spread_add(&whole->nodes, part->running);
    whole->is_across_nodes &= part->active_count < 2;
    whole->idle_count += part->idle_count;
}

/* Compares the workers of the busiest one's sort. One that ran none of the name has a share of 0 if
 * it was idle meanwhile, and is left out if it had other work. */
static void compare_peers(const sharing *all, subject *whole, const share *next, const share *end)
{
    const cl_loads *loads = all->loads;
    uint32_t sort = loads->workers.items[whole->straggler->worker].sort;
    node_part part = {0};
    int64_t active_nodes = 0;
    whole->is_across_nodes = true;
    for (size_t i = 0; i < loads->workers.count; i++) {
        const cl_load_worker *worker = &loads->workers.items[i];
        const share *own = next < end && next->worker == i ? next++ : NULL;
        bool is_peer = worker->sort == sort && worker->first == i;
        part.peer_count += is_peer;
        if (is_peer && own) {
            cl_spread_add(&whole->workers, own->running);
            part.running = cl_add_times(part.running, own->running);
            part.active_count++;
        } else if (is_peer &&
                   cl_worker_was_idle(loads, worker, whole->start, whole->latest->stop)) {
            cl_spread_add(&whole->workers, 0);
            part.idle_count++;
        }
        if (i + 1 == loads->workers.count || node_of(all, i + 1) != node_of(all, i)) {
            add_node(whole, &part);
            active_nodes += part.active_count > 0;
            part = (node_part){0};
        }
    }
    /* A GPU task and its kernel overlap, and that alone is not working in parallel. */
    whole->is_parallel &= !whole->is_across_nodes || active_nodes > 1;
    if (whole->is_across_nodes)
        whole->idle_count = whole->nodes.count - active_nodes;
}

static const cl_spread *judged_spread(const subject *whole)
{
    return whole->is_across_nodes ? &whole->nodes : &whole->workers;
}

static int64_t excess_of(const sharing *all, uint32_t name)
{
    return name < all->excess->of_name.count ? all->excess->of_name.items[name] : 0;
}

/* A collective's kernel is longest on the rank that comes first. So a rank's share of one is how
 * much less it waited than the rank that waited most. */
static void share_by_arrival(share *first, const share *end)
{
    int64_t most_waited = 0;
    for (const share *own = first; own < end; own++)
        most_waited = CL_MAX(most_waited, own->inclusive - own->running);
    for (share *own = first; own < end; own++) {
        int64_t late = most_waited - (own->inclusive - own->running);
        own->running = late > own->inclusive / LEAST_PART_LATE ? late : 0;
    }
}

/* Judges a name by its shares as they now are. That can only lower its gain. */
static void judge_name(const sharing *all, share *first, const share *end)
{
    subject *whole = &all->subjects.items[first->name];
    const char *name = cl_names_text(&all->loads->names, whole->name);
    uint32_t roles = cl_roles_of(&all->loads->graph->profile->traits, whole->latest->kind, name);
    /* The marks of iterations each have a name of their own, and would crowd out the work. */
    if (roles & 1U << CL_TRAIT_ITERATION) {
        whole->gain = 0;
        return;
    }
    whole->is_by_arrival =
        whole->latest->kind == CL_KIND_KERNEL && roles & 1U << CL_TRAIT_COMMUNICATION;
    whole->is_no_work =
        !whole->is_by_arrival && whole->latest->kind == CL_KIND_RANGE &&
        roles & (1U << CL_TRAIT_COMMUNICATION | 1U << CL_TRAIT_BLIND | 1U << CL_TRAIT_SET_UP);
    if (whole->is_by_arrival)
        share_by_arrival(first, end);
    whole->workers = whole->nodes = whole->lide = (cl_spread){0};
    whole->idle_count = 0;
    const share *busiest = NULL;
    for (const share *own = first; own < end; own++) {
        if (own->inclusive)
            cl_spread_add(&whole->lide, own->inclusive);
        if (own->longest && (!busiest || own->running > busiest->running))
            busiest = own;
    }
    /* A launch whose points all went to one worker could have had several. */
    if (busiest && (end - first > 1 || excess_of(all, whole->name))) {
        whole->straggler = busiest->longest;
        compare_peers(all, whole, first, end);
    }
    bool is_uneven = !whole->is_no_work && whole->is_parallel && whole->is_shared &&
                     cl_spread_is_uneven(judged_spread(whole));
    whole->gain = is_uneven ? CL_MIN(whole->gain, cl_spread_gain(judged_spread(whole))) : 0;
}

static void judge_names(sharing *all)
{
    const share *last = all->shares.items + all->shares.count;
    for (share *first = all->shares.items; first < last && cl_graph_rest(all->loads->graph);) {
        share *end = first;
        while (end < last && end->name == first->name)
            end++;
        judge_name(all, first, end);
        first = end;
    }
}

/* A straggler that moves from launch to launch leaves the workers' totals even. */
static void weigh_launches(sharing *all)
{
    for (size_t name = 0; name < all->subjects.count; name++) {
        subject *whole = &all->subjects.items[name];
        const cl_launch_sum *launches = &all->launches[name];
        if (whole->workers.count && launches->gain > whole->gain) {
            whole->gain = launches->gain;
            whole->straggler = launches->straggler;
        }
    }
}

/* Outside launches and barriers, the path's time in a name is held against the mean share. If
 * the other workers had next to none of it, it is serial work that they only entered. */
static void weigh_path(sharing *all)
{
    for (size_t name = 0; name < all->subjects.count; name++) {
        subject *whole = &all->subjects.items[name];
        if (!whole->workers.count || whole->is_by_arrival || whole->is_no_work)
            continue;
        const cl_spread *spread = judged_spread(whole);
        double of_others = spread->mean * (double)spread->count - (double)spread->most;
        bool is_shared = of_others > (double)spread->most / LEAST_PART_SHARED;
        int64_t beyond_mean = is_shared ? whole->on_path - llround(spread->mean) : 0;
        whole->path_gain = CL_MAX(CL_MIN(beyond_mean, whole->gain), excess_of(all, whole->name));
        whole->gain = CL_MAX(whole->gain, whole->path_gain);
    }
}

/* Only a load inside the outer name's own straggler can be what made that long. */
static void find_inner_causes(const sharing *all)
{
    const cl_load_list *list = all->loads->has_window ? &all->loads->clipped : &all->loads->whole;
    for (size_t i = 0; i < list->count; i++) {
        const cl_load *load = &list->items[i];
        subject *outer = &all->subjects.items[load->outer];
        int64_t gain = all->subjects.items[load->name].gain;
        if (!load->outer || !outer->gain || load->worker != outer->straggler->worker ||
            load->start < outer->straggler->start || load->stop > outer->straggler->stop)
            continue;
        if (gain > outer->gain / 100 * INHERITED_PERCENT &&
            (!outer->inner || gain > all->subjects.items[outer->inner].gain))
            outer->inner = load->name;
    }
}

/* Adds the name's row to the table, and returns its row of the document. */
static json_t *describe_name(const sharing *all, const subject *whole)
{
    const cl_names *names = &all->loads->names;
    const cl_launch_sum *launches = &all->launches[whole->name];
    int64_t length = CL_MAX(all->loads->window.stop - all->loads->window.start, 1);
    cl_name_load row = {
        .name = cl_names_text(names, whole->name),
        .kind = whole->straggler->kind,
        .is_imbalanced = whole->gain > 0,
        .is_serial = !whole->is_parallel && !whole->gain,
        .is_replicated = !whole->is_shared,
        .is_by_arrival = whole->is_by_arrival,
        .gain = whole->gain,
        .path_gain = whole->path_gain,
        .gain_share = (double)whole->gain / (double)length,
        .across = whole->is_across_nodes ? "nodes" : "workers",
        .idle_count = whole->idle_count,
        .percentage = whole->is_shared && !whole->is_no_work && (whole->is_parallel || whole->gain)
                          ? cl_spread_percentage(judged_spread(whole))
                          : 0,
        .lide_percentage = cl_spread_percentage(&whole->lide),
        .lide_efficiency = cl_spread_efficiency(&whole->lide),
        .lide_variation = cl_spread_variation(&whole->lide),
        .is_inherited = whole->inner != 0,
        .launch_count = launches->count,
        .imbalanced_launch_count = launches->uneven_count,
        .because_of = whole->inner ? cl_names_text(names, whole->inner) : NULL,
        .straggler_id = whole->straggler->id,
        .straggler_start = whole->straggler->start,
        .straggler_stop = whole->straggler->stop,
    };
    cl_pass_add_row(all->excess->run, &cl_name_load_table, &row);
    const cl_json_member members[] = {
        {"most_path_gain_ns",
         json_integer(CL_MIN(whole->gain, cl_add_times(whole->path_gain, all->excess->hidden)))},
        {"workers", cl_spread_json(&whole->workers)},
        {"nodes", cl_spread_json(&whole->nodes)},
        {"straggler", cl_load_json(all->loads, whole->straggler)},
        {0},
    };
    return cl_json_extend(cl_row_json(&cl_name_load_table, &row), members);
}

static int compare_subjects(const void *left, const void *right)
{
    const subject *a = left;
    const subject *b = right;
    return a->gain != b->gain ? CL_COMPARE(b->gain, a->gain) : CL_COMPARE(a->name, b->name);
}

static void rank_names(sharing *all)
{
    qsort(all->shares.items, all->shares.count, sizeof(share), compare_shares);
    judge_names(all);
    if (all->loads->has_window) {
        clip_shares(all);
        judge_names(all);
    }
    if (all->loads->graph->failed)
        return;
    weigh_launches(all);
    weigh_path(all);
    find_inner_causes(all);
    qsort(all->subjects.items, all->subjects.count, sizeof(subject), compare_subjects);
}

json_t *cl_name_loads_json(const cl_excess *excess, const cl_launch_sum *sums)
{
    const cl_loads *loads = excess->loads;
    cl_graph *graph = loads->graph;
    json_t *list = json_array();
    sharing all = {.loads = loads, .excess = excess, .launches = sums};
    if (cl_graph_allocated(graph,
                           cl_vec_resize(&all.subjects, cl_intern_count(&loads->names.texts) + 1U)))
        add_loads(&all);
    if (all.shares.count && !graph->failed)
        rank_names(&all);
    for (size_t i = 0; i < all.subjects.count && !graph->failed; i++) {
        const subject *whole = &all.subjects.items[i];
        if (whole->name && whole->workers.count)
            cl_graph_allocated(graph, json_array_append_new(list, describe_name(&all, whole)));
    }
    cl_vec_free(&all.subjects);
    cl_vec_free(&all.shares);
    return list;
}
