#include "schema/slicer.h"

void cl_slicer_init(cl_slicer *slicer, cl_segment_visitor *visit, void *context, cl_error *error)
{
    *slicer =
        (cl_slicer){.visit = visit, .context = context, .error = error, .position = INT64_MIN};
}

void cl_slicer_free(cl_slicer *slicer)
{
    cl_vec_free(&slicer->open);
}

cl_visit cl_slicer_flush(cl_slicer *slicer, int64_t before, int64_t next_start)
{
    while (slicer->open.count && slicer->position < before) {
        const cl_box *top = cl_vec_last(&slicer->open);
        int64_t stop = CL_MIN(top->stop, next_start);
        if (stop > slicer->position) {
            cl_segment segment = cl_box_segment(top, slicer->position, stop);
            slicer->position = stop;
            cl_visit verdict = slicer->visit(slicer->context, &segment);
            if (verdict != CL_CONTINUE)
                return verdict;
        }
        /* One that ends just as the next starts may still be the parent of that. */
        if (top->stop >= next_start)
            break;
        slicer->open.count--;
    }
    return CL_CONTINUE;
}

cl_visit cl_slicer_add(cl_slicer *slicer, const cl_box *box)
{
    cl_visit verdict = cl_slicer_flush(slicer, box->start, box->start);
    if (verdict != CL_CONTINUE)
        return verdict;
    while (slicer->open.count && cl_vec_last(&slicer->open)->index != box->parent)
        slicer->open.count--;
    if (cl_vec_push(&slicer->open, *box))
        return cl_fail_memory(slicer->error);
    slicer->position = CL_MAX(slicer->position, box->start);
    if (box->stop > box->start)
        return CL_CONTINUE;
    cl_segment instant = cl_box_segment(box, slicer->position, slicer->position);
    return slicer->visit(slicer->context, &instant);
}
