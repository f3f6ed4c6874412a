/* What rules may ask of the run, and how they word their verdicts. */
#include <string.h>

#include "analysis/findings/audit.h"
#include "analysis/findings/loop/loop.h"
#include "analysis/part/carried.h"
#include "analysis/ranks/places.h"
#include "base/text.h"

cl_seen_step cl_see_step(cl_graph *graph, const cl_step *step)
{
    cl_vertex_slot slot = cl_graph_slot(graph, step->about_id);
    return (cl_seen_step){{step->start, step->stop, step->about_id},
                          slot,
                          *cl_vertex_at(graph, slot),
                          step->gap,
                          step->doubt};
}

cl_vertex_slot cl_wait_before_step(cl_graph *graph, const cl_seen_step *step)
{
    int64_t time = step->stretch.start;
    cl_vertex_slot slot = cl_point_at(graph, step->slot, time).slot;
    const cl_vertex *wait = cl_vertex_at(graph, slot);
    if (wait->kind == CL_KIND_READY && wait->stop == time) {
        time = wait->start;
        wait = cl_vertex_at(graph, --slot);
    }
    return wait->kind == CL_KIND_BLOCKED && wait->stop == time ? slot : 0;
}

static cl_visit copy_step(void *context, const cl_step *step)
{
    *(cl_step *)context = *step;
    return CL_STOP;
}

bool cl_inquiry_step_at(cl_inquiry *inquiry, int64_t time, cl_seen_step *step)
{
    cl_graph *graph = inquiry->graph;
    cl_step found = {0};
    if (cl_path_step_at(inquiry->path, CL_PATH_FULL, time, copy_step, &found, &graph->error))
        graph->failed = true;
    *step = cl_see_step(graph, &found);
    return found.start < found.stop && !graph->failed;
}

void cl_advise_on_cut(const cl_inquiry *inquiry, cl_verdict *verdict)
{
    if (cl_profile_is_cut(inquiry->graph->profile) &&
        !inquiry->path->heads[CL_PATH_FULL].is_carried)
        verdict->advice = "This profile is a cut, which lacks the causes that lay outside it. "
                          "Ask the whole run's profile instead, and choose the same part of it "
                          "with --start, --stop and --nodes.";
}

cl_subject cl_subject_of_work(cl_inquiry *inquiry, cl_vertex_slot slot, int64_t stop)
{
    return inquiry->has_ranks ? cl_place_of(&inquiry->subjects, slot, stop)
                              : cl_subject_of(&inquiry->subjects, slot);
}

/* A long name is cut, but only where no other shares it. */
static void say_name_to_scale(cl_inquiry *inquiry, cl_buffer *text, const char *name)
{
    enum { SHORT_ENOUGH = 80 };
    size_t length = strlen(name);
    if (length > SHORT_ENOUGH) {
        size_t telling = cl_names_telling_length(&inquiry->names, name);
        length = CL_MAX(telling, (size_t)SHORT_ENOUGH);
    }
    while ((name[length] & 0xC0) == 0x80) /* inside a character of UTF-8 */
        length++;
    cl_text_add_in_quotes(text, name, length);
    cl_buffer_add_text(text, name[length] ? CL_ELLIPSIS : "");
}

void cl_advise_what_if(cl_inquiry *inquiry, cl_verdict *verdict, double factor)
{
    cl_buffer *text = &verdict->own_advice;
    const char *name = cl_names_text(&inquiry->names, verdict->subject.name);
    const char *line = cl_short_source(inquiry, verdict->subject.source);
    cl_buffer_printf(text, "%s To predict the gain: what-if --scale '", verdict->advice);
    if (cl_is_place(&inquiry->names, verdict->subject)) {
        cl_text_add_in_quotes(text, name, strlen(name));
        cl_buffer_add_text(text, *line ? " at " : "");
    } else if (*line) {
        cl_buffer_add_text(text, "source:");
    } else {
        say_name_to_scale(inquiry, text, name);
    }
    cl_text_add_in_quotes(text, line, strlen(line));
    cl_buffer_printf(text, "=%.2g'", factor);
}

void cl_add_note(cl_inquiry *inquiry, cl_verdict *verdict, cl_buffer *text, cl_stretch link)
{
    int status = !cl_buffer_text(text) || cl_vec_push(&verdict->notes, (cl_note){*text, link});
    cl_graph_allocated(inquiry->graph, status);
    if (status)
        cl_buffer_free(text);
    *text = (cl_buffer){0};
}

int64_t cl_cost_of(const cl_inquiry *inquiry, int64_t time)
{
    return inquiry->loop ? time / inquiry->loop->count : time;
}

void cl_say_cost(const cl_inquiry *inquiry, cl_buffer *text, int64_t time)
{
    cl_buffer_printf(text, "%s of %s", cl_duration_text(cl_cost_of(inquiry, time)).text,
                     inquiry->loop ? "each iteration" : "the critical path");
}

void cl_say_name(cl_buffer *text, const char *name)
{
    enum { LONGEST = 80 }; /* bytes; a kernel's name may have thousands */
    int length = (int)strnlen(name, LONGEST);
    while (length && (name[length] & 0xC0) == 0x80) /* inside a character of UTF-8 */
        length--;
    cl_buffer_printf(text, "%.*s%s", length, name, name[length] ? "…" : "");
}

const char *cl_short_source(const cl_inquiry *inquiry, uint32_t source)
{
    const char *text = cl_names_text(&inquiry->names, source);
    const char *slash = strrchr(text, '/');
    return slash && slash[1] ? slash + 1 : text;
}

void cl_say_subject(const cl_inquiry *inquiry, cl_buffer *text, cl_subject subject)
{
    const char *name = cl_names_text(&inquiry->names, subject.name);
    const char *line = cl_short_source(inquiry, subject.source);
    cl_say_name(text, name);
    if (!strstr(name, line)) {
        cl_buffer_add_text(text, " at ");
        cl_say_name(text, line);
    }
}
