/* From a node's locations to its part. A thread is one task, with its regions and waits inside. */
#include <assert.h>
#include <string.h>

#include "base/json.h"
#include "importer/otf2/devices.h"
#include "importer/ranks/ranks.h"

#define DEVICE_GROUP "Device"

enum { ORDER_THREADS = 1, ORDER_DEVICES, ORDER_IDLE, ORDER_METRICS };

typedef struct {
    const otf2_archive *archive;
    const otf2_location *location;
    uint32_t number;
    cl_part *part;
    uint32_t track;
    cl_key owner;
    uint32_t side_track;    /* for a device's marks of idleness, or 0 until there is one */
    cl_map styles;          /* by track and region */
    CL_VEC(uint32_t) items; /* by span */
} emitter;

static cl_key key_of_span(cl_part *part, uint32_t location, uint32_t span)
{
    return cl_part_key(part, otf2_pair(location, span));
}

/* No location has the number 0, so these keys cannot clash with those of spans. */
static cl_key key_of_meeting(cl_part *part, uint32_t meeting)
{
    return cl_part_key(part, otf2_pair(0, meeting));
}

static const char *or_else(const char *text, const char *otherwise)
{
    return *text ? text : otherwise;
}

static uint32_t style_of(emitter *emit, uint32_t track, uint32_t region)
{
    uint32_t number = cl_map_get(&emit->styles, otf2_pair(track, region));
    if (number)
        return number;
    const otf2_archive *archive = emit->archive;
    const char *name = region ? otf2_string(archive, archive->regions.items[region].name) : "";
    cl_style style = {.kind = CL_KIND_RANGE, .track = track};
    style.name = cl_part_plain_name(emit->part, or_else(name, "unnamed region"));
    style.attributes = otf2_attributes(archive, emit->part, region, NULL);
    number = cl_part_style(emit->part, style);
    emit->part->failed |= !number || cl_map_put(&emit->styles, otf2_pair(track, region), number);
    return number;
}

/* These go on a track of their own, or the device's kernels would seem to wait behind them. */
static uint32_t add_mark_of_idleness(emitter *emit, const otf2_span *span)
{
    static const cl_trait group = {CL_TRAIT_BACKGROUND_GROUP, .value = "Idle device"};
    cl_part *part = emit->part;
    if (!emit->side_track) {
        cl_part_declare(part, &group, 1);
        emit->side_track = cl_part_track(part);
        if (!emit->side_track)
            return 0;
        part->tracks.items[emit->side_track] = (cl_track){
            CL_TRACK_CHANNEL, cl_part_text(part, group.value), part->tracks.items[emit->track].name,
            .order = {ORDER_IDLE, emit->location->id}};
    }
    uint32_t style = style_of(emit, emit->side_track, span->region);
    return cl_part_add(part, style, span->start, span->stop, 0, NULL);
}

static uint32_t add_span(emitter *emit, size_t number)
{
    const otf2_span *span = &emit->location->spans.items[number];
    bool is_top = span->is_outermost && !emit->location->is_thread;
    if (is_top && otf2_is_idle(emit->archive, span))
        return add_mark_of_idleness(emit, span);
    uint32_t style = style_of(emit, emit->track, span->region);
    return is_top ? cl_part_add(emit->part, style, span->start, span->stop, 0, NULL)
                  : cl_part_add_nested(emit->part, style, span->start, span->stop, 0, emit->owner);
}

static uint32_t plain_style(const emitter *emit, cl_kind kind, const char *name)
{
    cl_style style = {0, kind, emit->track, cl_part_plain_name(emit->part, name), 0};
    return cl_part_style(emit->part, style);
}

/* Of two spans with the same times, the builder takes the one added later as the outer. */
static void add_spans(emitter *emit, const char *name)
{
    cl_part *part = emit->part;
    const otf2_location *location = emit->location;
    for (size_t i = location->spans.count - 1; i > 0 && !part->failed; i--) {
        emit->items.items[i] = add_span(emit, i);
        if (location->spans.items[i].signals && !part->failed)
            cl_part_define(part, key_of_span(part, emit->number, (uint32_t)i),
                           emit->items.items[i]);
    }
    if (location->is_thread && !part->failed) {
        const otf2_span *life = location->spans.items;
        emit->items.items[0] = cl_part_add(part, plain_style(emit, CL_KIND_TASK, name), life->start,
                                           life->stop, 0, NULL);
        cl_part_define(part, emit->owner, emit->items.items[0]);
    }
}

