#include "base/lines.h"
#include "importer/formats.h"

#include <xxhash.h>

#include "importer/openmp/events.h"
#include "importer/openmp/ompt.h"
#include "importer/openmp/text_line.h"

/* How far apart the lines of a log without times are put. */
enum { STEP_NS = 1000 };

#define ONLY(type) type, type
#define SYNC_KINDS                                                                         \
    "barrier barrier_implicit barrier_explicit barrier_implementation taskwait taskgroup " \
    "reduction"
#define MUTEX_KINDS "lock test_lock nest_lock test_nest_lock critical atomic ordered"

/* How a callback's line becomes an event: the keys of its fields, and its kinds in OMPT's order. */
typedef struct {
    const char *name;
    cl_omp_type begin;
    cl_omp_type end;
    const char *id;
    const char *other;
    const char *kind;
    const char *kinds;
} callback;

static const callback callbacks[] = {
    {"thread_begin", ONLY(CL_OMP_THREAD_BEGIN), "", "", "type thread_type", "initial worker"},
    {"thread_end", ONLY(CL_OMP_THREAD_END), "", "", "", ""},
    {"parallel_begin", ONLY(CL_OMP_PARALLEL_BEGIN), "parallel_data", "", "", ""},
    {"parallel_end", ONLY(CL_OMP_PARALLEL_END), "parallel_data", "", "", ""},
    {"implicit_task", CL_OMP_IMPLICIT_BEGIN, CL_OMP_IMPLICIT_END, "task_data", "parallel_data", "",
     ""},
    {"work", CL_OMP_WORK_BEGIN, CL_OMP_WORK_END, "", "", "work_type wstype",
     "loop sections single_executor single_other workshare distribute taskloop scope - "
     "loop_static loop_dynamic loop_guided"},
    {"masked", CL_OMP_MASKED_BEGIN, CL_OMP_MASKED_END, "", "", "", ""},
    {"master", CL_OMP_MASKED_BEGIN, CL_OMP_MASKED_END, "", "", "", ""},
    {"sync_region", CL_OMP_SYNC_BEGIN, CL_OMP_SYNC_END, "", "", "kind", SYNC_KINDS},
    {"sync_region_wait", CL_OMP_WAIT_BEGIN, CL_OMP_WAIT_END, "", "", "kind", SYNC_KINDS},
    {"task_create", ONLY(CL_OMP_TASK_CREATE), "new_task_data", "", "", ""},
    {"dependences", ONLY(CL_OMP_DEPENDENCE), "task_data", "", "", ""},
    {"task_dependence", ONLY(CL_OMP_TASK_DEPENDENCE), "sink_task_data", "src_task_data", "", ""},
    {"task_schedule", ONLY(CL_OMP_TASK_SCHEDULE), "prior_task_data", "next_task_data",
     "prior_status prior_task_status",
     "complete yield cancel detach early_fulfill late_fulfill switch taskwait_complete"},
    {"mutex_acquire", ONLY(CL_OMP_MUTEX_ACQUIRE), "wait_id", "", "kind", MUTEX_KINDS},
    {"mutex_acquired", ONLY(CL_OMP_MUTEX_ACQUIRED), "wait_id", "", "kind", MUTEX_KINDS},
    {"mutex_released", ONLY(CL_OMP_MUTEX_RELEASED), "wait_id", "", "kind", MUTEX_KINDS},
    {"target", CL_OMP_TARGET_BEGIN, CL_OMP_TARGET_END, "task_data", "target_task_data", "kind",
     "target target_enter_data target_exit_data target_update - - - - target_nowait "
     "target_enter_data_nowait target_exit_data_nowait target_update_nowait"},
    {"target_data_op", CL_OMP_DATA_BEGIN, CL_OMP_DATA_END, "", "", "optype",
     "alloc transfer_to_device transfer_from_device delete associate disassociate - - - - - - - - "
     "- - alloc_async transfer_to_device_async transfer_from_device_async delete_async"},
    {"target_submit", CL_OMP_SUBMIT_BEGIN, CL_OMP_SUBMIT_END, "", "", "", ""},
};

