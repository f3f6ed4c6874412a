/* What each phase of event means. */
#include <math.h>
#include <stdlib.h>
#include <xxhash.h>

#include "importer/chrome/kineto.h"

#define LONGEST (INT64_C(365) * 24 * 3600 * 1000000) /* in microseconds */

enum { MICROSECOND_DIGITS = 3 };

void chrome_warn(chrome_model *model, const char *code, const char *message)
{
    cl_part *part = model->part;
    if (!cl_warn_again(&part->warnings, code))
        cl_warn(&part->warnings, code, 1, "%s: %s", part->source, message);
}

void chrome_begin(chrome_model *model, cl_part *part)
{
    *model = (chrome_model){.part = part, .end = -CL_MAX_TIME};
    part->outer_first = true;
    chrome_begin_attributes(model);
}

static uint32_t name_of(chrome_model *model, cl_tidy name)
{
    name = cl_tidy_is(name, "null") ? (cl_tidy){"", 0} : cl_tidy_unquoted(name);
    if (!name.size)
        name = (cl_tidy){"unnamed", strlen("unnamed")};
    uint32_t number = cl_intern_add(&model->raw_names, name.bytes, name.size);
    if (number > model->names.count) {
        uint64_t note[] = {0, chrome_text(model, name)};
        chrome_push(model, &model->names, cl_part_name(model->part, note, CL_COUNT(note)));
    }
    model->part->failed |= !number;
    return model->part->failed ? 0 : model->names.items[number - 1];
}

const char *chrome_name_of(const chrome_model *model, uint32_t item)
{
    uint64_t note[2]; /* of a plain name */
    memcpy(note, cl_intern_get(&model->part->names, chrome_style_of(model, item)->name),
           sizeof note);
    return cl_intern_get(&model->part->texts, (uint32_t)note[1]);
}

static uint32_t thread_of(chrome_model *model, const chrome_event *event)
{
    return chrome_track_of(model, event->pid, CHROME_THREAD, cl_tidy_unquoted(event->tid));
}

static uint32_t async_track_of(chrome_model *model, const chrome_event *event)
{
    return chrome_track_of(model, event->pid, CHROME_ASYNC, cl_tidy_unquoted(event->cat));
}

static uint64_t hash(uint64_t seed, cl_tidy value)
{
    value = cl_tidy_unquoted(value);
    return XXH3_64bits_withSeed(value.bytes, value.size, seed);
}

/* What the parts of an async operation or a flow have in common. */
static uint64_t shared_key(const chrome_event *event, bool by_name)
{
    uint64_t key = hash(0, event->cat);
    if (event->scope.size)
        key = hash(key, event->scope);
    if (by_name)
        key = hash(key, event->name);
    if (!event->id2.size)
        return hash(key, event->id);
    cl_tidy local = cl_tidy_member(event->id2, "local");
    return local.size ? hash(hash(key, event->pid), local)
                      : hash(key, cl_tidy_member(event->id2, "global"));
}

static uint32_t add_item(chrome_model *model, const chrome_event *event, cl_style style,
                         int64_t start, int64_t stop)
{
    cl_part *part = model->part;
    if (!style.track)
        return 0;
    style.name = name_of(model, event->name);
    chrome_push(model, &part->styles, style);
    uint32_t number = (uint32_t)part->styles.count - 1;
    uint32_t item = part->failed ? 0 : cl_part_add(part, number, start, stop, 0, NULL);
    model->end = CL_MAX(model->end, stop);
    if (item && event->bind_id.size) {
        chrome_flow_point point = {start,
                                   hash(1, event->bind_id),
                                   style.track,
                                   item,
                                   .arrives = cl_tidy_is(event->flow_in, "true"),
                                   .leaves = cl_tidy_is(event->flow_out, "true")};
        chrome_push(model, &model->flow_points, point);
    }
    return item;
}

/* The event's category and args, to which more may be added. */
static cl_buffer *members_of(chrome_model *model, const chrome_event *event)
{
    model->text.size = 0;
    chrome_add_members(&model->text, event);
    return &model->text;
}

static void add_instant(chrome_model *model, const chrome_event *event, uint32_t track,
                        int64_t time)
{
    uint32_t attributes = chrome_write_attributes(model, members_of(model, event));
    cl_style style = {.kind = CL_KIND_INSTANT, .track = track, .attributes = attributes};
    add_item(model, event, style, time, time);
}

