#include "importer/legion/reader.h"

#include <inttypes.h>
#include <stdlib.h>

static void ignore(lg_reader *reader, const lg_record *record)
{
    (void)reader;
    (void)record;
}

static const struct {
    const char *name;
    lg_handler *handle;
} handlers[] = {
    {"ApplicationCallInfo", lg_on_range},
    {"AsyncEffectInfo", lg_on_async_effect},
    {"BacktraceDesc", lg_on_backtrace},
    {"BarrierArrivalInfo", lg_on_arrival},
    {"CalibrationErr", ignore},
    {"CompletionQueueInfo", lg_on_queue},
    {"CopyInfo", lg_on_copy},
    {"CopyInstInfo", lg_on_transfer_entry},
    {"EventMergerInfo", lg_on_merge},
    {"EventPoisonInfo", lg_on_poison},
    {"EventTriggerInfo", lg_on_trigger},
    {"EventWaitInfo", lg_on_wait_site},
    {"ExternalEventInfo", lg_on_external_event},
    {"FetchMetadataInfo", lg_on_metadata_request},
    {"FieldDesc", lg_on_field},
    {"FieldSpaceDesc", lg_on_field_space},
    {"FillInfo", lg_on_fill},
    {"FillInstInfo", lg_on_transfer_entry},
    {"GPUTaskInfo", lg_on_task},
    {"ImplicitTaskInfo", lg_on_implicit_task},
    {"IndexPartitionDesc", ignore},
    {"IndexSpaceDesc", lg_on_index_space},
    {"IndexSpaceEmptyDesc", lg_on_bounds},
    {"IndexSpacePointDesc", lg_on_bounds},
    {"IndexSpaceRectDesc", lg_on_bounds},
    {"IndexSpaceSizeDesc", lg_on_index_space_size},
    {"IndexSubSpaceDesc", ignore},
    {"InstCreateInfo", lg_on_instance},
    {"InstTimelineInfo", lg_on_instance},
    {"InstUsageInfo", lg_on_instance},
    {"InstanceReadyInfo", lg_on_instance_ready},
    {"InstanceRedistrictInfo", lg_on_instance_ready},
    {"LogicalRegionDesc", lg_on_region},
    {"MachineDesc", lg_on_machine},
    {"MakeValidInfo", lg_on_metadata_request},
    {"MapperCallDesc", lg_on_mapper_call_desc},
    {"MapperCallInfo", lg_on_mapper_call},
    {"MapperName", lg_on_mapper_name},
    {"MaxDimDesc", ignore},
    {"MemDesc", lg_on_memory},
    {"MessageDesc", lg_on_message_desc},
    {"MessageInfo", lg_on_message},
    {"MetaDesc", lg_on_meta_desc},
    {"MetaInfo", lg_on_meta_task},
    {"MetaWaitInfo", lg_on_wait},
    {"MultiTask", lg_on_index_launch},
    {"OpDesc", lg_on_op_desc},
    {"OperationInstance", lg_on_operation},
    {"PartDesc", ignore},
    {"PartitionInfo", lg_on_partition},
    {"PartitionInstInfo", ignore},
    {"PhysicalInstDimOrderDesc", lg_on_instance_dimension},
    {"PhysicalInstLayoutDesc", lg_on_instance_field},
    {"PhysicalInstRegionDesc", lg_on_instance_region},
    {"PhysicalInstanceSpaces", lg_on_instance_spaces},
    {"PhysicalInstanceUsage", lg_on_use},
    {"ProcDesc", lg_on_processor},
    {"ProcMDesc", ignore},
    {"ProfTaskInfo", lg_on_prof_task},
    {"Provenance", lg_on_provenance},
    {"ReservationAcquireInfo", lg_on_reservation},
    {"RuntimeCallDesc", lg_on_runtime_call_desc},
    {"RuntimeCallInfo", lg_on_runtime_call},
    {"RuntimeConfig", lg_on_config},
    {"SliceOwner", lg_on_slice},
    {"SpawnInfo", lg_on_spawn},
    {"TaskInfo", lg_on_task},
    {"TaskKind", lg_on_task_kind},
    {"TaskVariant", lg_on_task_variant},
    {"TaskWaitInfo", lg_on_wait},
    {"ZeroTime", ignore},
};

