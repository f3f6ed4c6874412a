#include "analysis/what_if/typical.h"

#include <math.h>

#include "analysis/iterations/iterations.h"

/* Steady iterations that follow one another. */
typedef struct {
    int64_t first;
    int64_t count;
    int64_t start;
    int64_t stop;
    int64_t typical; /* the length of one */
} stretch;

/* Work overlaps the ends of a stretch, which matters least in the longest one. */
static stretch longest_stretch(const cl_iterations *iterations, const cl_scope *scope)
{
    stretch longest = {0};
    stretch current = {0};
    bool holds_all = true;
    for (size_t i = 0; i < iterations->list.count; i++) {
        const cl_iteration *own = &iterations->list.items[i];
        bool is_inside = own->start >= scope->start && own->stop <= scope->stop;
        holds_all &= is_inside || own->class == CL_WARM_UP;
        if (!is_inside || own->class != CL_STEADY) {
            current.count = 0;
            continue;
        }
        if (!current.count)
            current = (stretch){.first = (int64_t)i, .start = own->start};
        current.count++;
        current.stop = own->stop;
        if (current.count > longest.count)
            longest = current;
    }
    /* For the whole loop it is the length that the report gives. */
    if (longest.count)
        longest.typical =
            holds_all ? iterations->median : (longest.stop - longest.start) / longest.count;
    return longest;
}

static json_t *length_of_one(const stretch *steady, const json_t *prediction, const char *key)
{
    double change = json_number_value(json_object_get(prediction, key)) -
                    json_number_value(json_object_get(prediction, "recorded_ns"));
    double factor = fmax(1 + change / (double)(steady->stop - steady->start), 0);
    return json_integer(llround(fmin(factor * (double)steady->typical, (double)CL_MAX_TIME)));
}

static json_t *describe(const stretch *steady, const json_t *prediction)
{
    const cl_json_member members[] = {
        {"recorded_ns", json_integer(steady->typical)},
        {"predicted_ns", length_of_one(steady, prediction, "predicted_ns")},
        {"low_ns", length_of_one(steady, prediction, "low_ns")},
        {"high_ns", length_of_one(steady, prediction, "high_ns")},
        {"first_index", json_integer(steady->first)},
        {"iterations", json_integer(steady->count)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}

json_t *cl_what_if_typical(cl_reader *reader, const cl_what_if_request *request,
                           const json_t *whole, cl_progress *progress, cl_error *error)
{
    if (request->end_id || !request->count)
        return json_null();
    cl_iterations iterations;
    int status =
        cl_iterations_get(cl_reader_profile(reader), &request->scope, progress, &iterations, error);
    stretch steady = status ? (stretch){0} : longest_stretch(&iterations, &request->scope);
    cl_iterations_free(&iterations);
    if (steady.stop <= steady.start)
        return status ? NULL : json_null();
    if (steady.start == request->scope.start && steady.stop == request->scope.stop)
        return describe(&steady, whole);

    cl_what_if_request narrowed = *request;
    narrowed.scope = cl_scope_clamp(&request->scope, steady.start, steady.stop);
    json_t *prediction = cl_what_if(reader, &narrowed, progress, error);
    json_t *typical = prediction ? describe(&steady, prediction) : NULL;
    json_decref(prediction);
    return typical;
}
