/* messages.h: the table `messages`, with a row for each rank's side of a message or a collective.
 * Only a profile that has any has the table. docs/schema.md explains the columns. */
#ifndef CRITLINE_SCHEMA_MESSAGES_H
#define CRITLINE_SCHEMA_MESSAGES_H

#include "schema/rows.h"

typedef enum { CL_SEND, CL_RECEIVE, CL_COLLECTIVE, CL_SIDE_SORTS } cl_side_sort;

/* A peer, a tag or a size that the log does not give. */
enum { CL_UNSTATED = -1 };

/* A larger size is damage, and counts as unstated. */
#define CL_LARGEST_MESSAGE (INT64_C(1) << 44)

/* Whether a receive took the first to come of several ranks' messages. Those that did, or may have,
 * are listed in the table `first_come`. */
typedef enum { CL_NOT_FIRST_COME, CL_MAYBE_FIRST_COME, CL_FIRST_COME } cl_first_come;

typedef struct {
    int64_t interval_id; /* the call that posted it */
    int64_t done_id;     /* the call in which it was completed, or 0 */
    int64_t communicator;
    int64_t size;
    int32_t peer; /* the other end's node, or a collective's root */
    int32_t tag;
    uint32_t absent;    /* how many of the ranks that took part the profile does not show */
    uint8_t sort;       /* a cl_side_sort */
    uint8_t first_come; /* a cl_first_come */
} cl_message_row;

typedef CL_VEC(cl_message_row) cl_message_rows;

const char *cl_side_sort_name(cl_side_sort sort);

/* Visits, in order, the rows that the calls with ids in this range posted. Each names an interval
 * of the profile. The visitor must not itself visit messages. */
typedef cl_visit cl_message_visitor(void *context, const cl_message_row *row);
int cl_messages_visit(cl_reader *reader, int64_t first_id, int64_t last_id,
                      cl_message_visitor *visit, void *context, cl_error *error);

/* The same for all the rows that have absent ranks. */
int cl_absences_visit(cl_reader *reader, cl_message_visitor *visit, void *context, cl_error *error);

bool cl_has_messages(cl_reader *reader);
bool cl_has_first_come(cl_reader *reader);

#endif
