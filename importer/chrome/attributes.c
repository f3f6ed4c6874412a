/* Args are most of a trace and seldom repeat, so they go to the profile as they come. */
#include <assert.h>

#include "importer/chrome/model.h"

enum { MOST_RECENT_BYTES = 1 << 20 };

void chrome_add_members(cl_buffer *out, const chrome_event *event)
{
    if (cl_tidy_unquoted(event->cat).size) {
        cl_buffer_add_text(out, ",\"cat\":");
        cl_buffer_add(out, event->cat.bytes, event->cat.size);
    }
    cl_tidy args = event->args;
    if (cl_tidy_is_object(args) && args.size > 2) {
        cl_buffer_add(out, ",", 1);
        cl_buffer_add(out, args.bytes + 1, args.size - 2);
    } else if (args.size && !cl_tidy_is_object(args) && !cl_tidy_is(args, "null")) {
        cl_buffer_add_text(out, ",\"args\":");
        cl_buffer_add(out, args.bytes, args.size);
    }
}

static void *write_full(void *argument)
{
    chrome_attributes *attributes = argument;
    const cl_intern *full = &attributes->full;
    for (uint32_t number = 1; number <= cl_intern_count(full); number++)
        cl_batch_add_attributes(attributes->batch, ++attributes->last_id,
                                cl_intern_get(full, number), cl_intern_size(full, number));
    return NULL;
}

static void wait_for_writing(chrome_model *model)
{
    if (!model->attributes.writing)
        return;
    pthread_join(model->attributes.thread, NULL);
    cl_workers_release(model->part->workers);
    model->attributes.writing = false;
}

/* With a thread to spare, one batch is written while the next fills. */
static void write_recent(chrome_model *model)
{
    chrome_attributes *attributes = &model->attributes;
    wait_for_writing(model);
    cl_intern written = attributes->full;
    attributes->full = attributes->recent;
    attributes->recent = written;
    attributes->before_recent += cl_intern_count(&attributes->full);
    cl_intern_clear(&attributes->recent);
    if (cl_workers_claim(model->part->workers)) {
        attributes->writing =
            pthread_create(&attributes->thread, NULL, write_full, attributes) == 0;
        if (attributes->writing)
            return;
        cl_workers_release(model->part->workers);
    }
    write_full(attributes);
}

void chrome_begin_attributes(chrome_model *model)
{
    model->attributes.last_id = cl_id(model->part->node, 0);
    model->attributes.batch = cl_batch_begin(model->part->writer);
}

uint32_t chrome_intern_members(chrome_model *model, cl_intern *set, cl_buffer *members)
{
    assert(!members->size || members->failed || members->bytes[0] == ',');
    if (!members->size)
        return 0;
    members->bytes[0] = '{';
    cl_buffer_add(members, "}", 1);
    uint32_t number = members->failed ? 0 : cl_intern_add(set, members->bytes, members->size);
    model->part->failed |= !number;
    return number;
}

uint32_t chrome_write_attributes(chrome_model *model, cl_buffer *members)
{
    chrome_attributes *attributes = &model->attributes;
    if (attributes->recent.bytes.size > MOST_RECENT_BYTES)
        write_recent(model);
    uint32_t number = chrome_intern_members(model, &attributes->recent, members);
    return number ? attributes->before_recent + number : 0;
}

int chrome_end_attributes(chrome_model *model, cl_error *error)
{
    write_recent(model);
    wait_for_writing(model);
    cl_intern_free(&model->attributes.recent);
    cl_intern_free(&model->attributes.full);
    return cl_batch_end(model->attributes.batch, error);
}
