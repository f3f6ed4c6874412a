/* The sides of NCCL's kernels and the like. PyTorch describes a collective in the arguments of a
 * `record_param_comms` around its launch, and later releases repeat those on the kernel. */
#include <stdio.h>
#include <xxhash.h>

#include "importer/chrome/kineto.h"
#include "importer/gpu/collectives.h"

static bool has_word(cl_tidy text, const char *word)
{
    return text.size && memmem(text.bytes, text.size, word, strlen(word));
}

/* In bytes, or 0 if it is unknown. The names are PyTorch's and C++'s, which differ in case. The
 * first that fits holds. */
static int64_t size_of_type(cl_tidy type)
{
    static const struct {
        const char *word;
        int size;
    } types[] = {
        {"ComplexDouble", 16},
        {"complex<double", 16},
        {"ComplexFloat", 8},
        {"complex<float", 8},
        {"float8", 1},
        {"float16", 2},
        {"half", 2},
        {"float", 4},
        {"double", 8},
        {"long", 8},
        {"int64", 8},
        {"short", 2},
        {"int16", 2},
        {"int8", 1},
        {"int", 4},
        {"byte", 1},
        {"char", 1},
        {"bool", 1},
    };
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)CL_MIN(type.size, sizeof name),
             type.size ? type.bytes : "");
    for (size_t i = 0; i < CL_COUNT(types); i++) {
        if (strcasestr(name, types[i].word))
            return types[i].size;
    }
    return 0;
}

/* No type's name has a comma. */
static cl_tidy first_type(cl_tidy list)
{
    const char *comma = list.size ? memchr(list.bytes, ',', list.size) : NULL;
    return comma ? (cl_tidy){list.bytes, (size_t)(comma - list.bytes)} : list;
}

static int64_t size_of_elements(int64_t count, cl_tidy type)
{
    int64_t each = size_of_type(type);
    return each && count >= 0 && count <= CL_LARGEST_MESSAGE ? count * each : CL_UNSTATED;
}

int64_t kineto_input_size(const chrome_event *event)
{
    cl_tidy shapes = cl_tidy_member(event->args, "Input Dims");
    if (shapes.size < strlen("[[]]") || memcmp(shapes.bytes, "[[", 2) != 0)
        return CL_UNSTATED;
    int64_t count = 1;
    for (size_t at = 2, start = 2; at < shapes.size && shapes.bytes[at - 1] != ']'; at++) {
        if ((shapes.bytes[at] != ',' && shapes.bytes[at] != ']') || at == start)
            continue;
        int64_t length;
        if (!cl_tidy_decimal((cl_tidy){shapes.bytes + start, at - start}, 0, &length) ||
            __builtin_mul_overflow(count, length, &count))
            return CL_UNSTATED;
        start = at + 1;
    }
    return size_of_elements(count, first_type(cl_tidy_member(event->args, "Input type")));
}

static int64_t group_of(const chrome_event *event)
{
    cl_tidy name = cl_tidy_member(event->args, "Process Group Name");
    cl_tidy ranks = cl_tidy_member(event->args, "Process Group Ranks");
    if (!name.size)
        name = cl_tidy_member(event->args, "Process Group ID");
    if (!name.size && !ranks.size)
        return 0;
    uint64_t hash =
        XXH3_64bits_withSeed(ranks.bytes, ranks.size, XXH3_64bits(name.bytes, name.size));
    return gpu_named_group(hash);
}

static int32_t bounded_argument(const chrome_event *event, const char *key)
{
    int64_t value = kineto_argument(event, key);
    return value >= 0 && value < INT32_MAX ? (int32_t)value : CL_UNSTATED;
}

/* A batch of sends and receives is one kernel, whose peers are not logged. */
static kineto_operation operation_named(cl_tidy name)
{
    if (has_word(name, "send"))
        return KINETO_SEND;
    if (has_word(name, "recv"))
        return KINETO_RECEIVE;
    if (cl_tidy_is(name, "coalesced"))
        return KINETO_BATCH;
    bool has_root = has_word(name, "broadcast") || cl_tidy_is(name, "reduce") ||
                    cl_tidy_is(name, "gather") || cl_tidy_is(name, "scatter");
    return has_root ? KINETO_ROOTED : KINETO_AMONG_ALL;
}

static void add_description(chrome_model *model, uint32_t item, kineto_description description)
{
    kineto_trace *trace = model->kineto;
    model->part->failed |= cl_vec_push(&trace->descriptions, description) ||
                           cl_map_put(&trace->described, item, (uint32_t)trace->descriptions.count);
}

void kineto_note_description(chrome_model *model, const chrome_event *event, uint32_t item)
{
    cl_tidy name = cl_tidy_unquoted(cl_tidy_member(event->args, "Collective name"));
    if (!name.size || cl_tidy_is(name, "wait"))
        return;
    kineto_operation operation = operation_named(name);
    kineto_description description = {
        .group = group_of(event),
        .size = size_of_elements(kineto_argument(event, "In msg nelems"),
                                 cl_tidy_member(event->args, "dtype")),
        .members = bounded_argument(event, "Group size"),
        .sequence = bounded_argument(event, "Seq"),
        .peer = bounded_argument(event, operation == KINETO_SEND ? "Dst Rank" : "Src Rank"),
        .operation = operation,
    };
    add_description(model, item, description);
}

