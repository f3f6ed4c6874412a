/* What a run is: its span, its nodes and its machine. */
#include <stdlib.h>
#include <string.h>

#include "analysis/machine/machine.h"
#include "base/intern.h"
#include "base/sort.h"
#include "questions/questions.h"
#include "schema/tracks.h"

enum { OPERATIONS_SAMPLED = 4096, MOST_TASK_NAMES = 64 };

/* A set of names, each ranked by the least index of the ids that it was added with. */
typedef struct {
    const char *name;
    uint32_t rank;
    int64_t first_id; /* of the first group with this name, or 0 for a task */
} ranked_name;

typedef struct {
    cl_intern texts;
    CL_VEC(ranked_name) names; /* by number of text, less 1 */
} name_set;

static int add_name(name_set *set, const char *name, int64_t id, cl_error *error)
{
    uint32_t rank = cl_id_index(id);
    uint32_t number = cl_intern_add_text(&set->texts, name);
    if (!number ||
        (number > set->names.count && cl_vec_push(&set->names, (ranked_name){NULL, rank, id})))
        return cl_fail_memory(error);
    set->names.items[number - 1].rank = CL_MIN(set->names.items[number - 1].rank, rank);
    return 0;
}

static int by_rank_and_name(const void *left, const void *right)
{
    const ranked_name *a = left;
    const ranked_name *b = right;
    return a->rank != b->rank ? CL_COMPARE(a->rank, b->rank) : strcmp(a->name, b->name);
}

static void free_names(name_set *set)
{
    cl_intern_free(&set->texts);
    cl_vec_free(&set->names);
}

/* Sorts the set. After a failure to fill it, the result is NULL. */
static json_t *list_names(name_set *set, size_t most, bool failed)
{
    for (uint32_t i = 0; i < set->names.count; i++)
        set->names.items[i].name = cl_intern_get(&set->texts, i + 1);
    if (set->names.count)
        qsort(set->names.items, set->names.count, sizeof(ranked_name), by_rank_and_name);
    json_t *list = failed ? NULL : json_array();
    for (size_t i = 0; i < CL_MIN(set->names.count, most); i++)
        list = cl_json_append(list, cl_json_text(set->names.items[i].name));
    return list;
}

/* The kinds of group that have a plot, in the order in which a node shows them. `kinds` gets
 * the kind of the tracks in each. */
static json_t *list_groups(cl_reader *reader, json_t **kinds, cl_error *error)
{
    name_set set = {0};
    cl_track_row group = {0};
    int found;
    while ((found = cl_track_next(reader, "group", &group, error)) > 0) {
        if (group.plot && add_name(&set, group.name, group.id, error))
            break;
    }
    json_t *names = list_names(&set, SIZE_MAX, found != 0);
    *kinds = names ? json_array() : NULL;
    for (size_t i = 0; i < set.names.count && *kinds; i++) {
        cl_track_row first = {.id = set.names.items[i].first_id};
        found = cl_track_next(reader, NULL, &first, error);
        *kinds = cl_json_append(*kinds, found < 0 ? NULL : cl_json_text(found ? first.kind : ""));
    }
    free_names(&set);
    return names;
}

typedef struct {
    cl_reader *reader;
    cl_error *error;
    name_set set;
    int count;
} task_sample;

static cl_visit sample_task(void *context, const cl_operation_row *operation)
{
    task_sample *sample = context;
    cl_interval task;
    int found = operation->interval_id
                    ? cl_interval_get(sample->reader, operation->interval_id, &task, sample->error)
                    : 0;
    if (found <= 0)
        return found ? CL_FAILED : CL_CONTINUE;
    const char *name = cl_name_get(sample->reader, cl_id_node(task.id), task.name, sample->error);
    if (!name || add_name(&sample->set, name, 0, sample->error))
        return CL_FAILED;
    return ++sample->count < OPERATIONS_SAMPLED ? CL_CONTINUE : CL_STOP;
}

static json_t *list_task_names(cl_reader *reader, cl_error *error)
{
    task_sample sample = {.reader = reader, .error = error};
    bool failed = cl_operations_visit(reader, sample_task, &sample, error) != 0;
    json_t *names = list_names(&sample.set, MOST_TASK_NAMES, failed);
    free_names(&sample.set);
    return names;
}

static json_t *list_nodes(const cl_ask *ask, cl_error *error)
{
    json_t *list = json_array();
    for (size_t i = 0; i < ask->profile->node_count && list; i++) {
        const cl_node *node = &ask->profile->nodes[i];
        cl_node_source source;
        json_t *row = NULL;
        if (cl_node_source_get(ask->reader, node, &source, error) == 0)
            row = json_pack("{sI so sI sI so}", "node", (json_int_t)node->node, "host",
                            cl_json_text(source.host), "offset_ns", (json_int_t)node->offset,
                            "track_id", (json_int_t)cl_id(node->node, 1), "details",
                            cl_json_parsed(source.details));
        list = cl_json_append(list, row);
    }
    return list;
}

static json_t *describe_profile(const cl_ask *ask, cl_error *error)
{
    const cl_profile *profile = ask->profile;
    json_t *group_kinds;
    json_t *groups = list_groups(ask->reader, &group_kinds, error);
    const cl_json_member members[] = {
        {"id", cl_json_text(ask->id)},
        {"name", cl_json_text(ask->name)},
        {"state", json_string("ready")},
        {"format", cl_json_text(profile->format)},
        {"fingerprint", cl_json_text(profile->fingerprint)},
        {"origin_ns", json_sprintf("%lld", (long long)profile->origin)},
        {"start_ns", json_integer(profile->start)},
        {"stop_ns", json_integer(profile->stop)},
        {"interval_count", json_integer(profile->interval_count)},
        {"traits", cl_traits_json(&profile->traits)},
        {"warnings", cl_warnings_json(profile)},
        {"nodes", list_nodes(ask, error)},
        {"groups", groups},
        {"group_kinds", group_kinds},
        {"task_names", list_task_names(ask->reader, error)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

static json_t *describe_machine(const cl_ask *ask, cl_error *error)
{
    return cl_machine_json(ask->reader, error);
}

const cl_question cl_profile_question = {
    .summary = "give a run's span, nodes and warnings",
    .path = "",
    .operation = "getProfile",
    .paging = CL_WHOLE_LISTS("nodes warnings"),
    .cost = CL_COST_QUICK,
    .gives =
        "{id name state format fingerprint origin_ns: string, "
        "start_ns stop_ns interval_count: integer, "
        "warnings: [Warning {code message: string, count: integer}], "
        "nodes: [{node offset_ns: integer, track_id: integer?, host: string?, details: object?}], "
        "traits: [{trait: string, value kind: string?, is_part: boolean}], "
        "groups group_kinds task_names: [string], next: string?}",
    .notes =
        "`groups` names the kinds of group that have a plot, and `group_kinds` the kind of the "
        "tracks in each. `task_names` has up to 64 of the "
        "first tasks. A node's `details` are what its log says about it. `traits` "
        "are the rows of the table of that name.",
    .answer = describe_profile,
};

const cl_question cl_machine_question = {
    .summary = "count the nodes, hosts and processors that the run had",
    .path = "/machine",
    .operation = "getMachine",
    .cost = CL_COST_BULK,
    .gives = "Machine {nodes hosts: integer, processors: [{name: string, count: integer}]}",
    .answer = describe_machine,
};
