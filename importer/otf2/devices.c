/* An archive has no correlation ids. At best a kernel and its launch name the same call site, and
 * then they match in order. */
#include "importer/otf2/devices.h"

#include <stdlib.h>

#include "importer/gpu/gpu.h"

/* A device's clock may put a kernel this long before its launch. */
enum { CLOCK_ERROR_NS = 50000 };

static bool has_child(const otf2_location *location, size_t span)
{
    const otf2_span *spans = location->spans.items;
    return span + 1 < location->spans.count && spans[span + 1].start < spans[span].stop;
}

static uint64_t site_of(const otf2_location *location, size_t span)
{
    const cl_pairs *sites = &location->sites;
    size_t at = cl_pairs_lower_bound(sites->items, sites->count, (int64_t)span);
    bool is_known = at < sites->count && sites->items[at].key == (int64_t)span;
    return is_known ? (uint64_t)sites->items[at].value : 0;
}

/* Of a runtime's call and the driver's call inside it, the inner one stands for both. */
static void note_call(otf2_devices *devices, otf2_gpu_span call)
{
    if (devices->calls.count) {
        otf2_gpu_span *outer = cl_vec_last(&devices->calls);
        if (outer->location == call.location && outer->sort == call.sort &&
            devices->part->items.items[outer->item].stop > call.start) {
            call.site = call.site ? call.site : outer->site;
            *outer = call;
            return;
        }
    }
    devices->part->failed |= cl_vec_push(&devices->calls, call) != 0;
}

void otf2_note_gpu_spans(otf2_devices *devices, const otf2_archive *archive, uint32_t number,
                         const uint32_t *items)
{
    const otf2_location *location = &archive->locations.items[number];
    cl_part *part = devices->part;
    if (!archive->has_gpu_calls)
        return;
    for (size_t i = 1; i < location->spans.count && !part->failed; i++) {
        const otf2_span *span = &location->spans.items[i];
        gpu_call_sort sort = span->region ? archive->regions.items[span->region].call : 0;
        bool is_kernel = !location->is_thread && span->is_outermost && !otf2_is_idle(archive, span);
        if (!is_kernel && (!location->is_thread || sort == GPU_OTHER_CALL))
            continue;
        otf2_gpu_span noted = {span->start, 0,      site_of(location, i),
                               items[i],    number, .sort = sort};
        if (is_kernel) {
            part->failed |= cl_vec_push(&devices->kernels, noted) != 0;
            continue;
        }
        note_call(devices, noted);
        if (has_child(location, i))
            part->failed |= cl_map_put(&devices->parents, items[i], 1) != 0;
    }
}

static int compare_by_start(const void *left, const void *right)
{
    const otf2_gpu_span *a = left;
    const otf2_gpu_span *b = right;
    if (a->start != b->start)
        return CL_COMPARE(a->start, b->start);
    return a->location != b->location ? CL_COMPARE(a->location, b->location)
                                      : CL_COMPARE(b->item, a->item);
}

static int compare_by_site(const void *left, const void *right)
{
    const otf2_gpu_span *a = left;
    const otf2_gpu_span *b = right;
    return a->site != b->site ? CL_COMPARE(a->site, b->site) : compare_by_start(a, b);
}

static size_t count_started(const otf2_gpu_span *calls, size_t count, int64_t time)
{
    size_t started = 0;
    while (started < count) {
        size_t middle = started + (count - started) / 2;
        if (calls[middle].start <= time)
            started = middle + 1;
        else
            count = middle;
    }
    return started;
}

/* Calls get even correlations. A kernel gets an odd one until its launch is found: it counts as
 * launched just before the call during which it starts. */
static void number_in_order(otf2_devices *devices)
{
    otf2_gpu_span *calls = devices->calls.items;
    qsort(calls, devices->calls.count, sizeof *calls, compare_by_start);
    for (size_t i = 0; i < devices->calls.count; i++)
        calls[i].correlation = 2 * (int64_t)i + 2;
    for (size_t i = 0; i < devices->kernels.count; i++) {
        otf2_gpu_span *kernel = &devices->kernels.items[i];
        size_t started = count_started(calls, devices->calls.count, kernel->start);
        bool is_during =
            started && devices->part->items.items[calls[started - 1].item].stop > kernel->start;
        kernel->correlation = 2 * (int64_t)(started - is_during) + 1;
    }
}

/* Whether each launch can have started one kernel, in order. */
static bool match_one_to_one(const otf2_gpu_span *launches, size_t launch_count,
                             const otf2_gpu_span *kernels, size_t count)
{
    bool fits = launch_count == count;
    for (size_t i = 0; i < count && fits; i++)
        fits = launches[i].start <= kernels[i].start + CLOCK_ERROR_NS;
    return fits;
}

