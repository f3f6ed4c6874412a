/* The last phase for one node: whatever depends on the other logs. */
#include "importer/builder/steps.h"

typedef struct {
    cl_build *build;
    cl_node_build *node;
    int64_t undescribed[2][CL_UNDESCRIBED_SORTS]; /* counted apart by the jobs for attributes and
                                                     for names */
} finishing;

/* `ready` tells the analysis that the event cannot have happened before its time. Without it, the
 * time is only an estimate. */
static void add_event(cl_batch *batch, int64_t id, int64_t time, uint32_t name, bool is_exact)
{
    cl_interval event = {id,
                         time,
                         time,
                         CL_NO_TIME,
                         is_exact ? time : CL_NO_TIME,
                         .name = name,
                         .kind = CL_KIND_EVENT};
    cl_batch_add_interval(batch, &event);
}

static int write_events(cl_build *build, cl_node_build *node, cl_error *error)
{
    cl_part *part = &node->part;
    if (cl_stash_get(&build->stash, &part->events, &node->parked_events, error))
        return -1;
    cl_batch *batch = cl_batch_begin(build->writer);
    for (size_t i = 1; i < part->events.count; i++) {
        const cl_event *event = &part->events.items[i];
        if (event->index)
            add_event(batch, cl_id(part->node, event->index), event->at,
                      node->event_names[event->sort],
                      event->sort != CL_EVENT_BARRIER && event->sort != CL_EVENT_JOIN);
    }
    for (size_t i = 0; i < node->wanted.count; i++) {
        const cl_wanted *wanted = &node->wanted.items[i];
        if (wanted->stub)
            add_event(batch, cl_id(part->node, wanted->stub), wanted->time,
                      wanted->found ? node->shared_event_name : node->unknown_event_name, false);
    }
    for (size_t i = 0; i < part->ready_made.events.count; i++)
        cl_batch_add_interval(batch, &part->ready_made.events.items[i]);
    cl_vec_free(&part->events);
    cl_vec_free(&part->ready_made.events);
    return cl_batch_end(batch, error);
}

static int write_notes(finishing *finish, bool names, cl_error *error)
{
    cl_build *build = finish->build;
    cl_part *part = &finish->node->part;
    cl_intern *notes = names ? &part->names : &part->attributes;
    cl_describer *describe = names ? build->describe_name : build->describe_attributes;
    cl_glossary glossary = {&part->dictionary, &build->dictionary, finish->undescribed[names]};
    cl_buffer text = {0};
    cl_batch *batch = cl_batch_begin(build->writer);
    for (uint32_t number = 1; number <= cl_intern_count(notes) && !text.failed; number++) {
        const uint64_t *note = cl_intern_get(notes, number);
        text.size = 0;
        if (note[0])
            describe(&glossary, note, cl_intern_size(notes, number) / sizeof *note, &text);
        else
            cl_buffer_add_text(&text, cl_intern_get(&part->texts, (uint32_t)note[1]));
        const char *content = cl_buffer_text(&text);
        if (content && names)
            cl_batch_add_name(batch, cl_id(part->node, number), content, text.size);
        else if (content)
            cl_batch_add_attributes(batch, cl_id(part->node, number), content, text.size);
    }
    int status = text.failed ? cl_fail_memory(error) : 0;
    cl_buffer_free(&text);
    cl_intern_free(notes);
    return status | cl_batch_end(batch, error);
}

enum { JOB_EFFECTS, JOB_EVENTS, JOB_OPERATIONS, JOB_NAMES, JOB_ATTRIBUTES, JOB_FIRST_CHUNK };

static int run_job(void *context, size_t job, cl_error *error)
{
    finishing *finish = context;
    switch (job) {
    case JOB_EFFECTS:
        return cl_write_effects(finish->build, finish->node, error);
    case JOB_EVENTS:
        return write_events(finish->build, finish->node, error);
    case JOB_OPERATIONS:
        return cl_write_operations(finish->build, finish->node, error);
    case JOB_NAMES:
        return write_notes(finish, true, error);
    case JOB_ATTRIBUTES:
        return write_notes(finish, false, error);
    default:
        return cl_write_dependencies(finish->build, finish->node, job - JOB_FIRST_CHUNK, error);
    }
}

static void warn_of_undescribed(const finishing *finish)
{
    static const struct {
        const char *code;
        const char *cause;
    } sorts[CL_UNDESCRIBED_SORTS] = {
        {"undescribed_name", "no log names some tasks, calls or ranges; they go by their numbers"},
        {"undescribed_memory",
         "no log describes some memories of copies or fills; they have no kind"},
        {"undescribed_instance",
         "no log describes some instances of copies or fills; they go by their ids"},
    };
    cl_part *part = &finish->node->part;
    for (size_t i = 0; i < CL_COUNT(sorts); i++) {
        int64_t count = finish->undescribed[0][i] + finish->undescribed[1][i];
        if (count)
            cl_warn(&part->warnings, sorts[i].code, count, "%s: %s", part->source, sorts[i].cause);
    }
}

int cl_finish_node(cl_build *build, cl_node_build *node, cl_error *error)
{
    finishing finish = {.build = build, .node = node};
    int status = cl_parallel_for(build->workers, JOB_FIRST_CHUNK + node->chunks.count, run_job,
                                 &finish, error);
    warn_of_undescribed(&finish);
    for (size_t i = 0; i < node->chunks.count; i++)
        cl_vec_free(&node->chunks.items[i].edges);
    cl_vec_free(&node->wanted);
    cl_vec_free(&node->linked);
    cl_vec_free(&node->outgoing);
    cl_dictionary_free(&node->part.dictionary);
    return status;
}