/* Its name is such as "nccl:all_reduce", "nccl:send 0->1" or "nccl:recv 1<-0". */
void kineto_note_backend_span(chrome_model *model, const chrome_event *event, uint32_t item)
{
    const char *name = strchr(chrome_name_of(model, item), ':') + 1;
    kineto_description description = {
        .size = kineto_input_size(event),
        .members = CL_UNSTATED,
        .sequence = CL_UNSTATED,
        .peer = CL_UNSTATED,
        .operation = operation_named((cl_tidy){name, strlen(name)}),
        .is_from_name = true,
    };
    const char *arrow = strstr(name, description.operation == KINETO_SEND ? "->" : "<-");
    int64_t peer;
    if (arrow && cl_tidy_decimal((cl_tidy){arrow + 2, strlen(arrow + 2)}, 0, &peer) && peer >= 0 &&
        peer < CL_MAX_NODES)
        description.peer = (int32_t)peer;
    add_description(model, item, description);
    chrome_push(model, &model->kineto->backend_spans, item);
}

static const kineto_description *description_of(const kineto_trace *trace, uint32_t item)
{
    uint32_t place = cl_map_get(&trace->described, item);
    return place ? &trace->descriptions.items[place - 1] : NULL;
}

/* The kernel's own, or else the fullest of those around its launch, or NULL. */
static const kineto_description *find_description(const chrome_model *model, const gpu_work *work)
{
    const kineto_trace *trace = model->kineto;
    const kineto_description *found = description_of(trace, work->item);
    uint32_t span = cl_map_get(&trace->gpu.call_items, (uint64_t)work->correlation);
    for (; span && (!found || found->is_from_name); span = model->parents.items[span]) {
        const kineto_description *around = description_of(trace, span);
        found = around && (!found || !around->is_from_name) ? around : found;
    }
    return found;
}

static void describe_side(const chrome_model *model, const kineto_description *description,
                          cl_side *side)
{
    side->size = description->size;
    if (description->operation == KINETO_BATCH) {
        side->communicator++; /* so that it is not matched with unnamed collectives */
        side->group = CL_GROUP_ONE_OF_SEVERAL;
        side->is_synchronous = false;
        return;
    }
    if (description->operation == KINETO_SEND || description->operation == KINETO_RECEIVE) {
        side->sort = description->operation == KINETO_SEND ? CL_SEND : CL_RECEIVE;
        side->is_synchronous = false;

        /* A name gives the peer's place in a group, which is its rank only in the group of all. */
        bool is_rank = !description->is_from_name || kineto_has_one_group(model);
        side->peer = is_rank && description->peer != CL_UNSTATED ? description->peer
                                                                 : kineto_only_peer(model);
    } else {
        side->is_synchronous = description->operation == KINETO_AMONG_ALL;
    }
    if (!description->group)
        return;
    side->communicator = description->group;
    side->group = CL_GROUP_NAMED;
    side->members = (uint32_t)CL_MAX(description->members, 0);
    side->turn = side->sort == CL_COLLECTIVE ? (uint32_t)(description->sequence + 1) : 0;
}

/* One collective may take several kernels, and its number then cannot tell them apart. */
static void drop_repeated_turn(chrome_model *model, cl_intern *turns, cl_side *side)
{
    int64_t key[] = {side->communicator, side->turn};
    if (cl_intern_find(turns, key, sizeof key))
        side->turn = 0;
    else
        model->part->failed |= !cl_intern_add(turns, key, sizeof key);
}

static void add_side(chrome_model *model, const gpu_work *work, cl_intern *turns)
{
    cl_side side = gpu_side_of_kernel(chrome_name_of(model, work->item));
    side.members = model->job.size;
    const kineto_description *description = find_description(model, work);
    if (description)
        describe_side(model, description, &side);
    if (side.turn)
        drop_repeated_turn(model, turns, &side);
    if (!side.members)
        gpu_declare_unknown_job(model->part);
    if (side.members != 1)
        gpu_add_side(model->part, work->item, side);
}

/* A call that holds such a span is for a device's library, so no span of gloo's comes of it. */
static void mark_device_calls(chrome_model *model)
{
    kineto_trace *trace = model->kineto;
    for (size_t i = 0; i < trace->backend_spans.count && trace->gloo_spans.count; i++) {
        uint32_t span = trace->backend_spans.items[i];
        for (; span && !cl_map_get(&trace->device_calls, span) && !model->part->failed;
             span = model->parents.items[span])
            model->part->failed |= cl_map_put(&trace->device_calls, span, 1) != 0;
    }
}

void kineto_link_collectives(chrome_model *model)
{
    kineto_trace *trace = model->kineto;
    cl_intern turns = {0};
    for (size_t i = 0; i < trace->collective_works.count && !trace->has_waits; i++)
        add_side(model, &trace->gpu.works.items[trace->collective_works.items[i]], &turns);
    cl_intern_free(&turns);
    mark_device_calls(model);
    kineto_link_gloo(model);
    cl_sides *sides = &model->part->sides;
    sides->is_window = true;
    sides->job = model->job.size;
    sides->has_rank = model->job.rank >= 0;
    sides->rank = model->job.rank;
}
