/* Adds the calls to the part as ranges, and the postings as sides. */
#include <stdio.h>

#include "base/json.h"
#include "importer/ranks/ranks.h"
#include "importer/recording/mpi/model.h"
#include "schema/mpi_calls.h"

#define BLIND_SUFFIX " (not followed)"

/* A call's attributes are a note of these words. The first three are the term for its place in the
 * program, as in the notes of importer/openmp/. It has the side's only if it posted one. */
enum { NOTE_POLLS = CL_OMP_PLACE_WORDS, NOTE_SIDE, NOTE_WORDS = NOTE_SIDE + CL_SIDE_NOTE_WORDS };

void cl_mpi_describe_attributes(const cl_glossary *glossary, const uint64_t *note, size_t count,
                                cl_buffer *out)
{
    cl_omp_describe_attributes(glossary, note, CL_MIN(count, (size_t)CL_OMP_PLACE_WORDS), out);
    if (count <= NOTE_POLLS || out->failed)
        return;
    out->size--; /* this reopens the object, which has the address at least */
    if (note[NOTE_POLLS] > 1)
        cl_json_add_integer(out, ",\"polls\":", (int64_t)CL_MIN(note[NOTE_POLLS], INT64_MAX));
    if (count == NOTE_WORDS)
        cl_side_add_members(out, note + NOTE_SIDE);
    cl_buffer_add_text(out, "}");
}

static uint32_t attributes_of(cl_mpi_calls *model, const mpi_call *call)
{
    uint64_t note[NOTE_WORDS] = {[NOTE_POLLS] = call->polls};
    cl_omp_note_place(model->threads, call->code, note);
    if (call->shown_posting)
        cl_side_note(&model->postings.items[call->shown_posting].side, note + NOTE_SIDE);
    return cl_part_attributes(model->part, note, call->shown_posting ? NOTE_WORDS : NOTE_SIDE);
}

typedef enum { FOLLOWED, BLIND, UNENDED, SIGHTS } sight;

static void declare_blind(cl_part *part, const char *name, bool is_part)
{
    cl_part_declare(part, &(cl_trait){CL_TRAIT_BLIND, name, CL_KIND_RANGE, .is_part = is_part}, 1);
}

/* A role goes by a name, so a call that is blind only this time gets a name of its own. */
static uint32_t add_name(cl_part *part, const mpi_call *call, sight seen)
{
    cl_mpi_form form = mpi_form_of(call);
    const char *suffix = seen == UNENDED ? CL_MPI_UNENDED : "";
    if (seen == BLIND && form != CL_MPI_UNFOLLOWED)
        suffix = BLIND_SUFFIX;
    char name[80];
    snprintf(name, sizeof name, "%s%s", cl_mpi_row_of(call->number)->name, suffix);
    if (seen != FOLLOWED)
        declare_blind(part, *suffix ? suffix : name, *suffix);
    if ((form == CL_MPI_INIT || form == CL_MPI_FINALIZE) && seen != UNENDED)
        cl_part_declare(part, &(cl_trait){CL_TRAIT_SET_UP, name, .kind = CL_KIND_RANGE}, 1);
    return cl_part_plain_name(part, name);
}

static uint32_t name_lead_up(cl_part *part, sight seen)
{
    if (seen == FOLLOWED)
        return cl_part_plain_name(part, CL_MPI_LEAD_UP);
    declare_blind(part, CL_MPI_BLIND_LEAD_UP, false);
    return cl_part_plain_name(part, CL_MPI_BLIND_LEAD_UP);
}

static sight sight_of(const cl_mpi_calls *model, const mpi_call *call)
{
    cl_mpi_form form = mpi_form_of(call);
    if (!call->has_ended && form != CL_MPI_LOCAL)
        return UNENDED;
    return call->is_blind || !model->world || form == CL_MPI_UNFOLLOWED ? BLIND : FOLLOWED;
}

/* Work between polls for something that is not followed may have been a wait for it. */
static void pass_blindness_to_lead_ups(cl_mpi_calls *model)
{
    for (size_t i = 1; i < model->calls.count; i++) {
        const mpi_call *call = &model->calls.items[i];
        if (call->lead_up)
            model->calls.items[call->lead_up].is_blind = sight_of(model, call) != FOLLOWED;
    }
}

static void add_calls(cl_mpi_calls *model)
{
    cl_part *part = model->part;
    uint32_t names[CL_MPI_CALL_COUNT + 1][SIGHTS] = {0}; /* by number, or last for a lead-up */
    pass_blindness_to_lead_ups(model);
    for (size_t i = 1; i < model->calls.count && !part->failed; i++) {
        mpi_call *call = &model->calls.items[i];
        sight seen = sight_of(model, call);
        uint32_t *name = &names[call->is_lead_up ? CL_MPI_CALL_COUNT : call->number][seen];
        if (!*name)
            *name = call->is_lead_up ? name_lead_up(part, seen) : add_name(part, call, seen);
        cl_style style = {.kind = CL_KIND_RANGE,
                          .track = call->track,
                          .name = *name,
                          .attributes = attributes_of(model, call)};
        call->item =
            cl_part_add_nested(part, cl_part_style(part, style), call->start, call->stop, 0, 0);
        if (seen == BLIND && !call->is_lead_up &&
            !cl_warn_again(&part->warnings, "mpi_not_followed"))
            cl_warn(&part->warnings, "mpi_not_followed", 1,
                    "the recording does not show whom some calls wait for, such as %s; the path is "
                    "blind in them",
                    cl_mpi_row_of(call->number)->name);
    }
}

static uint32_t completion_of(cl_mpi_calls *model, uint32_t number)
{
    mpi_call *call = &model->calls.items[number];
    if (number && !call->completion)
        call->completion = cl_part_add_completion(
            model->part, (cl_completion){call->start, call->stop, .call = call->item,
                                         .lead_up = model->calls.items[call->lead_up].item});
    return call->completion;
}

void mpi_emit(cl_mpi_calls *model)
{
    cl_part *part = model->part;
    add_calls(model);
    for (size_t i = 1; i < model->postings.count && !part->failed; i++) {
        if (model->postings.items[i].is_void)
            continue;
        cl_side side = model->postings.items[i].side;
        side.call = model->calls.items[side.call].item;
        side.done = completion_of(model, side.done);
        side.probe = completion_of(model, side.probe);
        cl_part_add_side(part, side);
    }
    if (model->world)
        cl_part_declare_mpi(part);
    else
        cl_part_declare(part, &(cl_trait){CL_TRAIT_PROGRAMMING_MODEL, .value = CL_USES_MPI}, 1);
}
