/* Reads a location's files: its clock, regions and metrics. */
#include <assert.h>

#include "importer/otf2/archive.h"

#ifdef HAVE_OTF2
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "importer/otf2/replay.h"

enum { MOST_UNWOUND = 64 }; /* open regions searched for the one that is left */

static void warn(otf2_replay *replay, const char *code, const char *what)
{
    otf2_archive *archive = replay->archive;
    if (!cl_warn_again(&archive->warnings, code))
        cl_warn(&archive->warnings, code, 1, "%s/%" PRIu64 ".evt: %s", basename(archive->stem),
                replay->location->id, what);
}

otf2_replay *otf2_advance(void *context, OTF2_TimeStamp tick)
{
    otf2_replay *replay = context;
    const otf2_archive *archive = replay->archive;
    __int128 time = ((__int128)tick - archive->first_tick) * 1000000000 / archive->ticks_per_second;
    if (archive->failed)
        return NULL;
    if (time <= -CL_MAX_TIME / 4 || time >= CL_MAX_TIME / 4) {
        warn(replay, "bad_event", "an event has an impossible time; it is left out");
        return NULL;
    }
    if (replay->first == CL_NO_TIME)
        replay->first = replay->active = replay->now = (int64_t)time;
    if (time < replay->now)
        warn(replay, "time_goes_back", "an event is earlier than the one before; it is moved up");
    replay->now = CL_MAX(replay->now, (int64_t)time);
    return replay;
}

otf2_role otf2_role_now(const otf2_replay *replay)
{
    uint32_t region = replay->location->spans.items[otf2_span_now(replay)].region;
    return region ? replay->archive->regions.items[region].role : ROLE_PLAIN;
}

/* Later waits start after the signal, or the signal would seem to depend on them. */
uint32_t otf2_give(otf2_replay *replay, uint32_t meeting, int64_t time)
{
    otf2_archive *archive = replay->archive;
    uint32_t span = otf2_span_now(replay);
    if (!span && !replay->location->is_thread)
        return 0;
    otf2_end_loop(replay);
    otf2_signal signal = {time, replay->number, span, meeting};
    uint32_t number = otf2_add(archive, &archive->signals, signal);
    archive->failed |= cl_vec_push(&replay->location->signals, number) != 0;
    replay->location->spans.items[span].signals = true;
    replay->active = CL_MAX(replay->active, time + 1);
    return number;
}

uint32_t otf2_await(otf2_replay *replay, uint32_t meeting, int64_t start, otf2_need_sort sort)
{
    otf2_need need = {CL_MIN(start, replay->now), replay->now, otf2_span_now(replay), meeting,
                      sort};
    otf2_end_loop(replay);
    if (!need.span && !replay->location->is_thread)
        return 0;
    return otf2_add(replay->archive, &replay->location->needs, need);
}

static OTF2_CallbackCode on_enter(EVENT, OTF2_RegionRef id)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    otf2_archive *archive = replay->archive;
    otf2_span span = {replay->now, replay->now, cl_map_get(&archive->region_numbers, id),
                      .is_outermost = !replay->open.count};
    if (!span.region)
        warn(replay, "undefined_region", "a region is not defined; it has no name");
    else if (replay->begins_task)
        archive->regions.items[span.region].is_task = true;
    replay->begins_task = false;
    if (archive->has_probes_or_polls && replay->location->is_thread)
        otf2_enter_polls(replay,
                         span.region ? archive->regions.items[span.region].role : ROLE_PLAIN);
    uint32_t number = otf2_add(archive, &replay->location->spans, span);
    archive->failed |= cl_vec_push(&replay->open, number) != 0;
    replay->active = replay->now;
    return OTF2_CALLBACK_SUCCESS;
}

static void close_span(otf2_replay *replay)
{
    assert(replay->open.count > 0);
    replay->location->spans.items[otf2_span_now(replay)].stop = replay->now;
    replay->open.count--;
    replay->active = replay->now;
    replay->sending = 0;
}

