#include "analysis/what_if/typical.h"

#include <math.h>

#include "analysis/iterations/iterations.h"

enum { STEADY_START, STEADY_STOP, LOOP_STOP }; /* the marks */

/* Work overlaps the ends of a stretch, which matters least in the longest one. */
static cl_steady longest_stretch(const cl_iterations *iterations, const cl_scope *scope)
{
    cl_steady longest = {0};
    cl_steady current = {0};
    bool holds_all = (int64_t)iterations->list.count == iterations->run_count;
    for (size_t i = 0; i < iterations->list.count; i++) {
        const cl_iteration *own = &iterations->list.items[i];
        bool is_inside = own->start >= scope->start && own->stop <= scope->stop;
        holds_all &= is_inside || own->class == CL_WARM_UP;
        if (!is_inside || own->class != CL_STEADY) {
            current.count = 0;
            continue;
        }
        if (!current.count)
            current = (cl_steady){.first = own->index, .start = own->start};
        current.count++;
        current.stop = own->stop;
        if (current.count > longest.count)
            longest = current;
    }
    if (longest.stop <= longest.start)
        return (cl_steady){0};
    /* For the whole loop it is the length that the report gives. */
    longest.typical =
        holds_all ? iterations->median : (longest.stop - longest.start) / longest.count;
    longest.loop_stop = cl_vec_last(&iterations->list)->stop;
    return longest;
}

int cl_steady_find(const cl_profile *profile, const cl_scope *scope, cl_progress *progress,
                   cl_steady *steady, cl_error *error)
{
    cl_iterations iterations;
    int status = cl_iterations_get(profile, scope, progress, &iterations, error);
    *steady = status ? (cl_steady){0} : longest_stretch(&iterations, scope);
    cl_iterations_free(&iterations);
    return status;
}

void cl_steady_place_marks(const cl_steady *steady, cl_mark *marks)
{
    marks[STEADY_START].time = steady->count ? steady->start : CL_NO_TIME;
    marks[STEADY_STOP].time = steady->count ? steady->stop : CL_NO_TIME;
    marks[LOOP_STOP].time = steady->count ? steady->loop_stop : CL_NO_TIME;
}

static cl_estimate difference(cl_estimate later, cl_estimate earlier)
{
    return cl_estimate_add(later, (cl_estimate){-earlier.low, -earlier.likely, -earlier.high});
}

static int64_t within(int64_t change, cl_estimate bounds)
{
    return CL_MAX(CL_MIN(change, bounds.high), bounds.low);
}

/* The part of a change that the bounds cannot account for, times a share. */
static int64_t share_beyond(int64_t change, cl_estimate bounds, double share)
{
    return llroundl((long double)share * (change - within(change, bounds)));
}

/* The run's end may move otherwise than the iterations' ends do: work that none of them waits for
 * may come to end the run, and the range has allowances for the whole run only. Unless scaled work
 * after the loop accounts for that, the stretch gets as much of it as it has of the scaled work. */
static cl_estimate share_of_rest(const cl_steady *steady, const cl_changes *changes,
                                 cl_estimate rest)
{
    const cl_profile *profile = changes->graph->profile;
    cl_estimate own = cl_change_bounds(changes, steady->start, steady->stop);
    cl_estimate all = cl_change_bounds(changes, profile->start, steady->loop_stop);
    cl_estimate after = cl_change_bounds(changes, steady->loop_stop, profile->stop);
    double share =
        fmin(((double)own.high - (double)own.low) / fmax((double)all.high - (double)all.low, 1), 1);
    return (cl_estimate){share_beyond(rest.low, after, share),
                         share_beyond(rest.likely, after, share),
                         share_beyond(rest.high, after, share)};
}

cl_estimate cl_steady_change(const cl_steady *steady, const cl_changes *changes,
                             const cl_mark *marks, cl_estimate end_delay)
{
    if (!steady->count)
        return (cl_estimate){0};
    if (steady->start == changes->scope.start && steady->stop == changes->scope.stop)
        return end_delay;
    cl_estimate change = {0};
    cl_estimate rest = end_delay;
    bool are_reached = marks[STEADY_START].point.slot && marks[STEADY_STOP].point.slot &&
                       marks[LOOP_STOP].point.slot;
    if (are_reached) {
        change = difference(marks[STEADY_STOP].delay, marks[STEADY_START].delay);
        rest = difference(end_delay, marks[LOOP_STOP].delay);
    }
    cl_estimate between_marks = change;
    change = cl_estimate_add(change, share_of_rest(steady, changes, rest));
    if (are_reached) {
        /* The rest may also have nothing to do with the loop. */
        change.low = CL_MIN(change.low, between_marks.likely);
        change.high = CL_MAX(change.high, between_marks.likely);
    }

    /* A lead that was won before the stretch may be lost in it, but that is no change of its own.
     */
    cl_estimate bounds = cl_change_bounds(changes, steady->start, steady->stop);
    int64_t likely = within(change.likely, bounds);
    return (cl_estimate){CL_MIN(within(change.low, bounds), likely), likely,
                         CL_MAX(within(change.high, bounds), likely)};
}

static json_t *length_of_one(const cl_steady *steady, int64_t change)
{
    double factor = fmax(1 + (double)change / (double)(steady->stop - steady->start), 0);
    return json_integer(llround(fmin(factor * (double)steady->typical, (double)CL_MAX_TIME)));
}

json_t *cl_steady_json(const cl_steady *steady, cl_estimate change)
{
    if (!steady->count)
        return json_null();
    const cl_json_member members[] = {
        {"recorded_ns", json_integer(steady->typical)},
        {"predicted_ns", length_of_one(steady, change.likely)},
        {"low_ns", length_of_one(steady, change.low)},
        {"high_ns", length_of_one(steady, change.high)},
        {"first_index", json_integer(steady->first)},
        {"iterations", json_integer(steady->count)},
        {0},
    };
    return cl_json_extend(json_object(), members);
}
