/* What a run is: its span, its nodes and its machine. */
#include "analysis/machine/machine.h"
#include "analysis/machine/ranked_names.h"
#include "questions/questions.h"
#include "schema/tracks.h"

enum { OPERATIONS_SAMPLED = 4096, MOST_TASK_NAMES = 64 };

/* Sorts the set. After a failure to fill it, the result is NULL. */
static json_t *list_names(cl_ranked_names *set, size_t most, bool failed)
{
    cl_ranked_names_sort(set);
    json_t *list = failed ? NULL : json_array();
    for (size_t i = 0; i < CL_MIN(set->names.count, most); i++)
        list = cl_json_append(list, cl_json_text(set->names.items[i].name));
    return list;
}

/* The kinds of group that have a plot, in the order in which a node shows them. `kinds` gets
 * the kind of the tracks in each. */
static json_t *list_groups(cl_reader *reader, json_t **kinds, cl_error *error)
{
    cl_ranked_names set = {0};
    cl_track_row group = {0};
    int found;
    while ((found = cl_track_next(reader, "group", &group, error)) > 0) {
        if (group.plot && cl_ranked_names_add(&set, group.name, group.id, error))
            break;
    }
    json_t *names = list_names(&set, SIZE_MAX, found != 0);
    *kinds = names ? json_array() : NULL;
    for (size_t i = 0; i < set.names.count && *kinds; i++) {
        cl_track_row first = {.id = set.names.items[i].first_id};
        found = cl_track_next(reader, NULL, &first, error);
        *kinds = cl_json_append(*kinds, found < 0 ? NULL : cl_json_text(found ? first.kind : ""));
    }
    cl_ranked_names_free(&set);
    return names;
}

typedef struct {
    cl_reader *reader;
    cl_error *error;
    cl_ranked_names set;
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
    if (!name || cl_ranked_names_add(&sample->set, name, 0, sample->error))
        return CL_FAILED;
    return ++sample->count < OPERATIONS_SAMPLED ? CL_CONTINUE : CL_STOP;
}

static json_t *list_task_names(cl_reader *reader, cl_error *error)
{
    task_sample sample = {.reader = reader, .error = error};
    bool failed = cl_operations_visit(reader, sample_task, &sample, error) != 0;
    json_t *names = list_names(&sample.set, MOST_TASK_NAMES, failed);
    cl_ranked_names_free(&sample.set);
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
        "traits: [{trait: string, value kind: string?, is_part at_start: boolean}], "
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
