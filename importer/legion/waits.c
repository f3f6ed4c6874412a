/* Waits: a `blocked` stretch until the event, then a `ready` one until the processor is free. */
#include "importer/legion/reader.h"

static uint32_t wait_style(lg_reader *reader, cl_kind kind, uint32_t attributes)
{
    uint32_t name = cl_part_plain_name(reader->part, cl_kind_name(kind));
    return cl_part_style(reader->part,
                         (cl_style){.kind = kind, .name = name, .attributes = attributes});
}

static void add_wait(lg_reader *reader, const lg_wait *wait, cl_key owner)
{
    cl_part *part = reader->part;
    if (!reader->blocked_style) {
        reader->blocked_style = wait_style(reader, CL_KIND_BLOCKED, 0);
        reader->ready_style = wait_style(reader, CL_KIND_READY, 0);
    }
    if (!owner)
        return;
    if (wait->start < wait->ready) {
        uint32_t style = reader->blocked_style;
        if (wait->extras) {
            lg_note_kept_extras(reader, wait->extras);
            style = wait_style(reader, CL_KIND_BLOCKED, lg_end_note(reader));
        }
        uint32_t item = cl_part_add_nested(part, style, wait->start, wait->ready, 0, owner);
        cl_part_add_cause(part, (cl_cause){CL_NO_TIME, item, wait->event, CL_EDGE_PRECONDITION});
        if (wait->event)
            lg_push(reader, &reader->blocked, (lg_blocked){item, owner, wait->event, wait->extras});
    }
    if (wait->ready < wait->end)
        cl_part_add_nested(part, reader->ready_style, wait->ready, wait->end, 0, owner);
}

void lg_on_wait(lg_reader *reader, const lg_record *record)
{
    lg_wait wait = {lg_time(record, F_wait_start),        lg_time(record, F_wait_ready),
                    lg_time(record, F_wait_end),          record->values[F_op_id],
                    lg_key(reader, record, F_wait_event), record->has[F_task_id],
                    lg_keep_extras(reader, record)};
    lg_times times = {wait.start, wait.start, wait.start, wait.end};
    if (!lg_mend_times(reader, &times))
        return;
    wait.start = times.start;
    wait.end = times.stop;
    if (wait.ready < wait.start || wait.ready > wait.end) {
        lg_warn(reader, "wait_out_of_order", "a wait's event comes outside it; it is moved inside");
        wait.ready = wait.ready < wait.start ? wait.start : wait.end;
    }
    if (!reader->last.item || reader->last.operation != wait.operation ||
        reader->last.is_task != wait.of_task ||
        reader->last.kind != record->values[wait.of_task ? F_task_id : F_lg_id]) {
        lg_push(reader, &reader->stray_waits, wait);
        return;
    }
    if (!reader->last.key)
        reader->last.key = lg_new_key_for(reader->part, reader->last.item);
    add_wait(reader, &wait, reader->last.key);
}

static uint64_t site_of(cl_key task, cl_key event)
{
    return (uint64_t)task << 32 | event;
}

void lg_on_wait_site(lg_reader *reader, const lg_record *record)
{
    cl_key task = lg_key(reader, record, F_fevent);
    cl_key event = lg_key(reader, record, F_wait_event);
    lg_note_entry(reader, LG_NOTE_BACKTRACE, record->values[F_backtrace_id]);
    if (record->values[F_provenance])
        lg_note_entry(reader, LG_NOTE_PROVENANCE, record->values[F_provenance]);
    uint32_t attributes = lg_end_note(reader);
    if (attributes && cl_map_put(&reader->backtraces, site_of(task, event), attributes))
        reader->part->failed = true;
}

/* A sound log has each wait right after its owner. */
static void place_stray_waits(lg_reader *reader)
{
    cl_part *part = reader->part;
    cl_pairs owners = {0};
    lg_list_owners(reader, &owners);
    for (size_t i = 0; i < reader->stray_waits.count && !part->failed; i++) {
        const lg_wait *wait = &reader->stray_waits.items[i];
        lg_inner inner = {wait->start, wait->end, wait->operation, .of_task = wait->of_task};
        uint32_t owner = lg_find_owner(part, &owners, inner);
        if (owner)
            add_wait(reader, wait, lg_new_key_for(part, owner));
        else
            lg_warn(reader, "wait_without_task", "a wait's task is not in the log; it is left out");
    }
    cl_vec_free(&owners);
}

void lg_finish_waits(lg_reader *reader)
{
    if (reader->stray_waits.count)
        place_stray_waits(reader);
    for (size_t i = 0; i < reader->blocked.count; i++) {
        const lg_blocked *wait = &reader->blocked.items[i];
        uint32_t attributes = cl_map_get(&reader->backtraces, site_of(wait->owner, wait->event));
        if (attributes && wait->extras) {
            const cl_intern *notes = &reader->part->attributes;
            lg_add_words(reader, cl_intern_get(notes, attributes),
                         cl_intern_size(notes, attributes) / sizeof(uint64_t));
            lg_note_kept_extras(reader, wait->extras);
            attributes = lg_end_note(reader);
        }
        if (attributes)
            reader->part->items.items[wait->item].style =
                wait_style(reader, CL_KIND_BLOCKED, attributes);
    }
}