typedef struct {
    cl_omp_model *model;
    bool is_timed;
    int64_t time;           /* of the line at hand */
    cl_map dependent_tasks; /* for each thread, the place in `ids` of its last `dependences` */
    CL_VEC(uint64_t) ids;
    bool failed;
} reading;

static uint32_t flags_of(omp_span text)
{
    static const struct {
        const char *word;
        uint32_t flag;
    } flags[] = {
        {"initial", OMPT_TASK_INITIAL},   {"implicit", OMPT_TASK_IMPLICIT},
        {"explicit", OMPT_TASK_EXPLICIT}, {"target", OMPT_TASK_TARGET},
        {"taskwait", OMPT_TASK_TASKWAIT}, {"undeferred", OMPT_TASK_UNDEFERRED},
        {"untied", OMPT_TASK_UNTIED},     {"league", OMPT_PARALLEL_LEAGUE},
    };
    uint32_t all = (uint32_t)omp_span_number(text);
    for (size_t i = 0; i < CL_COUNT(flags); i++)
        all |= omp_span_has(text, flags[i].word) ? flags[i].flag : 0;
    return all;
}

static uint64_t number_of(const omp_line *line, const char *keys)
{
    return *keys ? omp_span_number(omp_field(line, keys)) : 0;
}

/* ompt-printf names the task on one line, and gives each dependence a line after it. */
static uint64_t dependent_task(reading *read, const cl_omp_event *event)
{
    uint32_t place = cl_map_get(&read->dependent_tasks, event->thread);
    if (!place) {
        place = (uint32_t)read->ids.count + 1;
        read->failed =
            cl_vec_push(&read->ids, 0) || cl_map_put(&read->dependent_tasks, event->thread, place);
    }
    if (read->failed)
        return 0;
    if (event->id)
        read->ids.items[place - 1] = event->id;
    return read->ids.items[place - 1];
}

static void feed_dependences(reading *read, const omp_line *line, cl_omp_event event)
{
    event.id = dependent_task(read, &event);
    omp_span fields = line->fields;
    for (omp_span key, value; omp_next_field(&fields, &key, &value);) {
        if (omp_span_has(key, "variable")) {
            event.other = omp_span_number(value);
        } else if (omp_span_has(key, "type")) {
            event.kind = omp_span_place(value, "in out inout mutexinoutset source sink inoutset");
            cl_omp_feed(read->model, &event);
        }
    }
}

static cl_omp_event event_of(const omp_line *line, const callback *form)
{
    cl_omp_event event = {
        .id = number_of(line, form->id),
        .other = number_of(line, form->other),
        .code = number_of(line, "codeptr_ra"),
        .thread = (uint32_t)line->thread,
        .flags = flags_of(omp_field(line, "flags")),
        .type = (uint8_t)form->begin,
        .kind = omp_span_place(omp_field(line, form->kind), form->kinds),
    };
    if (form->begin == CL_OMP_TARGET_BEGIN || form->begin == CL_OMP_DATA_BEGIN) {
        event.device = (int32_t)number_of(line, "device_num dest_device_num");
        event.source_device = (int32_t)number_of(line, "src_device_num");
        event.amount = number_of(line, "bytes");
    }
    return event;
}

