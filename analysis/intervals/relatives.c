#include "analysis/intervals/relatives.h"

#include "analysis/intervals/details.h"
#include <inttypes.h>
#include <math.h>

#include "analysis/memory/memory.h"
#include "analysis/scope/scan.h"
#include "base/vec.h"
#include "schema/metadata.h"

typedef struct {
    CL_VEC(int64_t) ids; /* those of the page */
    int64_t count;
} id_list;

typedef struct {
    cl_reader *reader;
    cl_progress *progress;
    cl_error *error;
    cl_page page;
    cl_interval interval;
    uint64_t parent_operation;
    int64_t creator; /* these four are intervals, or 0 */
    int64_t task;
    int64_t parent;
    int64_t mapper_call;
    int64_t mapper_call_distance; /* in time, from the interval's start */
    id_list children;
    id_list parts;
    int64_t blocked;
    int64_t ready;
} family;

static int add_id(family *found, id_list *list, int64_t id)
{
    if (cl_page_holds(found->page, list->count++) && cl_vec_push(&list->ids, id))
        return cl_fail_memory(found->error);
    return 0;
}

static int check_cancel(const family *found)
{
    return cl_progress_check(found->progress, found->error);
}

static cl_visit note_creator(void *context, const cl_edge *edge)
{
    family *found = context;
    if (edge->kind != CL_EDGE_LAUNCH && edge->kind != CL_EDGE_MESSAGE)
        return CL_CONTINUE;
    found->creator = edge->from;
    return CL_STOP;
}

/* An operation passes from the mapper of its parent's processor to that of its own. So the call
 * that is nearest in time to the interval's start tells which one placed it. */
static void note_mapper_call(family *found, const cl_interval *call)
{
    int64_t distance = imaxabs(call->start - found->interval.start);
    if (!found->mapper_call || distance < found->mapper_call_distance) {
        found->mapper_call = call->id;
        found->mapper_call_distance = distance;
    }
}

static cl_visit note_part(void *context, const cl_interval *other)
{
    family *found = context;
    if (check_cancel(found))
        return CL_FAILED;
    if (other->kind == CL_KIND_TASK && other->operation &&
        other->operation == found->parent_operation)
        found->parent = other->id;
    if (other->operation != found->interval.operation || cl_kind_is_wait(other->kind))
        return CL_CONTINUE;
    if (other->kind == CL_KIND_MAPPER_CALL)
        note_mapper_call(found, other);
    if (other->id == found->interval.id)
        return CL_CONTINUE;
    if (other->kind == CL_KIND_TASK)
        found->task = other->id;
    bool is_listed = cl_kind_is_work(other->kind) || other->kind == CL_KIND_INSTANCE ||
                     other->kind == CL_KIND_MAPPER_CALL;
    return is_listed && add_id(found, &found->parts, other->id) ? CL_FAILED : CL_CONTINUE;
}

/* Looks through the node's intervals for the other parts of the operation, and for its parent. The
 * table `operations` cannot give the parent if that is a shard of a replicated task. */
static int search_own_node(family *found)
{
    int64_t number = cl_id_node(found->interval.id);
    const cl_node *node = cl_profile_node(cl_reader_profile(found->reader), number);
    cl_operation_row own = {0};
    if (cl_operation_get(found->reader, number, found->interval.operation, &own, found->error) < 0)
        return -1;
    found->parent_operation = own.parent;
    if (!node)
        return 0;
    return cl_intervals_visit(found->reader, cl_id(number, 1), cl_id(number, node->tracked_count),
                              note_part, found, found->error);
}

static cl_visit note_child(void *context, const cl_operation_row *row)
{
    family *found = context;
    bool is_child = row->parent == found->interval.operation && row->interval_id;
    if (check_cancel(found) || (is_child && add_id(found, &found->children, row->interval_id)))
        return CL_FAILED;
    return CL_CONTINUE;
}

static int search_all_nodes(family *found)
{
    const cl_profile *profile = cl_reader_profile(found->reader);
    for (size_t i = 0; i < profile->node_count && found->parent_operation && !found->parent; i++) {
        cl_operation_row parent = {0};
        if (cl_operation_get(found->reader, profile->nodes[i].node, found->parent_operation,
                             &parent, found->error) < 0)
            return -1;
        found->parent = parent.interval_id;
    }
    if (found->interval.kind != CL_KIND_TASK)
        return 0;
    return cl_operations_visit(found->reader, note_child, found, found->error);
}