static void add_logged(cl_buffer *members, const char *before, cl_tidy value)
{
    if (value.size) {
        cl_buffer_add_text(members, before);
        cl_buffer_add(members, value.bytes, value.size);
    }
}

/* An event with an impossible time is kept as an instant, whose metadata says what was logged. */
static void add_misplaced(chrome_model *model, const chrome_event *event, int64_t time)
{
    chrome_warn(model, "impossible_time",
                "events at time 0, far from the rest or years long are instants on a track of "
                "their own");
    cl_buffer *members = members_of(model, event);
    add_logged(members, ",\"logged_ts\":", event->ts);
    add_logged(members, ",\"logged_dur\":", event->dur);
    cl_style style = {.kind = CL_KIND_INSTANT};
    style.attributes = chrome_write_attributes(model, members);
    style.track = chrome_track_of(model, event->pid, CHROME_MISPLACED, (cl_tidy){"", 0});
    add_item(model, event, style, time, time);
}

static void add_span(chrome_model *model, const chrome_event *event, int64_t start)
{
    int64_t duration = 0;
    int64_t microseconds;
    bool ends = cl_tidy_decimal(event->dur, MICROSECOND_DIGITS, &duration) && duration >= 0;
    if (cl_tidy_decimal(event->dur, 0, &microseconds) && microseconds > LONGEST) {
        add_misplaced(model, event, start);
        return;
    }
    cl_buffer *members = members_of(model, event);
    if (!ends)
        cl_buffer_add_text(members, ",\"unfinished\":true");
    cl_style style = {.kind = CL_KIND_RANGE, .track = thread_of(model, event)};
    kineto_style_span(model, event, &style, members);
    style.attributes = chrome_write_attributes(model, members);
    uint32_t item = add_item(model, event, style, start, ends ? start + duration : start);
    kineto_note_span(model, event, item);
    chrome_note_tool_span(model, event, item);
    if (item && !ends)
        chrome_push(model, &model->unfinished, item);
}

static void add_half(chrome_model *model, const chrome_event *event, char phase, int64_t time)
{
    bool on_thread = phase == 'B' || phase == 'E';
    chrome_half half = {.time = time, .is_async = !on_thread};
    half.members = chrome_intern_members(model, &model->held, members_of(model, event));
    half.stack = on_thread ? thread_of(model, event) : shared_key(event, phase < 'a');
    half.name = cl_tidy_unquoted(event->name).size ? name_of(model, event->name) : 0;
    if (phase == 'B' || phase == 'b' || phase == 'S') {
        cl_style style = {.kind = on_thread ? CL_KIND_RANGE : CL_KIND_ASYNC};
        style.track = on_thread ? (uint32_t)half.stack : async_track_of(model, event);
        half.item = add_item(model, event, style, time, time);
        if (!half.item)
            return;
    }
    model->end = CL_MAX(model->end, time);
    chrome_push(model, &model->halves, half);
}

static void add_flow_point(chrome_model *model, const chrome_event *event, char phase, int64_t time)
{
    if (kineto_replaces_flow(model, event))
        return;
    chrome_flow_point point = {time,
                               shared_key(event, true),
                               thread_of(model, event),
                               .arrives = phase != 's',
                               .leaves = phase != 'f',
                               .to_next = phase == 'f' && !cl_tidy_is(event->bp, "\"e\"")};
    point.is_precondition =
        cl_tidy_is(event->cat, "\"dependency\"") && cl_tidy_is(event->name, "\"precondition\"");
    chrome_push(model, &model->flow_points, point);
}

static void add_name_part(cl_buffer *name, cl_tidy part)
{
    if (part.size && name->size)
        cl_buffer_add(name, " ", 1);
    if (part.size)
        cl_buffer_add(name, part.bytes, part.size);
}