static void feed_line(reading *read, const omp_line *line)
{
    const callback *form = callbacks;
    while (form < callbacks + CL_COUNT(callbacks) && !omp_span_is(line->name, form->name))
        form++;
    if (form == callbacks + CL_COUNT(callbacks) || line->thread < 0)
        return;
    omp_span time = omp_field(line, "time_ns");
    if (!read->is_timed)
        read->time += STEP_NS;
    else if (time.at < time.end)
        read->time = (int64_t)omp_span_number(time);
    cl_omp_event event = event_of(line, form);
    event.time = read->time;
    if (form->begin == CL_OMP_DEPENDENCE) {
        feed_dependences(read, line, event);
        return;
    }
    /* A callback with no endpoint, or with "beginend", stands for both. */
    omp_span endpoint = omp_field(line, "endpoint");
    if (!omp_span_is(endpoint, "end"))
        cl_omp_feed(read->model, &event);
    event.type = (uint8_t)form->end;
    if (form->end != form->begin && !omp_span_is(endpoint, "begin"))
        cl_omp_feed(read->model, &event);
}

/* Leaves the stream after the line, which stays valid until the stream is next used. A last line
 * with no end may have lost some of its text, so it is left in the stream. */
static bool next_line(cl_stream *stream, omp_line *line)
{
    for (;;) {
        cl_line found;
        if (!cl_find_line(stream, 0, &found)) {
            if (cl_stream_left(stream) < CL_STREAM_WINDOW / 2)
                return false;
            stream->at = stream->end;
            continue;
        }
        omp_span text = {(const char *)stream->at, (const char *)stream->at + found.end};
        stream->at += found.next;
        if (omp_line_parse(text, line))
            return true;
    }
}

static bool sniff(const uint8_t *bytes, size_t size)
{
    omp_line line;
    return omp_line_parse((omp_span){(const char *)bytes, (const char *)bytes + size}, &line);
}

static int probe(cl_stream *stream, cl_log_header *header, cl_error *error)
{
    *header = (cl_log_header){
        .identity = XXH3_64bits(stream->at, CL_MIN(cl_stream_left(stream), CL_SNIFF_SIZE))};
    omp_line line;
    if (!next_line(stream, &line))
        return cl_fail_as(error, CL_DAMAGED, "it ends in its first callback");
    header->origin = CL_MAX((int64_t)number_of(&line, "time_ns"), 0);
    return 0;
}

static int read_log(cl_stream *stream, cl_part *part, cl_error *error)
{
    cl_omp_process process = {.rank = -1, .origin = part->origin};
    reading read = {.model = cl_omp_begin(part, &process), .time = part->origin};
    if (!read.model)
        return cl_fail_memory(error);
    bool is_first = true;
    bool has_arguments = false;
    for (omp_line line; !part->failed && !read.failed && next_line(stream, &line);) {
        omp_span time = omp_field(&line, "time_ns");
        read.is_timed |= is_first && time.at < time.end;
        is_first = false;
        has_arguments |= omp_span_has(line.fields, "=");
        feed_line(&read, &line);
    }
    const char *problem = cl_stream_problem(stream);
    omp_line cut;
    if (problem ||
        omp_line_parse((omp_span){(const char *)stream->at, (const char *)stream->end}, &cut))
        cl_warn(&part->warnings, "truncated", 1, "%s: %s; what comes before is kept", part->source,
                problem ? problem : "it ends in the middle of a line");
    if (!read.is_timed)
        cl_warn(&part->warnings, "no_times", 1,
                "%s: the log has no times, so the profile shows order only: each callback is put "
                "1 µs after the last, and durations and the critical path mean nothing. `critline "
                "record` gives times",
                part->source);
    if (!has_arguments)
        cl_warn(&part->warnings, "no_arguments", 1,
                "%s: the callbacks have no arguments; run ompt-printf with OMPT_PRINTF_MODE=3",
                part->source);
    cl_omp_finish(read.model);
    cl_map_free(&read.dependent_tasks);
    cl_vec_free(&read.ids);
    return part->failed || read.failed ? cl_fail_memory(error) : 0;
}

const cl_format cl_omp_text_format = {
    .name = "ompt-text",
    .title = "a log of OpenMP callbacks",
    .sniff = sniff,
    .probe = probe,
    .read = read_log,
    .describe_name = cl_omp_describe_name,
    .describe_attributes = cl_omp_describe_attributes,
};