/* A meeting of several is one event, so that its edges are linear in its members. */
static void add_arrivals(const emitter *emit)
{
    cl_part *part = emit->part;
    for (size_t i = 0; i < emit->location->signals.count && !part->failed; i++) {
        const otf2_signal *signal = &emit->archive->signals.items[emit->location->signals.items[i]];
        if (emit->archive->meetings.items[signal->meeting].count < 2)
            continue;
        cl_key arrival = cl_part_private_key(part);
        cl_part_event(part, arrival, CL_EVENT_ARRIVAL,
                      key_of_span(part, emit->number, signal->span), signal->time);
        uint32_t barrier = cl_part_event(part, key_of_meeting(part, signal->meeting),
                                         CL_EVENT_BARRIER, 0, signal->time);
        if (barrier)
            cl_part_add_input(part, barrier, arrival);
    }
}

/* When the need was met, or CL_NO_TIME if it is dropped. */
static int64_t time_met(const emitter *emit, const otf2_need *need)
{
    const otf2_meeting *meeting = &emit->archive->meetings.items[need->meeting];
    if (!meeting->count)
        return CL_NO_TIME;
    if (need->sort == NEED_IDLE)
        return need->stop;
    int64_t time = emit->archive->signals.items[meeting->last].time;
    return need->sort == NEED_LOOSE && time > need->stop ? CL_NO_TIME : CL_MIN(time, need->stop);
}

static void add_edge(const emitter *emit, const otf2_need *need, uint32_t item)
{
    const otf2_archive *archive = emit->archive;
    const otf2_meeting *meeting = &archive->meetings.items[need->meeting];
    otf2_signal signal = archive->signals.items[meeting->last];
    cl_edge_kind kind = CL_EDGE_TRIGGER;
    if (need->sort == NEED_IDLE)
        kind = CL_EDGE_INFERRED;
    else if (item == emit->items.items[0])
        kind = CL_EDGE_LAUNCH;
    if (need->sort == NEED_IDLE) {
        signal.span = 0;
        signal.time =
            CL_MIN(need->stop, archive->locations.items[signal.location].spans.items->stop);
    }
    cl_cause cause = {CL_NO_TIME, item, 0, CL_EDGE_PRECONDITION};
    if (meeting->count > 1)
        cause.from = key_of_meeting(emit->part, need->meeting);
    else
        cause = (cl_cause){signal.time, item, key_of_span(emit->part, signal.location, signal.span),
                           kind};
    cl_part_add_cause(emit->part, cause);
}

/* Needs that overlap, such as those of one task wait, make one wait. Returns how many do so from
 * `first` on. */
static size_t count_overlapping(const otf2_location *location, size_t first)
{
    const otf2_need *needs = location->needs.items;
    size_t end = first + 1;
    while (end < location->needs.count && needs[end].span == needs[first].span &&
           needs[end].start >= needs[first].start && needs[end].start < needs[end - 1].stop)
        end++;
    return end - first;
}

static int64_t time_all_met(const emitter *emit, const otf2_need *needs, size_t count)
{
    int64_t met = CL_NO_TIME;
    for (size_t i = 0; i < count; i++)
        met = CL_MAX(met, time_met(emit, &needs[i]));
    return met;
}

/* If all the needs were met before their call began there is no wait, and the edges go to
 * the call. A member of a meeting always has one, if only of no length, because it arrives from
 * inside the call. */
static void add_wait(const emitter *emit, const otf2_need *needs, size_t count, uint32_t style)
{
    int64_t met = time_all_met(emit, needs, count);
    if (met == CL_NO_TIME)
        return;
    int64_t start = needs[count - 1].start;
    uint32_t item = emit->items.items[needs->span];
    bool has_members = emit->archive->meetings.items[needs->meeting].count > 1;
    if (has_members || met > emit->location->spans.items[needs->span].start)
        item = cl_part_add_nested(emit->part, style, start, CL_MAX(start, met), 0, emit->owner);
    for (size_t i = 0; i < count && !emit->part->failed; i++) {
        if (time_met(emit, &needs[i]) != CL_NO_TIME)
            add_edge(emit, &needs[i], item);
    }
}