static OTF2_CallbackCode on_leave(EVENT, OTF2_RegionRef id)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    uint32_t region = cl_map_get(&replay->archive->region_numbers, id);
    size_t searched = CL_MIN(replay->open.count, (size_t)MOST_UNWOUND);
    size_t inner = 0;
    for (; inner < searched; inner++) {
        uint32_t span = replay->open.items[replay->open.count - 1 - inner];
        if (replay->location->spans.items[span].region == region)
            break;
    }
    if (inner == searched) {
        warn(replay, "unmatched_leave", "a region is left that is not open; that is ignored");
        return OTF2_CALLBACK_SUCCESS;
    }
    for (; inner; inner--) {
        warn(replay, "unclosed_region", "a region is not left; it ends with what holds it");
        close_span(replay);
    }
    if (replay->archive->has_probes_or_polls)
        otf2_leave_polls(replay);
    otf2_leave_mpi(replay);
    otf2_leave_threads(replay);
    close_span(replay);
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_RegionRef region_of(const otf2_replay *replay, OTF2_CallingContextRef id)
{
    return cl_map_get(&replay->archive->context_regions, id) - 1;
}

static OTF2_CallbackCode on_context_enter(EVENT, OTF2_CallingContextRef id,
                                          UNUSED uint32_t distance)
{
    return on_enter(where, tick, position, context, attributes, region_of(context, id));
}

static OTF2_CallbackCode on_context_leave(EVENT, OTF2_CallingContextRef id)
{
    return on_leave(where, tick, position, context, attributes, region_of(context, id));
}

static double value_of(OTF2_Type type, OTF2_MetricValue value)
{
    if (type == OTF2_TYPE_DOUBLE)
        return value.floating_point;
    return type == OTF2_TYPE_INT64 ? (double)value.signed_int : (double)value.unsigned_int;
}

static OTF2_CallbackCode on_metric(EVENT, OTF2_MetricRef id, uint8_t count, const OTF2_Type *types,
                                   const OTF2_MetricValue *values)
{
    otf2_replay *replay = otf2_advance(context, tick);
    if (!replay)
        return OTF2_CALLBACK_SUCCESS;
    otf2_archive *archive = replay->archive;
    uint32_t class = cl_map_get(&archive->metric_classes, id);
    uint32_t start = cl_map_get(&archive->class_starts, class ? class - 1 : id);
    for (uint32_t i = 0; i < count; i++) {
        otf2_sample sample = {replay->now, NAN, 0};
        if (start && i < archive->class_members.items[start])
            sample.metric =
                cl_map_get(&archive->metric_numbers, archive->class_members.items[start + 1 + i]);
        if (sample.metric)
            sample.value =
                value_of(types[i], values[i]) * archive->metrics.items[sample.metric].scale;
        if (isfinite(sample.value))
            archive->failed |= cl_vec_push(&replay->location->samples, sample) != 0;
        else
            warn(replay, "bad_metric", "a metric is undefined or no number; it is left out");
    }
    return OTF2_CALLBACK_SUCCESS;
}

static OTF2_CallbackCode on_parameter(EVENT, OTF2_ParameterRef id, uint64_t value)
{
    otf2_replay *replay = context;
    otf2_archive *archive = replay->archive;
    cl_pairs *sites = &replay->location->sites;
    cl_pair site = {otf2_span_now(replay), (int64_t)value};
    const char *name = otf2_string(archive, cl_map_get(&archive->parameter_names, id) - 1);
    (void)tick;
    if (strcmp(name, "callsite id") == 0)
        archive->failed |= cl_vec_push(sites, site) != 0;
    return OTF2_CALLBACK_SUCCESS;
}

/* Local definitions map the location's ids and clock to the archive's. Not all writers make any. */
static void read_local_definitions(OTF2_Reader *reader, otf2_replay *replay)
{
    OTF2_DefReader *definitions = NULL;
    if (OTF2_Reader_OpenDefFiles(reader) == OTF2_SUCCESS)
        definitions = OTF2_Reader_GetDefReader(reader, replay->location->id);
    uint64_t count;
    if (!definitions || OTF2_Reader_ReadAllLocalDefinitions(reader, definitions, &count))
        warn(replay, "no_local_definitions",
             "the .def file beside it is missing or damaged; its names and times may be wrong");
}

typedef struct {
    otf2_replay *replay;
    uint64_t count;
} reading;

static OTF2_EvtReader *open_events(OTF2_Reader *reader, uint64_t location)
{
    if (OTF2_Reader_SelectLocation(reader, location) || OTF2_Reader_OpenEvtFiles(reader))
        return NULL;
    return OTF2_Reader_GetEvtReader(reader, location);
}