static void add_samples(chrome_model *model, const chrome_event *event, int64_t time)
{
    cl_tidy series = cl_tidy_is_object(event->args) ? event->args : (cl_tidy){"", 0};
    cl_tidy key;
    cl_tidy value;
    cl_buffer *name = &model->text;
    while (cl_tidy_next_member(&series, &key, &value)) {
        value = cl_tidy_unquoted(value);
        char *end;
        double number = strtod(value.bytes, &end); /* the object's closing brace stops strtod */
        if (!value.size || end != value.bytes + value.size || !isfinite(number)) {
            chrome_warn(model, "bad_counter", "counter values that are no numbers are left out");
            continue;
        }
        name->size = 0;
        add_name_part(name, cl_tidy_unquoted(event->name));
        add_name_part(name, cl_tidy_unquoted(event->id));
        add_name_part(name, key);
        model->part->failed |= name->failed;
        cl_tidy id = {(const char *)name->bytes, name->size};
        uint32_t track = chrome_track_of(model, event->pid, CHROME_COUNTER, id);
        cl_part_add_sample(model->part, track, time, number);
    }
}

static void add_timed(chrome_model *model, const chrome_event *event, char phase, int64_t time)
{
    if (phase == 'X')
        add_span(model, event, time);
    else if (strchr("stf", phase))
        add_flow_point(model, event, phase, time);
    else if (strchr("BEbeSF", phase))
        add_half(model, event, phase, time);
    else if (strchr("iIR", phase))
        add_instant(model, event, thread_of(model, event), time);
    else if (phase == 'C')
        add_samples(model, event, time);
    else
        add_instant(model, event, async_track_of(model, event), time);
}

bool chrome_is_untimed(const chrome_event *event, int64_t logged_time)
{
    int64_t duration;
    return !logged_time && cl_tidy_decimal(event->dur, MICROSECOND_DIGITS, &duration) && !duration;
}

/* Whether a time of 0 or less only stands for one that the writer did not know. */
static bool is_unset(const chrome_model *model, const chrome_event *event, int64_t logged)
{
    return model->epoch_timed || (model->starts_late && chrome_is_untimed(event, logged));
}

void chrome_feed(chrome_model *model, const chrome_event *event)
{
    cl_tidy letter = cl_tidy_unquoted(event->ph);
    char phase = (char)(letter.size == 1 ? *letter.bytes : '?');
    int64_t logged;
    int64_t time;
    if (phase == 'M') {
        chrome_take_metadata(model, event);
    } else if (!strchr("XstfBEbeSFiIRCnTp", phase)) {
        if (letter.size || event->ts.size)
            chrome_warn(model, "unused_events", CHROME_UNUSED_MESSAGE);
    } else if (!cl_tidy_decimal(event->ts, MICROSECOND_DIGITS, &logged)) {
        chrome_warn(model, "no_time", "events with no usable `ts` are left out");
    } else if ((logged > 0 || !is_unset(model, event, logged)) &&
               !__builtin_add_overflow(logged, model->shift, &time) && time > -CL_MAX_TIME / 2 &&
               time < CL_MAX_TIME / 2) {
        add_timed(model, event, phase, time);
    } else if (!strchr("stfC", phase)) {
        add_misplaced(model, event, model->home);
    }
}

int chrome_finish(chrome_model *model, cl_error *error)
{
    static void (*const steps[])(chrome_model *) = {
        chrome_pair_halves, kineto_prepare,    chrome_name_tracks, chrome_nest,
        chrome_link_flows,  chrome_link_tools, kineto_link};
    for (size_t i = 0; i < CL_COUNT(steps) && !model->part->failed; i++)
        steps[i](model);
    kineto_free(model);
    cl_buffer_free(&model->key);
    cl_buffer_free(&model->text);
    cl_intern_free(&model->raw_names);
    cl_intern_free(&model->process_keys);
    cl_intern_free(&model->track_keys);
    cl_intern_free(&model->held);
    for (size_t i = 0; i < model->by_track.count; i++)
        cl_vec_free(&model->by_track.items[i]);
    cl_vec_free(&model->by_track);
    cl_vec_free(&model->names);
    cl_vec_free(&model->processes);
    cl_vec_free(&model->tracks);
    cl_vec_free(&model->halves);
    cl_vec_free(&model->unfinished);
    cl_vec_free(&model->flow_points);
    cl_vec_free(&model->waiting);
    cl_vec_free(&model->graph_nodes);
    cl_vec_free(&model->parents);
    cl_vec_free(&model->is_parent);
    cl_map_free(&model->last_waits);
    cl_vec_free(&model->keys);
    return chrome_end_attributes(model, error);
}
