/* Receives that threads post at the same time may reach MPI in any order, and the log cannot show
 * which. Taking them as their calls began could give one a message that was sent after it ended. So
 * they are numbered by when each had to have its message, which never does. */
#include <stdlib.h>

#include "importer/recording/mpi/model.h"

static const cl_side *side_at(const cl_mpi_calls *model, cl_pair entry)
{
    return &model->postings.items[entry.value].side;
}

/* The receives of one channel come in order of posting. Each must have its message before it is
 * done, and before any receive does that was posted after its own call had returned. */
static void number_channel(cl_mpi_calls *model, const cl_pair *receives, size_t count)
{
    const mpi_call *calls = model->calls.items;
    cl_pair *deadlines = malloc(2 * count * sizeof *deadlines);
    if (!deadlines) {
        model->part->failed = true;
        return;
    }
    cl_pair *earliest = deadlines + count; /* (posted, the first end of this or a later one) */
    for (size_t i = count; i--;) {
        const cl_side *side = side_at(model, receives[i]);
        int64_t end = side->done ? calls[side->done].stop : INT64_MAX;
        earliest[i] =
            (cl_pair){side->posted, i + 1 < count ? CL_MIN(end, earliest[i + 1].value) : end};
        size_t later = i + cl_pairs_lower_bound(earliest + i, count - i, calls[side->call].stop);
        bool shares_call = i + 1 < count && side_at(model, receives[i + 1])->call == side->call;
        if (shares_call)
            end = CL_MIN(end, deadlines[i + 1].key);
        deadlines[i] =
            (cl_pair){later < count ? CL_MIN(end, earliest[later].value) : end, receives[i].value};
    }
    model->part->failed |= cl_sort_pairs(deadlines, count) != 0;
    for (size_t i = 0; i < count; i++)
        model->postings.items[deadlines[i].value].side.turn = (uint32_t)i + 1;
    free(deadlines);
}

static bool is_receive(const mpi_posting *posting)
{
    return posting->side.sort == CL_RECEIVE && !posting->is_void;
}

static bool has_several_threads(const cl_mpi_calls *model)
{
    for (size_t i = 2; i < model->calls.count; i++) {
        if (model->calls.items[i].track != model->calls.items[1].track)
            return true;
    }
    return false;
}

void mpi_order_receives(cl_mpi_calls *model)
{
    if (!has_several_threads(model))
        return;
    cl_part *part = model->part;
    cl_pairs receives = {0};
    for (uint32_t i = 1; i < model->postings.count; i++) {
        const mpi_posting *posting = &model->postings.items[i];
        if (is_receive(posting))
            part->failed |= cl_vec_push(&receives, (cl_pair){posting->side.posted, i}) != 0;
    }
    part->failed |= cl_sort_pairs(receives.items, receives.count) != 0;
    for (size_t i = 0; i < receives.count; i++)
        receives.items[i].key =
            (int64_t)mpi_channel_of(&model->postings.items[receives.items[i].value]);
    part->failed |= cl_sort_pairs(receives.items, receives.count) != 0;
    for (size_t first = 0, end = 1; first < receives.count && !part->failed; first = end++) {
        while (end < receives.count && receives.items[end].key == receives.items[first].key)
            end++;
        number_channel(model, receives.items + first, end - first);
    }
    cl_vec_free(&receives);
}