static cl_visit note_waits(const cl_scanner *scanner, const cl_scanned *scanned)
{
    family *found = scanner->context;
    if (scanned->interval.id != found->interval.id)
        return CL_CONTINUE;
    found->blocked = scanned->blocked;
    found->ready = scanned->ready;
    return CL_STOP;
}

static int measure_waits(family *found)
{
    const cl_interval *interval = &found->interval;
    if (!interval->track || interval->kind == CL_KIND_INSTANCE)
        return 0;
    int64_t offset = cl_profile_offset(cl_reader_profile(found->reader), interval->id);
    int64_t track = cl_id(cl_id_node(interval->id), interval->track);
    cl_scope scope = {interval->start + offset, interval->stop + offset, .tracks = &track,
                      .track_count = 1};
    cl_scan_visitor visitor = {.leave = note_waits, .contexts = {found}};
    return cl_scan_in_order(found->reader, &scope, &visitor, found->progress, found->error);
}

static json_t *link_to(const family *found, int64_t id)
{
    cl_interval interval;
    if (!id)
        return json_null();
    if (cl_interval_need(found->reader, id, &interval, found->error))
        return NULL;
    return cl_interval_json(found->reader, &interval, found->error);
}

static json_t *links_to(const family *found, const id_list *list)
{
    json_t *links = json_array();
    for (size_t i = 0; links && i < list->ids.count; i++)
        links = cl_json_append(links, link_to(found, list->ids.items[i]));
    return links;
}

static json_t *metadata_of(const family *found, int64_t id, const char *key)
{
    cl_datum datum;
    if (cl_metadata_get(found->reader, id, key, &datum, found->error) < 0)
        return NULL;
    return cl_datum_json(&datum);
}

static json_t *bandwidth(const family *found)
{
    const cl_interval *interval = &found->interval;
    if ((interval->kind != CL_KIND_COPY && interval->kind != CL_KIND_FILL) ||
        interval->stop <= interval->start)
        return json_null();
    cl_datum size;
    int has_size = cl_logged_size(found->reader, interval, &size, found->error);
    if (has_size < 0)
        return NULL;
    double rate = size.real * 1e9 / (double)(interval->stop - interval->start);
    return has_size && isfinite(rate) ? json_real(rate) : json_null();
}

static json_t *describe(const family *found)
{
    const cl_interval *interval = &found->interval;
    int64_t previous = interval->previous ? cl_id(cl_id_node(interval->id), interval->previous) : 0;
    int64_t mapper_call = interval->kind == CL_KIND_MAPPER_CALL ? interval->id : found->mapper_call;
    const cl_json_member members[] = {
        {"creator", link_to(found, found->creator)},
        {"task", link_to(found, found->task)},
        {"parent_task", link_to(found, found->parent)},
        {"previous", link_to(found, previous)},
        {"children", links_to(found, &found->children)},
        {"child_count", json_integer(found->children.count)},
        {"parts", links_to(found, &found->parts)},
        {"part_count", json_integer(found->parts.count)},
        {"mapper", metadata_of(found, mapper_call, "mapper")},
        {"bytes_per_s", bandwidth(found)},
        {"running_ns",
         json_integer(interval->stop - interval->start - found->blocked - found->ready)},
        {"blocked_ns", json_integer(found->blocked)},
        {"waiting_ready_ns", json_integer(found->ready)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

json_t *cl_relatives(cl_reader *reader, int64_t id, cl_page page, cl_progress *progress,
                     cl_error *error)
{
    family found = {.reader = reader, .progress = progress, .error = error, .page = page};
    bool failed =
        cl_interval_need(reader, id, &found.interval, error) ||
        cl_causes_visit(reader, id, note_creator, &found, error) || measure_waits(&found) ||
        (found.interval.operation && (search_own_node(&found) || search_all_nodes(&found)));
    json_t *answer = failed ? NULL : describe(&found);
    cl_vec_free(&found.children.ids);
    cl_vec_free(&found.parts.ids);
    return answer;
}
