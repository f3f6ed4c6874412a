/* Records of events: merges, triggers, barriers and the like. */
#include "importer/legion/reader.h"

enum { GENERATION_MASK = 0xfffff };

static bool read_time(lg_reader *reader, const lg_record *record, lg_field field, int64_t *time)
{
    *time = lg_time(record, field);
    if (!lg_is_time(*time))
        lg_warn(reader, "event_without_time", "an event's time is impossible; it is left out");
    return lg_is_time(*time);
}

/* If a task's finish event is logged as a trigger too, the task wins, since it says more. A merge
 * of over four inputs comes in several records. */
static void add_event(lg_reader *reader, const lg_record *record, cl_event_sort sort)
{
    static const lg_field inputs[] = {F_precondition, F_pre0, F_pre1, F_pre2, F_pre3};
    cl_part *part = reader->part;
    int64_t at;
    if (!read_time(reader, record, F_performed, &at))
        return;
    cl_key result = lg_key(reader, record, F_result);
    uint32_t event = cl_part_event(part, result, sort, lg_key(reader, record, F_fevent), at);
    bool is_join = sort == CL_EVENT_MERGE || sort == CL_EVENT_QUEUE;
    if (event && (is_join || part->events.items[event].at == at)) {
        for (size_t i = 0; i < CL_COUNT(inputs); i++)
            cl_part_add_input(part, event, lg_key(reader, record, inputs[i]));
    } else if (cl_part_slot(part, result, CL_SLOT_EVENT)) {
        lg_warn(reader, "repeated_event", "an event is defined twice; the first stands");
    }
}

#define EVENT_HANDLER(handler, sort)                         \
    void handler(lg_reader *reader, const lg_record *record) \
    {                                                        \
        add_event(reader, record, sort);                     \
    }

EVENT_HANDLER(lg_on_merge, CL_EVENT_MERGE)
EVENT_HANDLER(lg_on_queue, CL_EVENT_QUEUE)
EVENT_HANDLER(lg_on_trigger, CL_EVENT_TRIGGER)
EVENT_HANDLER(lg_on_poison, CL_EVENT_POISON)
EVENT_HANDLER(lg_on_reservation, CL_EVENT_RESERVATION)

/* An arrival that names the barrier as its own task comes from outside Legion. */
void lg_on_arrival(lg_reader *reader, const lg_record *record)
{
    cl_part *part = reader->part;
    int64_t at;
    if (!read_time(reader, record, F_performed, &at))
        return;
    uint64_t id = record->values[F_result];
    cl_key result = cl_part_key(part, id);
    bool is_new = !part->slots.items[result];
    uint32_t barrier = cl_part_event(part, result, CL_EVENT_BARRIER, 0, at);
    if (!barrier) {
        if (cl_part_slot(part, result, CL_SLOT_EVENT))
            lg_warn(reader, "repeated_event", "an event is defined twice; the first stands");
        return;
    }
    if (is_new)
        lg_push(reader, &reader->barriers, id);
    part->events.items[barrier].at = CL_MAX(part->events.items[barrier].at, at);

    bool external = record->values[F_fevent] == id;
    cl_key actor = external ? 0 : lg_key(reader, record, F_fevent);
    cl_key key = cl_part_private_key(part);
    uint32_t arrival =
        cl_part_event(part, key, external ? CL_EVENT_EXTERNAL : CL_EVENT_ARRIVAL, actor, at);
    cl_part_add_input(part, arrival, lg_key(reader, record, F_precondition));
    cl_part_add_input(part, barrier, key);
}

/* A barrier's generation cannot trigger before the one before it. */
void lg_finish_barriers(lg_reader *reader)
{
    cl_part *part = reader->part;
    for (size_t i = 0; i < reader->barriers.count; i++) {
        uint64_t id = reader->barriers.items[i];
        cl_key before = (id & GENERATION_MASK) > 1 ? cl_part_known_key(part, id - 1) : 0;
        if (cl_part_slot(part, before, CL_SLOT_EVENT))
            cl_part_add_input(part, cl_part_slot(part, cl_part_known_key(part, id), CL_SLOT_EVENT),
                              before);
    }
}

/* The message names no file, so that those of all nodes become one. */
void lg_warn_if_no_events(lg_reader *reader)
{
    cl_part *part = reader->part;
    bool has_timings = part->items.count > 1;
    bool has_events = part->events.count > 1;
    if (has_timings && !has_events)
        cl_warn(
            &part->warnings, "no_events", 1,
            "a log has no event records, so the critical path rests on launches and processor "
            "order alone, and cannot say what a task waited for; it is cut short, made with "
            "-lg:prof_no_critical_paths, or older than Legion 24.09 (Legion Spy logs of the run "
            "would add its events)%s",
            reader->lacks_creators ? "; this release logs no launches either, so they are "
                                     "deduced from each operation's meta-tasks and parent"
                                   : "");
}
