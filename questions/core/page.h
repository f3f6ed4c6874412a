/* page.h: every list in the API is paged in one way. A request may give `limit` and `cursor`, and
 * the answer has `next`, which is null or the cursor of the following page. */
#ifndef CRITLINE_QUESTIONS_CORE_PAGE_H
#define CRITLINE_QUESTIONS_CORE_PAGE_H

#include "analysis/scope/page.h"
#include "base/json.h"
#include "questions/core/options.h"

/* What a cursor stands for. Clients treat it as opaque. */
typedef enum {
    CL_BY_OFFSET,             /* the number of items to pass over */
    CL_BY_ID,                 /* the id of an item */
    CL_BY_POSITION,           /* a key of the first item that may be negative, such as a time */
    CL_BY_GROUP_AND_POSITION, /* two keys, such as a row and a time */
} cl_cursor_sort;

/* How a route pages. All zeros is a route that has no list. */
typedef struct {
    int64_t usual; /* the limit if none is given */
    int64_t most;
    cl_cursor_sort cursor;

    /* The answer's lists, with spaces between. "rows" is a whole list, which cl_page_cut cuts.
     * "causes/cause_count" is cut already, and names the member that has its full length.
     * NULL if the route writes its list with a cl_list. */
    const char *lists;

    /* The least limit. Where it is 0, a client can ask for the other members alone. */
    int64_t least;
} cl_paging;

/* For lists that come whole unless a limit is given. */
#define CL_WHOLE_LISTS(names)                     \
    {                                             \
        INT32_MAX, INT32_MAX, CL_BY_OFFSET, names \
    }

extern const cl_option cl_limit_option, cl_cursor_option;

/* The option that a route takes under this key, those of its paging included; or NULL. */
const cl_option *cl_route_option(const cl_option *const *options, const cl_paging *paging,
                                 const char *key);

/* The page that was asked for. Without a cursor, `group` is 0 and `position` is before all. */
typedef struct {
    int64_t limit;
    int64_t group;
    int64_t position;
    bool is_first;
} cl_bookmark;

/* A command line always gets a whole list. */
int cl_bookmark_read(const cl_paging *paging, const cl_arguments *arguments, cl_bookmark *bookmark,
                     cl_error *error);

static inline cl_page cl_bookmark_page(const cl_bookmark *bookmark)
{
    return (cl_page){bookmark->is_first ? 0 : bookmark->position, bookmark->limit};
}

/* Cuts an answer's lists to the page, and adds "next". One cursor moves through all of them. */
int cl_page_cut(const cl_paging *paging, const cl_bookmark *bookmark, json_t *answer,
                cl_error *error);

/* A page that is written item by item, for lists too long to be built as a tree. Offer the items in
 * the order of their keys to cl_list_offer, and append each one that it takes. */
typedef struct {
    cl_buffer *out;
    cl_bookmark from;
    cl_cursor_sort sort;
    int64_t count;
    bool is_full;
    int64_t next_group; /* these two: the keys of the item that did not fit */
    int64_t next_position;
} cl_list;

/* Opens the answer, with the members of `head`, which may be NULL, and then the list. */
cl_list cl_list_begin(cl_buffer *out, const json_t *head, const char *key, const cl_paging *paging,
                      const cl_bookmark *from);

/* False for an item of an earlier page, and once the list is full. */
bool cl_list_offer(cl_list *list, int64_t group, int64_t position);

/* Closes the list and the answer. */
void cl_list_end(const cl_list *list);

#endif
