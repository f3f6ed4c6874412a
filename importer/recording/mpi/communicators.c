/* Gives each communicator a number that all its members arrive at by themselves. It is a hash of
 * the parent, of the members, and of how many such ones came before. MPI_COMM_WORLD is 0, and each
 * rank's MPI_COMM_SELF is the rank plus 1. */
#include <xxhash.h>

#include "importer/recording/mpi/model.h"

enum { WORLD_NUMBER = 0, FIRST_SELF_NUMBER = 1, NUMBER_BITS = 48 };

uint32_t mpi_communicator_of(const cl_mpi_calls *model, uint64_t handle)
{
    uint32_t found = cl_map_get(&model->communicator_numbers, handle);
    return model->communicators.items[found].is_freed ? 0 : found;
}

void mpi_free_communicator(cl_mpi_calls *model, uint64_t handle)
{
    model->communicators.items[mpi_communicator_of(model, handle)].is_freed = true;
}

static void add_series(cl_mpi_calls *model, mpi_group *group, int32_t rank, int32_t step,
                       int64_t count)
{
    if (count <= 0 || count > CL_MAX_NODES - group->size)
        return;
    if (!group->series_count)
        group->first_series = (uint32_t)model->series.count;
    if (cl_vec_push(&model->series, (mpi_series){group->size, rank, step})) {
        model->part->failed = true;
        return;
    }
    int64_t words[] = {rank, step, count};
    group->hash = XXH3_64bits_withSeed(words, sizeof words, group->hash);
    group->series_count++;
    group->size += (int32_t)count;
}

static mpi_group read_group(cl_mpi_calls *model, const mpi_call *call, cl_rec_mpi_sort sort)
{
    mpi_group group = {0};
    for (const mpi_note *note = mpi_first_note(model, call); note;
         note = mpi_next_note(model, note)) {
        if (note->sort == sort)
            add_series(model, &group, note->is.peer, note->is.tag, note->is.size);
    }
    return group;
}

int32_t mpi_job_rank(const cl_mpi_calls *model, uint32_t communicator, int32_t place)
{
    const mpi_communicator *known = &model->communicators.items[communicator];
    const mpi_group *group = known->remote.size ? &known->remote : &known->own;
    if (place < 0 || place >= group->size)
        return CL_UNSTATED;
    const mpi_series *series = &model->series.items[group->first_series];
    for (uint32_t count = group->series_count; count > 1; count -= count / 2) {
        if (series[count / 2].first_place <= place)
            series += count / 2;
    }
    int64_t rank = series->first_rank + (int64_t)(place - series->first_place) * series->step;
    return rank >= 0 && rank < CL_MAX_NODES ? (int32_t)rank : CL_UNSTATED;
}

static uint32_t add_communicator(cl_mpi_calls *model, uint64_t handle, mpi_communicator made)
{
    uint32_t added = mpi_add(model, communicators, made);
    mpi_put(model, &model->communicator_numbers, handle, added);
    return added;
}

void mpi_start_world(cl_mpi_calls *model, const mpi_call *call)
{
    const cl_rec_mpi_note *world = mpi_find_note(model, call, CL_REC_MPI_WORLD);
    const cl_rec_mpi_note *self = mpi_find_note(model, call, CL_REC_MPI_SELF);
    if (model->world || !world || !self || world->peer < 0 || world->peer >= world->tag ||
        world->tag > CL_MAX_NODES)
        return;
    mpi_communicator all = {WORLD_NUMBER, .place = world->peer};
    mpi_communicator alone = {.number = FIRST_SELF_NUMBER + world->peer};
    add_series(model, &all.own, 0, 1, world->tag);
    add_series(model, &alone.own, world->peer, 0, 1);
    model->world = add_communicator(model, world->handle, all);
    add_communicator(model, self->handle, alone);

    cl_sides *sides = &model->part->sides;
    sides->job = cl_mix((uint64_t)world->size) + (uint64_t)world->tag;
    sides->rank = world->peer;
    sides->has_rank = true;
}

uint32_t mpi_make_communicator(cl_mpi_calls *model, const mpi_call *call, uint32_t parent)
{
    const cl_rec_mpi_note *note = mpi_find_note(model, call, CL_REC_MPI_MADE);
    if (!note || (!parent && mpi_form_of(call) != CL_MPI_CONVENE))
        return 0;
    mpi_communicator made = model->communicators.items[parent];
    if (mpi_form_of(call) != CL_MPI_DUPLICATE) {
        made.own = read_group(model, call, CL_REC_MPI_MEMBERS);
        made.remote = read_group(model, call, CL_REC_MPI_REMOTE_MEMBERS);
        made.place = note->peer;
    }
    if (made.place < 0 || made.place >= made.own.size)
        return 0;

    /* The two groups of an inter-communicator see each other the other way round. */
    uint64_t origin[] = {parent ? (uint64_t)made.number : UINT64_MAX,
                         made.own.hash + made.remote.hash, (uint64_t)note->tag};
    uint64_t hash = XXH3_64bits(origin, sizeof origin);
    uint32_t count = cl_map_get(&model->made_counts, hash) + 1;
    mpi_put(model, &model->made_counts, hash, count);
    made.number = (int64_t)(XXH3_64bits_withSeed(&hash, sizeof hash, count) >> (64 - NUMBER_BITS));
    made.turns = 0;
    made.is_freed = false;
    return add_communicator(model, note->handle, made);
}
