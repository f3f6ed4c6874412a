/* additions.h: what the routes of notes, named views and share links have in common. Each kind is a
 * table of the daemon's database, whose rows have an `id` and belong to a `profile`, which
 * is a content id. */
#ifndef CRITLINE_SERVER_SHARING_ADDITIONS_H
#define CRITLINE_SERVER_SHARING_ADDITIONS_H

#include "server/api/routes.h"
#include "server/http/json.h"
#include "server/identity/annotations.h"

enum { CL_MAX_ADDITIONS = 1000, CL_MAX_TITLE = 200 };

typedef struct cl_addition {
    const char *table;   /* also the key of its list */
    const cl_option *id; /* of one row, in a path; its key is the noun for a row */
    const char *columns; /* those that clients see, `id` first */
    const char *boolean; /* the one among them that is true or false, or NULL */
    cl_placer *place;
} cl_addition;

#define CL_ADDITION_ID(noun)                                                                      \
    {                                                                                             \
        .key = (noun), .type = CL_OPTION_INTEGER, .least = 1, .most = INT64_MAX, .help = "its id" \
    }
#define CL_ADDITION_PAGING                          \
    {                                               \
        100, CL_MAX_ADDITIONS, CL_BY_ID, .least = 1 \
    }

/* Handlers for a route that has an `addition`. A list has the oldest first. */
cl_handler cl_addition_list, cl_addition_delete;

/* A change: `id` is the row that the path names, if it names one, and is left as the row to answer
 * with. It runs inside a transaction. */
typedef int cl_change(cl_request *request, const json_t *input, int64_t *id);

/* Runs a change on a body that has none but the NULL-ended `keys`. The answer is on disk before it
 * is sent. A path with no id adds a row. */
int cl_addition_change(cl_request *request, const char *const *keys, cl_change *change);

/* Ends a transaction. Unless `status` is a failure, it first raises the run's revision, which tells
 * open pages to look again. */
int cl_addition_finish(cl_request *request, int status);

/* Runs a statement that inserts one row, and gives the row's id. */
int cl_addition_insert(cl_request *request, sqlite3_stmt *statement, int64_t *id);

/* What the rows of the request's run have as their `profile`. */
static inline const char *cl_addition_key(const cl_request *request)
{
    return request->entry->run.content.text;
}

/* These read a member of a body. If it is absent or null, `value` keeps what it held; a text must
 * then have held a default. A text is not blank, and has at most `most` bytes. */
int cl_read_text(cl_request *request, const json_t *input, const char *key, size_t most,
                 const char **value);
int cl_read_integer(cl_request *request, const json_t *input, const char *key, int64_t least,
                    int64_t most, int64_t *value);
int cl_read_boolean(cl_request *request, const json_t *input, const char *key, bool *value);

/* The member `view`: a fragment of the viewer's URL, given without its "#". Empty if absent.
 * `anchors` gets the text for that column. Free it either way. */
int cl_read_view(cl_request *request, const json_t *input, const char **view, cl_buffer *anchors);

#endif
