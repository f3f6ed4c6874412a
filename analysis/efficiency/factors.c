/* The POP efficiencies. Each level has three sums: of useful time, of what that would be if every
 * member were as busy as the busiest, and of the time that the members had. */
#include <math.h>

#include "analysis/efficiency/usage.h"

/* GPUs stand for the run if the busiest computes for this part of the busiest thread's time. */
enum { LEAST_DEVICE_PART = 10 };

typedef struct {
    double useful;
    double balanced;
    double available;
} level;

/* One crew's units. */
typedef struct {
    int64_t count;
    double useful;
    int64_t most_useful;
    int64_t set_up;
} crew_sum;

/* One kind's crews. */
typedef struct {
    int64_t unit_count;
    int64_t rank_count;
    const cl_unit *busiest_unit;
    const cl_crew *busiest_rank;
    const cl_crew *idlest_rank;
    level within_ranks;
} kind_sum;

typedef struct {
    const cl_usage *usage;
    CL_VEC(crew_sum) crews;
    CL_VEC(kind_sum) kinds;
    int64_t set_up; /* the time that every rank spent on it */
    int64_t elapsed;
} sums;

static void add_unit(sums *all, const cl_unit *unit)
{
    crew_sum *crew = &all->crews.items[unit->crew];
    crew->count++;
    crew->useful += (double)unit->useful;
    crew->most_useful = CL_MAX(crew->most_useful, unit->useful);
    crew->set_up = CL_MAX(crew->set_up, unit->set_up);
    kind_sum *kind = &all->kinds.items[all->usage->crews.items[unit->crew].kind];
    if (!kind->busiest_unit || unit->useful > kind->busiest_unit->useful)
        kind->busiest_unit = unit;
}

static void add_crew(sums *all, const cl_crew *crew, crew_sum units)
{
    kind_sum *kind = &all->kinds.items[crew->kind];
    if (!all->usage->has_workers && !all->usage->kinds.items[crew->kind].is_device)
        units = (crew_sum){1, (double)crew->useful, .most_useful = crew->useful};
    kind->unit_count += units.count;
    kind->rank_count++;
    if (!kind->busiest_rank || crew->useful > kind->busiest_rank->useful)
        kind->busiest_rank = crew;
    if (!kind->idlest_rank || crew->useful < kind->idlest_rank->useful)
        kind->idlest_rank = crew;
    kind->within_ranks.useful += units.useful;
    kind->within_ranks.balanced += (double)units.count * (double)units.most_useful;
    kind->within_ranks.available += (double)units.count * (double)crew->useful;
}

/* Only what the quickest rank spent is left out. The others were waiting for it, as a rank does in
 * MPI_Finalize if it has less work. */
static void find_elapsed(sums *all)
{
    const cl_usage *usage = all->usage;
    int64_t length = usage->judged.stop - usage->judged.start;
    all->set_up = usage->crews.count ? length : 0;
    for (size_t i = 0; i < usage->crews.count; i++) {
        const cl_crew *crew = &usage->crews.items[i];
        if (!usage->kinds.items[crew->kind].is_device)
            all->set_up = CL_MIN(all->set_up, all->crews.items[i].set_up);
        all->set_up = CL_MIN(all->set_up, length - crew->useful);
    }
    bool has_threads = false;
    for (size_t i = 0; i < usage->kinds.count; i++)
        has_threads |= !usage->kinds.items[i].is_device;
    all->set_up = has_threads ? all->set_up : 0;
    all->elapsed = length - all->set_up;
}

static json_t *share_json(double part, double whole)
{
    return whole > 0 ? json_real(fmin(part / whole, 1)) : json_null();
}

/* Takes an object. All three are null if the level has no time. */
static json_t *with_factors(json_t *object, level own)
{
    const cl_json_member members[] = {
        {"parallel_efficiency", share_json(own.useful, own.available)},
        {"load_balance", share_json(own.useful, own.balanced)},
        {"communication_efficiency", share_json(own.balanced, own.available)},
        {0},
    };
    return cl_json_extend(object, members);
}

/* Why the useful time of a kind's ranks cannot be compared, or NULL if it can. */
static const char *doubt_of_ranks(const sums *all, size_t kind)
{
    const cl_profile *profile = all->usage->names.graph->profile;
    const cl_traits *traits = &profile->traits;
    if (all->usage->kinds.items[kind].is_device || profile->node_count == 1 ||
        all->usage->has_messages || cl_run_uses(traits, CL_USES_MAPPED_TASKS) ||
        cl_shows_waits(traits, CL_WAITS_FOR_RANKS) || cl_shows_waits(traits, CL_WAITS_FOR_ANYTHING))
        return NULL;
    return "the log has no messages between its processes, so their waits for each other look "
           "like work";
}

static level overall_level(const sums *all, size_t kind)
{
    const kind_sum *own = &all->kinds.items[kind];
    if (doubt_of_ranks(all, kind))
        return (level){0};
    bool has_one_each = own->unit_count == own->rank_count;
    int64_t most = has_one_each ? own->busiest_rank->useful : own->busiest_unit->useful;
    double count = (double)own->unit_count;
    return (level){own->within_ranks.useful, count * (double)most, count * (double)all->elapsed};
}

static json_t *rank_json(const cl_crew *crew)
{
    return json_pack("{sIsI}", "node", (json_int_t)crew->node, "useful_ns",
                     (json_int_t)crew->useful);
}

