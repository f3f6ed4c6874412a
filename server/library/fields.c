#include "server/library/fields.h"

#include <stdlib.h>
#include <string.h>

#include "base/process.h"

enum { MAX_MESSAGE = 1 << 30 };

void cl_field_add(cl_buffer *out, const char *text)
{
    cl_buffer_add(out, text, strlen(text) + 1);
}

void cl_field_add_number(cl_buffer *out, int64_t number)
{
    cl_buffer_add_integer(out, number);
    cl_field_add(out, "");
}

cl_fields cl_fields_of(const cl_buffer *buffer)
{
    const char *start = buffer->size ? (const char *)buffer->bytes : "";
    return (cl_fields){start, start + buffer->size, buffer->failed};
}

bool cl_fields_left(const cl_fields *fields)
{
    return !fields->failed && fields->at < fields->end;
}

const char *cl_field_take(cl_fields *fields)
{
    const char *text = fields->at;
    const char *end = cl_fields_left(fields) ? memchr(text, 0, (size_t)(fields->end - text)) : NULL;
    if (!end) {
        fields->failed = true;
        return "";
    }
    fields->at = end + 1;
    return text;
}

int64_t cl_field_take_number(cl_fields *fields, int64_t least, int64_t most)
{
    const char *text = cl_field_take(fields);
    char *end = NULL;
    int64_t number = strtoll(text, &end, 10);
    fields->failed |= end == text || *end || number < least || number > most;
    return fields->failed ? 0 : number;
}

int cl_message_send(int socket, const cl_buffer *message)
{
    if (message->failed || cl_process_send(socket, &message->size, sizeof message->size))
        return -1;
    return cl_process_send(socket, message->bytes, message->size);
}

int cl_message_receive(int socket, const cl_progress *progress, cl_buffer *message)
{
    size_t size = 0;
    message->size = 0;
    if (cl_process_receive(socket, &size, sizeof size, progress) || size > MAX_MESSAGE)
        return -1;
    uint8_t *room = cl_buffer_room(message, size + 1);
    if (!room || cl_process_receive(socket, room, size, progress))
        return -1;
    message->size = size;
    return 0;
}