static OTF2_ErrorCode count_events(OTF2_Reader *reader, void *context)
{
    reading *job = context;
    OTF2_EvtReader *events = open_events(reader, job->replay->location->id);
    uint64_t read = 1;
    while (events && read && OTF2_Reader_ReadLocalEvents(reader, events, 1, &read) == OTF2_SUCCESS)
        job->count += read;
    return OTF2_SUCCESS;
}

static OTF2_ErrorCode read_events(OTF2_Reader *reader, void *context)
{
    const reading *job = context;
    OTF2_EvtReader *events = open_events(reader, job->replay->location->id);
    if (!events)
        return OTF2_ERROR_INTEGRITY_FAULT;
    read_local_definitions(reader, job->replay);
    OTF2_EvtReaderCallbacks *on = OTF2_EvtReaderCallbacks_New();
    if (!on)
        return OTF2_ERROR_MEM_ALLOC_FAILED;
    OTF2_EvtReaderCallbacks_SetEnterCallback(on, on_enter);
    OTF2_EvtReaderCallbacks_SetLeaveCallback(on, on_leave);
    OTF2_EvtReaderCallbacks_SetCallingContextEnterCallback(on, on_context_enter);
    OTF2_EvtReaderCallbacks_SetCallingContextLeaveCallback(on, on_context_leave);
    OTF2_EvtReaderCallbacks_SetMetricCallback(on, on_metric);
    OTF2_EvtReaderCallbacks_SetParameterUnsignedIntCallback(on, on_parameter);
    otf2_listen_to_mpi(on);
    otf2_listen_to_threads(on);
    OTF2_ErrorCode code = OTF2_Reader_RegisterEvtCallbacks(reader, events, on, job->replay);
    OTF2_EvtReaderCallbacks_Delete(on);
    uint64_t read;
    return code ? code : OTF2_Reader_ReadLocalEvents(reader, events, job->count, &read);
}

static int read_file(otf2_replay *replay, const char *path, cl_error *problem)
{
    reading job = {replay, UINT64_MAX};
    bool is_cut = otf2_is_cut(path);
    if (is_cut) {
        /* The last event that seems to be there may be half made of padding. */
        job.count = 0;
        otf2_with_reader(replay->archive, replay->location, count_events, &job, problem);
        job.count -= job.count > 0;
    }
    int status = otf2_with_reader(replay->archive, replay->location, read_events, &job, problem);
    return is_cut ? cl_fail_as(problem, CL_DAMAGED, "it is cut short") : status;
}

void otf2_read_events(otf2_archive *archive, uint32_t number)
{
    assert(number > 0 && number < archive->locations.count);
    otf2_location *location = &archive->locations.items[number];
    otf2_replay replay = {archive, location, number, .first = CL_NO_TIME};
    if (cl_vec_resize(&location->spans, 1)) {
        archive->failed = true;
        return;
    }
    char path[PATH_MAX + 32];
    (void)snprintf(path, sizeof path, "%s/%" PRIu64 ".evt", archive->stem, location->id);
    cl_error problem;
    if (access(path, R_OK)) {
        cl_error_set_errno(&problem, "%s", path);
        cl_warn(&archive->warnings, "missing_events", 1, "%s; that location is left out",
                problem.message);
    } else if (read_file(&replay, path, &problem)) {
        cl_warn(&archive->warnings, "damaged_events", 1,
                "%s: %s; the events before that point are kept", path, problem.message);
    }
    while (replay.open.count) {
        warn(&replay, "unclosed_region", "a region is not left; it ends with the last event");
        close_span(&replay);
    }
    otf2_end_loop(&replay);
    archive->failed |= cl_sort_pairs(location->sites.items, location->sites.count) != 0;
    location->spans.items[0].start = replay.first;
    location->spans.items[0].stop = replay.now;
    cl_vec_free(&replay.open);
    cl_vec_free(&replay.probes);
    cl_vec_free(&replay.postings);
    cl_vec_free(&replay.teams);
    cl_vec_free(&replay.children);
    cl_map_free(&replay.requests);
    cl_map_free(&replay.send_requests);
    cl_map_free(&replay.team_turns);
    cl_map_free(&replay.started);
}
#endif
