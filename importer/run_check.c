/* Whether a set of logs is one run, and all of it. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/text.h"
#include "importer/inputs.h"
#include "importer/runs/file_names.h"

/* Nodes start together. Logs from one host share a clock; a cluster's hosts may be far apart. */
#define SECOND INT64_C(1000000000)
#define SAME_HOST_TOLERANCE (2 * SECOND)
#define OTHER_HOST_TOLERANCE (600 * SECOND)

/* Of two copies of a log, the longer comes first: the other may have been cut. */
static int compare_logs(const void *left, const void *right)
{
    const cl_log *a = left;
    const cl_log *b = right;
    if (a->header.node != b->header.node)
        return CL_COMPARE(a->header.node, b->header.node);
    return a->size != b->size ? CL_COMPARE(b->size, a->size) : strverscmp(a->path, b->path);
}

static bool differ(int64_t a, int64_t b)
{
    return a && b && a != b;
}

bool cl_logs_clash(const cl_log *first, const cl_log *second, cl_error *reason)
{
    const cl_log_header *a = &first->header;
    const cl_log_header *b = &second->header;
    int64_t apart = a->zero_time > 0 && b->zero_time > 0 ? llabs(a->zero_time - b->zero_time) : 0;
    if (strcmp(first->format->name, second->format->name))
        cl_error_set(reason, "one is %s and the other %s", first->format->title,
                     second->format->title);
    else if (a->node == b->node && a->identity != b->identity)
        cl_error_set(reason, "both are of node %" PRId64, a->node);
    else if (differ(a->node_count, b->node_count))
        cl_error_set(reason, "their runs had %" PRId64 " and %" PRId64 " nodes", a->node_count,
                     b->node_count);
    else if (differ((int64_t)a->writer, (int64_t)b->writer))
        cl_error_set(reason, "different releases wrote them");
    else if (apart > (a->host == b->host ? SAME_HOST_TOLERANCE : OTHER_HOST_TOLERANCE))
        cl_error_set(reason, "they start %s apart", cl_long_duration_text(apart).text);
    else
        return false;
    return true;
}

/* Only the start of a trace is compared, and generated ones may differ only later. So a trace must
 * have the other's path too, but for the ending that packing adds. */
bool cl_logs_are_copies(const cl_log *first, const cl_log *second)
{
    if (strcmp(first->format->name, second->format->name) ||
        first->header.identity != second->header.identity)
        return false;
    if (!first->header.movable || (first->format->bundle && first->header.identity))
        return true;
    size_t length = cl_unpacked_name_length(first->path);
    return length == cl_unpacked_name_length(second->path) &&
           memcmp(first->path, second->path, length) == 0;
}

static int check_pair(const cl_inputs *inputs, const cl_log *first, const cl_log *second,
                      cl_error *error)
{
    bool fit_together = first->header.node != second->header.node &&
                        strcmp(first->format->name, second->format->name) == 0;
    if ((inputs->is_forced && fit_together) || !cl_logs_clash(first, second, error))
        return 0;
    cl_error_prefix(error, "%s and %s are logs of different runs", first->path, second->path);
    return -1;
}

static void warn_of_missing_nodes(cl_inputs *inputs)
{
    const cl_log *logs = inputs->logs.items;
    int64_t count = (int64_t)inputs->logs.count;
    int64_t expected = CL_MAX(logs[0].header.node_count, logs[count - 1].header.node + 1);
    if (count == 1 && logs->header.is_named_rank)
        return; /* one name is too little to show that there were other ranks */
    int64_t first_missing = 0;
    while (first_missing < count && logs[first_missing].header.node == first_missing)
        first_missing++;
    if (expected > count && logs[count - 1].header.is_named_rank) {
        cl_warn(&inputs->warnings, "missing_nodes", expected - count,
                "the files' names give ranks up to %" PRId64 ", but only %" PRId64
                " have a log here (the first missing is rank %" PRId64
                "); what happened on any others cannot be traced",
                expected - 1, count, first_missing);
    } else if (expected > count) {
        cl_warn(&inputs->warnings, "missing_nodes", expected - count,
                "only %" PRId64 " of the run's %" PRId64
                " nodes have a log here (the first missing "
                "is node %" PRId64 "); what happened on the others cannot be traced",
                count, expected, first_missing);
    }
}

