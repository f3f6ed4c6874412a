/* Args are most of a trace and seldom repeat, so they go to the profile as they come. */
#include "importer/chrome/model.h"

enum { MOST_RECENT_BYTES = 256 << 10 };

void chrome_add_members(cl_buffer *out, const chrome_event *event)
{
    if (chrome_unquoted(event->cat).size) {
        cl_buffer_add_text(out, ",\"cat\":");
        cl_buffer_add(out, event->cat.bytes, event->cat.size);
    }
    chrome_json args = event->args;
    if (chrome_is_object(args) && args.size > 2) {
        cl_buffer_add(out, ",", 1);
        cl_buffer_add(out, args.bytes + 1, args.size - 2);
    } else if (args.size && !chrome_is_object(args) && !chrome_is(args, "null")) {
        cl_buffer_add_text(out, ",\"args\":");
        cl_buffer_add(out, args.bytes, args.size);
    }
}

uint32_t chrome_write_attributes(chrome_model *model, cl_buffer *members)
{
    if (!members->size)
        return 0;
    members->bytes[0] = '{';
    cl_buffer_add(members, "}", 1);
    cl_intern *recent = &model->recent;
    if (recent->bytes.size > MOST_RECENT_BYTES) {
        model->written_before += cl_intern_count(recent);
        cl_intern_clear(recent);
    }
    uint32_t known = cl_intern_count(recent);
    uint32_t number = members->failed ? 0 : cl_intern_add(recent, members->bytes, members->size);
    model->part->failed |= !number;
    if (number > known)
        cl_run_add_bytes(&model->attributes,
                         cl_id(model->part->node, model->written_before + number), members->bytes,
                         members->size, true);
    return number ? model->written_before + number : 0;
}
