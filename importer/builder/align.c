/* The nodes' clock offsets, from the messages between them, and the report on both. */
#include <inttypes.h>
#include <stdlib.h>

#include "importer/builder/steps.h"

#include "analysis/machine/clock.h"
#include "base/text.h"

typedef void message_visitor(void *context, size_t sender, size_t receiver, int64_t latency);

static void visit_messages(const cl_build *build, message_visitor *visit, void *context)
{
    for (size_t receiver = 0; receiver < build->node_count; receiver++) {
        const cl_node_build *node = &build->nodes[receiver];
        for (size_t i = 0; i < node->chunks.count; i++) {
            const cl_edge_chunk *chunk = &node->chunks.items[i];
            for (size_t j = 0; j < chunk->open.count; j++) {
                const cl_open_edge *edge = &chunk->open.items[j];
                int64_t sender_id = node->wanted.items[edge->wanted].actor_id;
                if (edge->kind != CL_EDGE_MESSAGE || !sender_id)
                    continue;
                size_t sender = (size_t)(cl_build_node_of(build, sender_id) - build->nodes);
                visit(context, sender, receiver, edge->arrived - edge->at);
            }
        }
    }
}

typedef struct {
    cl_map numbers; /* by pair of nodes */
    CL_VEC(cl_clock_link) links;
    bool failed;
} quickest;

static void keep_quickest(void *context, size_t sender, size_t receiver, int64_t latency)
{
    quickest *found = context;
    uint64_t pair = (uint64_t)cl_id((int64_t)sender, (uint32_t)receiver);
    uint32_t number = cl_map_get(&found->numbers, pair);
    if (number) {
        cl_clock_link *link = &found->links.items[number - 1];
        link->latency = CL_MIN(link->latency, latency);
    } else if (cl_vec_push(&found->links, (cl_clock_link){sender, receiver, latency}) ||
               cl_map_put(&found->numbers, pair, (uint32_t)found->links.count)) {
        found->failed = true;
    }
}

typedef struct {
    const int64_t *offsets; /* NULL for the clocks as logged */
    int64_t messages;
    int64_t early;
    int64_t worst;
} violations;

static void count_violation(void *context, size_t sender, size_t receiver, int64_t latency)
{
    violations *count = context;
    if (count->offsets)
        latency += count->offsets[receiver] - count->offsets[sender];
    count->messages++;
    count->early += latency < 0;
    count->worst = CL_MAX(count->worst, -latency);
}

static void report(cl_build *build, const int64_t *offsets)
{
    violations raw = {0};
    violations left = {.offsets = offsets};
    visit_messages(build, count_violation, &raw);
    visit_messages(build, count_violation, &left);
    cl_buffer_printf(&build->clock_report,
                     "{\"messages\":%" PRId64 ",\"early_messages_raw\":%" PRId64
                     ",\"violation_raw_ns\":%" PRId64 ",\"early_messages\":%" PRId64
                     ",\"violation_ns\":%" PRId64 "}",
                     raw.messages, raw.early, raw.worst, left.early, left.worst);
    if (!raw.early)
        return;
    cl_buffer remedy = {0};
    if (build->clock == CL_CLOCK_RAW)
        cl_buffer_add_text(&remedy, "they are left as logged");
    else if (!left.early)
        cl_buffer_add_text(&remedy, "with the offsets applied, none does");
    else
        cl_buffer_printf(&remedy, "with the offsets applied, %" PRId64 " still do, by up to %s",
                         left.early, cl_duration_text(left.worst).text);
    const char *text = cl_buffer_text(&remedy);
    cl_warn(&build->warnings, "clock_skew", raw.early,
            "the nodes' clocks differ: messages arrive up to %s before they are sent; %s",
            cl_duration_text(raw.worst).text, text ? text : "");
    cl_buffer_free(&remedy);
}

int cl_align_clocks(cl_build *build, cl_error *error)
{
    quickest found = {0};
    visit_messages(build, keep_quickest, &found);
    int64_t *offsets = calloc(build->node_count, sizeof *offsets);
    int status = found.failed || !offsets ? cl_fail_memory(error) : 0;
    bool aligns = !status && build->clock == CL_CLOCK_ALIGNED;
    for (size_t i = 0; i < build->node_count && aligns; i++)
        offsets[i] = build->nodes[i].part.offset;
    if (aligns && !build->nodes->part.knows_offset)
        status = cl_clock_solve(found.links.items, found.links.count, INT64_MAX, offsets,
                                build->node_count, error);
    if (!status && found.links.count)
        report(build, offsets);
    for (size_t i = 0; i < build->node_count && !status; i++)
        build->nodes[i].offset = offsets[i];
    free(offsets);
    cl_map_free(&found.numbers);
    cl_vec_free(&found.links);
    return status;
}