/* A log that is cut in its header may seem to be of any node, and so to be of another run. */
static void drop_cut_logs(cl_inputs *inputs)
{
    cl_log *logs = inputs->logs.items;
    bool any_whole = false;
    for (size_t i = 0; i < inputs->logs.count; i++)
        any_whole |= !logs[i].header.cut;
    size_t kept = 0;
    for (size_t i = 0; i < inputs->logs.count; i++) {
        if (logs[i].header.cut && (any_whole || kept))
            cl_warn(&inputs->warnings, "empty_log", 1,
                    "%s: it ends before its first timing; the file is left out", logs[i].path);
        else
            logs[kept++] = logs[i];
    }
    inputs->logs.count = kept;
}

static int compare_wishes(const void *left, const void *right)
{
    const cl_log *a = left;
    const cl_log *b = right;
    int by_node = CL_COMPARE((uint64_t)a->header.node, (uint64_t)b->header.node);
    int by_path = by_node ? by_node : strverscmp(a->path, b->path);
    return by_path ? by_path : CL_COMPARE(a->header.member, b->header.member);
}

/* A trace that gives no rank, or one that is taken, comes after the rest in order of name. */
static void number_movable_logs(cl_inputs *inputs)
{
    cl_log *logs = inputs->logs.items;
    qsort(logs, inputs->logs.count, sizeof *logs, compare_wishes);
    int64_t highest = 0;
    for (size_t i = 0; i < inputs->logs.count; i++)
        highest = i ? CL_MAX(highest, logs[i].header.node) : logs[i].header.node;
    int64_t taken = -1;
    for (size_t i = 0; i < inputs->logs.count; i++) {
        cl_log_header *header = &logs[i].header;
        if (header->movable && i && header->member == logs[i - 1].header.member &&
            cl_logs_are_copies(&logs[i], &logs[i - 1]))
            header->node = logs[i - 1].header.node;
        else if (header->movable && header->node <= taken)
            header->node = ++highest % CL_MAX_NODES;
        else
            taken = header->node;
    }
}

/* A run is often profiled by its own runtime and by a system profiler at once, into one folder. */
static void drop_bundles_beside_logs(cl_inputs *inputs)
{
    cl_log *logs = inputs->logs.items;
    const cl_format *other = NULL;
    for (size_t i = 0; i < inputs->logs.count; i++)
        other = logs[i].format->bundle ? other : logs[i].format;
    size_t kept = 0;
    for (size_t i = 0; i < inputs->logs.count; i++) {
        if (other && logs[i].format->bundle)
            cl_warn(&inputs->warnings, "other_format", 1,
                    "%s: %s cannot be read together with %s; the file is left out", logs[i].path,
                    logs[i].format->title, other->title);
        else
            logs[kept++] = logs[i];
    }
    inputs->logs.count = kept;
}

int cl_inputs_check_run(cl_inputs *inputs, cl_error *error)
{
    drop_bundles_beside_logs(inputs);
    drop_cut_logs(inputs);
    number_movable_logs(inputs);
    cl_log *logs = inputs->logs.items;
    qsort(logs, inputs->logs.count, sizeof *logs, compare_logs);
    size_t kept = 1;
    for (size_t i = 1; i < inputs->logs.count; i++) {
        const cl_log *last = &logs[kept - 1];
        if (check_pair(inputs, last, &logs[i], error))
            return -1;
        if (last->header.node == logs[i].header.node)
            cl_warn(&inputs->warnings, "repeated_log", 1, "%s: the same log as %s; it is read once",
                    logs[i].path, last->path);
        else
            logs[kept++] = logs[i];
    }
    inputs->logs.count = kept;
    warn_of_missing_nodes(inputs);
    return 0;
}