static void add_waits(const emitter *emit)
{
    uint32_t style = plain_style(emit, CL_KIND_BLOCKED, "blocked");
    const otf2_location *location = emit->location;
    for (size_t first = 1, count; first < location->needs.count && !emit->part->failed;
         first += count) {
        count = count_overlapping(location, first);
        add_wait(emit, &location->needs.items[first], count, style);
    }
}

/* A call that posts several sides shows the first; the table `messages` has them all. */
static void describe_call(const emitter *emit, uint32_t span, const cl_side *side)
{
    cl_part *part = emit->part;
    uint32_t item = emit->items.items[span];
    cl_style style = *cl_item_style(part, &part->items.items[item]);
    style.attributes =
        otf2_attributes(emit->archive, part, emit->location->spans.items[span].region, side);
    part->items.items[item].style = cl_part_style(part, style);
}

static void add_sides(const emitter *emit)
{
    cl_part *part = emit->part;
    const cl_sides *sides = &emit->location->sides;
    const uint32_t *items = emit->items.items;
    cl_indexes numbers = {0}; /* of the completions, in the part */
    part->failed |= cl_vec_resize(&numbers, sides->completions.count + 1) != 0;
    for (size_t i = 1; i < sides->completions.count && !part->failed; i++) {
        cl_completion completion = sides->completions.items[i];
        completion.call = items[completion.call];
        completion.most_unnamed = emit->archive->names_completions ? 0 : completion.most_unnamed;
        completion.first_poll = completion.first_poll ? items[completion.first_poll] : 0;
        numbers.items[i] = cl_part_add_completion(part, completion);
    }
    uint32_t described = 0;
    for (size_t i = 0; i < sides->list.count && !part->failed; i++) {
        cl_side side = sides->list.items[i];
        if (side.call == OTF2_CANCELLED)
            continue;
        if (side.call && side.call != described)
            describe_call(emit, described = side.call, &side);
        side.call = items[side.call];
        side.done = numbers.items[side.done];
        side.probe = numbers.items[side.probe];
        cl_part_add_side(part, side);
    }
    cl_vec_free(&numbers);
}

/* Score-P names a stream after its GPU, as in "CUDA[0:7]". Returns a track's details, or 0. */
static uint32_t describe_stream(cl_part *part, const char *name)
{
    const char *colon = strrchr(name, ':');
    if (!colon || !memchr(name, '[', (size_t)(colon - name)))
        return 0;
    cl_buffer device = {0};
    cl_buffer json = {0};
    cl_buffer_printf(&device, "%.*s]", (int)(colon - name), name);
    const char *text = cl_buffer_text(&device);
    cl_json_add_text(&json, "{\"device\":", text ? text : name);
    cl_buffer_add_text(&json, "}");
    uint32_t details = cl_part_text(part, cl_buffer_text(&json));
    cl_buffer_free(&device);
    cl_buffer_free(&json);
    return details;
}

static void add_timeline(emitter *emit, const char *name)
{
    cl_part *part = emit->part;
    bool is_thread = emit->location->is_thread;
    emit->track = cl_part_track(part);
    if (!emit->track || cl_vec_resize(&emit->items, emit->location->spans.count)) {
        part->failed = true;
        return;
    }
    part->tracks.items[emit->track] =
        (cl_track){is_thread ? CL_TRACK_PROCESSOR : CL_TRACK_DEVICE,
                   cl_part_text(part, is_thread ? "Thread" : DEVICE_GROUP),
                   cl_part_text(part, name),
                   .details = is_thread ? 0 : describe_stream(part, name),
                   .order = {is_thread ? ORDER_THREADS : ORDER_DEVICES, emit->location->id},
                   .serial = true};
    emit->owner = is_thread ? key_of_span(part, emit->number, 0) : 0;
    if (!is_thread)
        cl_part_declare(part, &(cl_trait){CL_TRAIT_KERNEL_GROUP, .value = DEVICE_GROUP}, 1);
    add_spans(emit, name);
    add_arrivals(emit);
    add_waits(emit);
    add_sides(emit);
}

static uint32_t add_counter(const emitter *emit, uint32_t number)
{
    cl_part *part = emit->part;
    const otf2_metric *metric = &emit->archive->metrics.items[number];
    const char *unit = otf2_string(emit->archive, metric->unit);
    cl_buffer name = {0};
    cl_buffer_add_text(&name, or_else(otf2_string(emit->archive, metric->name), "unnamed metric"));
    if (*unit && strcmp(unit, "#"))
        cl_buffer_printf(&name, " (%s)", unit);
    if (emit->track)
        cl_buffer_printf(&name, ", %s", otf2_string(emit->archive, emit->location->name));
    uint32_t track = cl_part_track(part);
    if (track)
        part->tracks.items[track] =
            (cl_track){CL_TRACK_COUNTER, cl_part_text(part, "Metrics"),
                       cl_part_text(part, cl_buffer_text(&name)),
                       .order = {ORDER_METRICS, emit->location->id, number}};
    cl_buffer_free(&name);
    return track;
}