static json_t *ranks_json(const sums *all, size_t kind)
{
    const kind_sum *own = &all->kinds.items[kind];
    if (doubt_of_ranks(all, kind))
        return json_null();
    double count = (double)own->unit_count;
    level ranks = {own->within_ranks.available, count * (double)own->busiest_rank->useful,
                   count * (double)all->elapsed};
    return with_factors(json_pack("{sIsoso}", "count", (json_int_t)own->rank_count, "busiest",
                                  rank_json(own->busiest_rank), "idlest",
                                  rank_json(own->idlest_rank)),
                        ranks);
}

static json_t *threads_json(const kind_sum *own)
{
    if (own->unit_count == own->rank_count)
        return json_null();
    return with_factors(json_pack("{sI}", "count", (json_int_t)own->unit_count), own->within_ranks);
}

static json_t *kind_json(const sums *all, size_t kind)
{
    const cl_unit_kind *what = &all->usage->kinds.items[kind];
    const kind_sum *own = &all->kinds.items[kind];
    json_int_t mean = llround(own->within_ranks.useful / (double)own->unit_count);
    json_t *head = json_pack(
        "{sosIsbsI}", "name", cl_json_text(cl_names_text(&all->usage->names, what->name)), "count",
        (json_int_t)own->unit_count, "is_device", what->is_device, "useful_ns", mean);
    const cl_json_member members[] = {
        {"ranks", ranks_json(all, kind)}, {"threads", threads_json(own)}, {0}};
    return cl_json_extend(with_factors(head, overall_level(all, kind)), members);
}

/* Of the devices or of the others, the kind that did most; the number of kinds if none did any. */
static size_t busiest_kind(const sums *all, bool is_device)
{
    size_t best = all->kinds.count;
    double most = 0;
    for (size_t i = 0; i < all->kinds.count; i++) {
        double useful = all->kinds.items[i].within_ranks.useful;
        if (all->usage->kinds.items[i].is_device == is_device && useful > most) {
            best = i;
            most = useful;
        }
    }
    return best;
}

/* Idle threads beside busy GPUs are no fault, but one small kernel does not make a GPU program. */
static size_t main_kind(const sums *all)
{
    size_t devices = busiest_kind(all, true);
    size_t threads = busiest_kind(all, false);
    if (devices == all->kinds.count || threads == all->kinds.count)
        return CL_MIN(devices, threads);
    int64_t least = all->kinds.items[threads].busiest_unit->useful / LEAST_DEVICE_PART;
    return all->kinds.items[devices].busiest_unit->useful >= least ? devices : threads;
}

/* Why no kind can be judged, or NULL if one can. */
static const char *doubt_of_run(const sums *all)
{
    if (cl_profile_warning(all->usage->names.graph->profile, "no_times"))
        return "the log shows only the order of events, and not their times";
    if (!all->kinds.count && !all->usage->has_workers)
        return "critline recognises no GPU work, messages or runtime's workers in the log, so it "
               "cannot tell a thread's work from its waiting";
    return main_kind(all) == all->kinds.count ? "nothing did useful work there" : NULL;
}

/* The time in which threads ran before any of the judged units had begun, or after the last. */
static int64_t time_around_judged(const cl_usage *usage)
{
    int64_t judged = usage->judged.stop - usage->judged.start;
    return CL_MAX(usage->active.stop - usage->active.start - judged, 0);
}

static json_t *extend(json_t *object, const sums *all)
{
    const char *doubt = doubt_of_run(all);
    json_t *kinds = json_array();
    level overall = {0};
    int64_t unused = 0;
    if (!doubt) {
        size_t first = main_kind(all);
        doubt = doubt_of_ranks(all, first);
        overall = overall_level(all, first);
        unused = all->usage->kinds.items[first].is_device ? time_around_judged(all->usage) : 0;
        kinds = cl_json_append(kinds, kind_json(all, first));
        for (size_t i = 0; i < all->kinds.count; i++) {
            if (i != first && all->kinds.items[i].within_ranks.useful > 0)
                kinds = cl_json_append(kinds, kind_json(all, i));
        }
    }
    const cl_json_member members[] = {
        {"unknown_because", cl_json_text(doubt)},
        {"start_ns", json_integer(all->usage->judged.start)},
        {"stop_ns", json_integer(all->usage->judged.stop)},
        {"set_up_ns", json_integer(all->set_up)},
        {"unused_ns", json_integer(unused)},
        {"elapsed_ns", json_integer(all->elapsed)},
        {"processors", kinds},
        {0},
    };
    return cl_json_extend(with_factors(object, overall), members);
}

json_t *cl_factors_extend(json_t *object, const cl_usage *usage)
{
    sums all = {.usage = usage};
    if (cl_graph_allocated(usage->names.graph, cl_vec_resize(&all.crews, usage->crews.count) ||
                                                   cl_vec_resize(&all.kinds, usage->kinds.count))) {
        for (size_t i = 0; i < usage->units.count; i++)
            add_unit(&all, &usage->units.items[i]);
        for (size_t i = 0; i < usage->crews.count; i++)
            add_crew(&all, &usage->crews.items[i], all.crews.items[i]);
        find_elapsed(&all);
        object = extend(object, &all);
    }
    cl_vec_free(&all.crews);
    cl_vec_free(&all.kinds);
    return object;
}