/* Both lists are of one site, in order of start. Streams may overtake each other, so with several
 * the order is sure only where one launch at a time was waiting. If launches or kernels are
 * missing, or a graph has many, the latest launch is the guess: it claims the least delay. */
static void match_site(const otf2_gpu_span *launches, size_t launch_count, otf2_gpu_span *kernels,
                       size_t count)
{
    bool is_in_order = match_one_to_one(launches, launch_count, kernels, count);
    bool has_one_stream = true;
    for (size_t i = 1; i < count; i++)
        has_one_stream &= kernels[i].location == kernels->location;
    bool was_crowded = false;
    for (size_t i = 0; i < count; i++) {
        size_t started = count_started(launches, launch_count, kernels[i].start);
        if (!is_in_order && !started)
            continue;
        kernels[i].correlation = launches[is_in_order ? i : started - 1].correlation;
        bool is_crowded = !has_one_stream && started > i + 1;
        kernels[i].is_launch_guessed = !is_in_order || is_crowded || was_crowded;
        was_crowded = is_crowded;
    }
}

static size_t end_of_site(const otf2_gpu_spans *spans, size_t first, uint64_t site)
{
    while (first < spans->count && spans->items[first].site == site)
        first++;
    return first;
}

/* Leaves only the launches in `calls`. */
static void match_launches(otf2_devices *devices)
{
    otf2_gpu_spans *launches = &devices->calls;
    otf2_gpu_spans *kernels = &devices->kernels;
    size_t kept = 0;
    for (size_t i = 0; i < launches->count; i++) {
        if (launches->items[i].sort == GPU_LAUNCH || launches->items[i].sort == GPU_GRAPH_LAUNCH)
            launches->items[kept++] = launches->items[i];
    }
    launches->count = kept;
    qsort(launches->items, launches->count, sizeof *launches->items, compare_by_site);
    qsort(kernels->items, kernels->count, sizeof *kernels->items, compare_by_site);
    size_t first_launch = 0;
    for (size_t first = 0, end; first < kernels->count; first = end) {
        uint64_t site = kernels->items[first].site;
        end = end_of_site(kernels, first, site);
        while (first_launch < launches->count && launches->items[first_launch].site < site)
            first_launch++;
        match_site(launches->items + first_launch,
                   end_of_site(launches, first_launch, site) - first_launch, kernels->items + first,
                   end - first);
    }
}

static uint32_t add_wait(void *context, uint32_t call, int64_t start, int64_t stop)
{
    const otf2_devices *devices = context;
    cl_part *part = devices->part;
    if (cl_map_get(&devices->parents, call))
        return 0;
    cl_item span = part->items.items[call];
    cl_style style = {0, CL_KIND_BLOCKED, cl_item_style(part, &span)->track,
                      cl_part_plain_name(part, cl_kind_name(CL_KIND_BLOCKED)), 0};
    uint32_t number = cl_part_style(part, style);
    return part->failed ? 0 : cl_part_add_nested(part, number, start, stop, 0, span.owner_key);
}

static void add_cause(void *context, uint32_t cause, uint32_t effect, cl_edge_kind kind, int64_t at)
{
    otf2_devices *devices = context;
    cl_part *part = devices->part;
    cl_key key = cl_map_get(&devices->keys, cause);
    if (!key) {
        key = cl_part_private_key(part);
        part->failed |= !key || cl_map_put(&devices->keys, cause, key);
        if (part->failed)
            return;
        cl_part_define(part, key, cause);
    }
    cl_part_add_cause(part, (cl_cause){at, effect, key, kind});
}

static void link_kernels(otf2_devices *devices, const otf2_archive *archive)
{
    gpu_trace trace = {.part = devices->part, .output = {devices, add_wait, add_cause}};
    number_in_order(devices);
    for (size_t i = 0; i < devices->calls.count; i++) {
        const otf2_gpu_span *call = &devices->calls.items[i];
        gpu_add_call(&trace, call->item, call->correlation, call->sort);
    }
    match_launches(devices);
    for (size_t i = 0; i < devices->kernels.count; i++) {
        const otf2_gpu_span *kernel = &devices->kernels.items[i];
        gpu_work work = {kernel->correlation, kernel->item,
                         .is_launch_guessed = kernel->is_launch_guessed};
        gpu_add_work(&trace, work, archive->locations.items[kernel->location].process,
                     kernel->location);
    }
    if (!devices->part->failed)
        gpu_link(&trace);
    gpu_free(&trace);
}

void otf2_link_devices(otf2_devices *devices, const otf2_archive *archive)
{
    if (devices->calls.count && devices->kernels.count && !devices->part->failed)
        link_kernels(devices, archive);
    cl_vec_free(&devices->calls);
    cl_vec_free(&devices->kernels);
    cl_map_free(&devices->parents);
    cl_map_free(&devices->keys);
}