lg_handler *lg_find_handler(const char *name)
{
    for (size_t i = 0; i < CL_COUNT(handlers); i++) {
        if (strcmp(handlers[i].name, name) == 0)
            return handlers[i].handle;
    }
    return NULL;
}

lg_reader *lg_reader_new(cl_part *part, const cl_stream *stream)
{
    lg_reader *reader = calloc(1, sizeof *reader);
    if (reader) {
        reader->part = part;
        reader->stream = stream;
    }
    return reader;
}

static void finish_details(lg_reader *reader)
{
    if (!reader->details.size)
        return;
    reader->details.bytes[0] = '{'; /* in place of the first member's comma */
    cl_buffer_add_text(&reader->details, "}");
    reader->part->details = cl_part_text(reader->part, cl_buffer_text(&reader->details));
}

int lg_reader_finish(lg_reader *reader)
{
    static void (*const steps[])(lg_reader *) = {
        lg_finish_waits,     lg_finish_calls,      lg_finish_spawns,     lg_finish_transfers,
        lg_finish_instances, lg_finish_effects,    lg_finish_operations, lg_finish_spy,
        lg_finish_launches,  lg_finish_barriers,   lg_finish_extras,     lg_finish_places,
        finish_details,      lg_warn_if_no_events, lg_declare_traits,
    };
    reader->stream = NULL;
    for (size_t i = 0; i < CL_COUNT(steps) && !reader->part->failed; i++)
        steps[i](reader);
    return reader->part->failed ? -1 : 0;
}

void lg_reader_free(lg_reader *reader)
{
    if (!reader)
        return;
    cl_buffer_free(&reader->details);
    cl_intern_free(&reader->extra_notes);
    cl_vec_free(&reader->attachments);
    cl_intern_free(&reader->places);
    cl_intern_free(&reader->operation_notes);
    cl_map_free(&reader->backtraces);
    cl_map_free(&reader->instance_numbers);
    cl_vec_free(&reader->note);
    cl_vec_free(&reader->place_details);
    cl_vec_free(&reader->stray_waits);
    cl_vec_free(&reader->blocked);
    cl_vec_free(&reader->transfers);
    cl_vec_free(&reader->entries);
    cl_vec_free(&reader->own_entries);
    cl_vec_free(&reader->placed_entries);
    cl_vec_free(&reader->instances);
    cl_vec_free(&reader->instance_details);
    cl_vec_free(&reader->allocations);
    cl_vec_free(&reader->operations);
    cl_vec_free(&reader->uses);
    cl_vec_free(&reader->effects);
    cl_vec_free(&reader->barriers);
    cl_vec_free(&reader->spawns);
    cl_vec_free(&reader->implicit_tasks);
    cl_vec_free(&reader->lineage);
    free(reader);
}

void lg_warn(lg_reader *reader, const char *code, const char *cause)
{
    cl_part *part = reader->part;
    if (cl_warn_again(&part->warnings, code))
        return;
    if (reader->stream)
        cl_warn(&part->warnings, code, 1, "%s: byte %" PRId64 ": %s", part->source,
                cl_stream_offset(reader->stream), cause);
    else
        cl_warn(&part->warnings, code, 1, "%s: %s", part->source, cause);
}

bool lg_define(lg_reader *reader, cl_key key, uint32_t item)
{
    if (cl_part_define(reader->part, key, item))
        return true;
    lg_warn(reader, "repeated_event", "an event is defined twice; the first stands");
    return false;
}

void lg_add_words(lg_reader *reader, const uint64_t *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        lg_push(reader, &reader->note, words[i]);
}

uint32_t lg_end_note(lg_reader *reader)
{
    size_t count = reader->part->failed ? 0 : reader->note.count;
    reader->note.count = 0;
    return cl_part_attributes(reader->part, reader->note.items, count);
}

void lg_sort_details(lg_reader *reader, const lg_detail *details, size_t count, cl_pairs *sorted)
{
    for (size_t i = 0; i < count; i++)
        lg_push(reader, sorted, (cl_pair){(int64_t)details[i].owner, (int64_t)i});
    reader->part->failed |= cl_sort_pairs(sorted->items, sorted->count) != 0;
}
