/* fields.h: how the daemon and its surveyors write things down for each other: texts, one after
 * another, each with its NUL. Unlike JSON, that carries any file's name. */
#ifndef CRITLINE_SERVER_LIBRARY_FIELDS_H
#define CRITLINE_SERVER_LIBRARY_FIELDS_H

#include "base/buffer.h"
#include "base/progress.h"

void cl_field_add(cl_buffer *out, const char *text);
void cl_field_add_number(cl_buffer *out, int64_t number);

typedef struct {
    const char *at;
    const char *end;
    bool failed; /* a field was missing or out of range; it and all later ones read as "" or 0 */
} cl_fields;

cl_fields cl_fields_of(const cl_buffer *buffer);
bool cl_fields_left(const cl_fields *fields);
const char *cl_field_take(cl_fields *fields);
int64_t cl_field_take_number(cl_fields *fields, int64_t least, int64_t most);

/* A buffer as one message on a socket. Both return 0, or -1 if the other side has gone. Receiving
 * replaces the content, and also gives up on a cancel. */
int cl_message_send(int socket, const cl_buffer *message);
int cl_message_receive(int socket, const cl_progress *progress, cl_buffer *message);

#endif