static void add_samples(const emitter *emit)
{
    cl_map tracks = {0};
    for (size_t i = 0; i < emit->location->samples.count && !emit->part->failed; i++) {
        const otf2_sample *sample = &emit->location->samples.items[i];
        uint32_t track = cl_map_get(&tracks, sample->metric);
        if (!track) {
            track = add_counter(emit, sample->metric);
            emit->part->failed |= !track || cl_map_put(&tracks, sample->metric, track);
        }
        if (track)
            cl_part_add_sample(emit->part, track, sample->time, sample->value);
    }
    cl_map_free(&tracks);
}

static void describe_node(const otf2_archive *archive, const otf2_node *node, cl_part *part)
{
    const otf2_process *process = &archive->processes.items[node->process];
    uint32_t host = cl_map_get(&archive->place_names, process->place);
    if (host)
        part->host = cl_part_text(part, otf2_string(archive, host - 1));
    cl_buffer json = {0};
    cl_json_add_text(&json, "{\"process\":", otf2_string(archive, process->name));
    cl_buffer_add_text(&json, "}");
    part->details = cl_part_text(part, cl_buffer_text(&json));
    cl_buffer_free(&json);
}

static void declare_tasks(const otf2_archive *archive, cl_part *part)
{
    for (size_t i = 1; i < archive->regions.count; i++) {
        const otf2_region *region = &archive->regions.items[i];
        if (!region->is_task)
            continue;
        const char *name = otf2_string(archive, region->name);
        cl_part_declare(part, &(cl_trait){CL_TRAIT_MOVABLE, name, .kind = CL_KIND_RANGE}, 1);
    }
}

static void declare_traits(const otf2_archive *archive, cl_part *part)
{
    static const cl_trait traits[] = {
        {CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_WORKERS},
        {CL_TRAIT_ENTRY_POINT, "main", .kind = CL_KIND_TASK},
        {CL_TRAIT_ENTRY_POINT, "main", .kind = CL_KIND_RANGE},
        {CL_TRAIT_FIRST_VIEW, .value = "stacked"},
    };
    static const cl_trait mpi[] = {
        {CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_MPI},
        {CL_TRAIT_SET_UP, "MPI_Init", .kind = CL_KIND_RANGE},
        {CL_TRAIT_SET_UP, "MPI_Init_thread", .kind = CL_KIND_RANGE},
        {CL_TRAIT_SET_UP, "MPI_Finalize", .kind = CL_KIND_RANGE},
    };
    cl_part_declare(part, traits, CL_COUNT(traits));
    if (archive->uses_mpi)
        cl_part_declare(part, mpi, CL_COUNT(mpi));
    if (archive->has_rank_waits)
        cl_part_declare_mpi(part);
    if (archive->uses_openmp)
        cl_part_declare(part, &(cl_trait){CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_OPENMP}, 1);
    declare_tasks(archive, part);
}

void otf2_emit(const otf2_archive *archive, cl_part *part)
{
    assert((size_t)part->node < archive->nodes.count);
    const otf2_node *node = &archive->nodes.items[part->node];
    describe_node(archive, node, part);
    declare_traits(archive, part);
    otf2_devices devices = {.part = part};
    for (size_t i = 0; i < node->locations.count && !part->failed; i++) {
        uint32_t number = node->locations.items[i];
        emitter emit = {archive, &archive->locations.items[number], number, .part = part};
        const otf2_location *location = emit.location;
        const char *name = otf2_string(archive, location->name);
        if (location->spans.count > 1 || location->signals.count || location->needs.count ||
            location->sides.list.count)
            add_timeline(&emit, or_else(name, location->is_thread ? "Thread" : "Stream"));
        otf2_note_gpu_spans(&devices, archive, number, emit.items.items);
        add_samples(&emit);
        cl_map_free(&emit.styles);
        cl_vec_free(&emit.items);
    }
    otf2_link_devices(&devices, archive);
}
