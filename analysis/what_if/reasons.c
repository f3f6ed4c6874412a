#include "analysis/what_if/reasons.h"

#include "base/text.h"

/* A doubt is worth words if it adds this part of the run to the range. */
enum { NOTABLE_PARTS = 100 };

/* Frees the message. */
static json_t *add_reason(json_t *list, const char *code, cl_buffer *message)
{
    json_t *reason = json_pack("{ssss}", "code", code, "message", cl_buffer_text(message));
    cl_buffer_free(message);
    return cl_json_append(list, reason);
}

static json_t *add_little_known(json_t *list, const cl_path_head *path, bool is_cut)
{
    cl_buffer message = {0};
    cl_buffer_printf(&message,
                     "%s explain only %s of the critical path's %s, so the prediction is "
                     "little more than a guess: go by the range.",
                     is_cut ? "The dependencies that this cut keeps" : "The logs",
                     cl_duration_text(path->explained).text, cl_duration_text(path->time).text);
    return add_reason(list, "little_known", &message);
}

static json_t *add_unexplained(json_t *list, const cl_path_head *path, int64_t width)
{
    int64_t doubted = path->stalled + path->blind + path->inferred + path->unsure + path->absent;
    const struct {
        int64_t time;
        const char *sort;
    } parts[] = {
        {path->time - path->explained - doubted, "in gaps of unknown cause"},
        {path->stalled, "in stalls"},
        {path->blind, "beside threads or ranks that nothing links to it"},
        {path->inferred, "on inferred steps"},
        {path->unsure, "on steps that may not be critical"},
        {path->absent, "in calls with ranks that are not in the profile"},
    };
    cl_buffer message = {0};
    size_t listed = 0;
    for (size_t i = 0; i < CL_COUNT(parts); i++) {
        if (parts[i].time > path->time / NOTABLE_PARTS)
            cl_buffer_printf(&message, "%s %s %s", listed++ ? "," : "The path spends",
                             cl_duration_text(parts[i].time).text, parts[i].sort);
    }
    if (!listed)
        cl_buffer_add_text(&message,
                           "The recorded path is explained, but the chains that may take its "
                           "place have stalls or gaps of unknown cause");
    cl_buffer_printf(&message,
                     ". That time may or may not have been a wait for the scaled work, which makes "
                     "the range %s wide.",
                     cl_duration_text(width).text);
    return add_reason(list, "unexplained", &message);
}

static json_t *add_absent(json_t *list, const cl_path_head *path)
{
    cl_buffer message = {0};
    cl_buffer_printf(&message,
                     "%s of the path may be waits for ranks that are not in the profile. The "
                     "prediction keeps those calls as long as they were, which holds only if the "
                     "other ranks change as much as these do.",
                     cl_duration_text(path->absent).text);
    return add_reason(list, "absent_rank", &message);
}

json_t *cl_range_reasons(const cl_path_head *path, bool is_cut, const cl_range_widths *widths)
{
    int64_t notable = path->time / NOTABLE_PARTS;
    json_t *list = json_array();
    if (path->explained < path->time / 2)
        list = add_little_known(list, path, is_cut);
    if (path->absent > notable)
        list = add_absent(list, path);
    if (widths->unexplained > notable)
        list = add_unexplained(list, path, widths->unexplained);
    const struct {
        const char *code;
        int64_t width;
        const char *doubt;
    } choices[] = {
        {"unknown_schedule", widths->moving.schedule,
         "The logs do not give a loop's schedule, as LLVM 14's do not. The prediction takes it to "
         "be "
         "static, and a dynamic one"},
        {"unknown_mapping", widths->moving.processors,
         "The logs do not say whether the mapper lets a task run on any processor of its group. "
         "The "
         "prediction keeps each on its own, and sharing them"},
        {"unknown_order", widths->moving.order,
         widths->moving.of_processors ? "A processor may take its ready tasks in another order, or "
                                        "keep the recorded one. That"
                                      : "Threads may take tasks, locks and `single` blocks in "
                                        "another order, and the logs do "
                                        "not show how large a loop's chunks are. That"},
        {"unmoved_tasks", widths->nested_tasks,
         "The logs show tasks only as parts of their threads, so the prediction keeps each where "
         "it ran. In a rerun a free thread takes them, which at most"},
        {"overtaking", widths->overtaking,
         "Shorter gaps off the critical path may let work overtake other work in a queue. The "
         "logs do not say whether it can, and that"},
        {"any_sender", widths->senders,
         "A rank takes whichever message comes first, as with MPI_ANY_SOURCE or MPI_Waitany. The "
         "logs do not say whether work follows the rank that asks for it, nor whether it then "
         "takes as long. That"},
        {"shared_cores", widths->cores,
         "Ranks on the path waited for a core, as when there are more ranks than "
         "cores. The prediction keeps those delays, but a rerun has others, which"},
    };
    for (size_t i = 0; i < CL_COUNT(choices); i++) {
        if (choices[i].width <= notable)
            continue;
        cl_buffer message = {0};
        cl_buffer_printf(&message, "%s would make a difference of %s.", choices[i].doubt,
                         cl_duration_text(choices[i].width).text);
        list = add_reason(list, choices[i].code, &message);
    }
    return list;
}
