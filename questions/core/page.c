#include "questions/core/page.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/parse.h"

const cl_option cl_limit_option = {
    .key = "limit",
    .type = CL_OPTION_INTEGER,
    .most = INT32_MAX,
    .help = "the most items in a page",
};
const cl_option cl_cursor_option = {
    .key = "cursor",
    .type = CL_OPTION_TEXT,
    .help = "the `next` of the page before",
};

const cl_option *cl_route_option(const cl_option *const *options, const cl_paging *paging,
                                 const char *key)
{
    static const cl_option *const page_options[] = {&cl_limit_option, &cl_cursor_option, NULL};
    const cl_option *option = cl_option_with_key(options, key);
    return option || !paging->most ? option : cl_option_with_key(page_options, key);
}

static bool parse_cursor(const char *at, cl_cursor_sort sort, cl_bookmark *bookmark)
{
    if (sort == CL_BY_GROUP_AND_POSITION &&
        !(cl_scan_integer(&at, &bookmark->group) && bookmark->group >= 0 && cl_scan_text(&at, ".")))
        return false;
    if (!cl_scan_integer(&at, &bookmark->position) || *at)
        return false;
    bool may_be_negative = sort != CL_BY_OFFSET && sort != CL_BY_ID;
    return may_be_negative || (bookmark->position >= 0 && bookmark->position < INT64_MAX / 2);
}

int cl_bookmark_read(const cl_paging *paging, const cl_arguments *arguments, cl_bookmark *bookmark,
                     cl_error *error)
{
    const char *cursor = cl_option_text(arguments, &cl_cursor_option, NULL);
    *bookmark = (cl_bookmark){.limit = INT64_MAX / 2, .position = INT64_MIN, .is_first = !cursor};
    if (arguments->is_command)
        return 0;
    bookmark->limit = cl_option_number(arguments, &cl_limit_option, paging->usual);
    if (bookmark->limit < paging->least)
        return cl_fail_as(error, CL_BAD_PARAMETER, "limit must be %" PRId64 " at least",
                          paging->least);
    if (bookmark->limit > paging->most)
        return cl_fail_as(error, CL_BAD_PARAMETER, "limit can be %" PRId64 " at most",
                          paging->most);
    if (cursor && !parse_cursor(cursor, paging->cursor, bookmark))
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "cursor must be the 'next' of an earlier answer");
    return 0;
}

static json_t *items_in_page(const json_t *whole, cl_page page)
{
    json_t *part = json_array();
    for (int64_t i = page.skip; i < (int64_t)json_array_size(whole) && cl_page_holds(page, i); i++)
        part = cl_json_append(part, json_incref(json_array_get(whole, (size_t)i)));
    return part;
}

int cl_page_cut(const cl_paging *paging, const cl_bookmark *bookmark, json_t *answer,
                cl_error *error)
{
    assert(paging->lists && paging->cursor == CL_BY_OFFSET);
    cl_page page = cl_bookmark_page(bookmark);
    int64_t longest = 0;
    for (const char *at = paging->lists; *at; at += strspn(at, " ")) {
        char key[64];
        size_t length = strcspn(at, " ");
        (void)snprintf(key, sizeof key, "%.*s", (int)length, at);
        at += length;

        const char *slash = strchr(key, '/');
        const json_t *member = json_object_get(answer, slash ? slash + 1 : key);
        longest = CL_MAX(longest, slash ? (int64_t)json_integer_value(member)
                                        : (int64_t)json_array_size(member));
        if (json_is_array(member) && json_object_set_new(answer, key, items_in_page(member, page)))
            return cl_fail_memory(error);
    }
    int64_t end = page.skip + page.limit;
    json_t *next = end < longest ? json_sprintf("%" PRId64, end) : json_null();
    return json_object_set_new(answer, "next", next) ? cl_fail_memory(error) : 0;
}

cl_list cl_list_begin(cl_buffer *out, const json_t *head, const char *key, const cl_paging *paging,
                      const cl_bookmark *from)
{
    if (head)
        out->failed |= cl_json_begin_list(out, head, key) != 0;
    else
        cl_buffer_printf(out, "{\"%s\":[", key);
    return (cl_list){.out = out, .from = *from, .sort = paging->cursor};
}

bool cl_list_offer(cl_list *list, int64_t group, int64_t position)
{
    const cl_bookmark *from = &list->from;
    bool is_earlier = group != from->group ? group < from->group : position < from->position;
    if (list->is_full || (is_earlier && !from->is_first))
        return false;
    if (list->count == from->limit) {
        list->is_full = true;
        list->next_group = group;
        list->next_position = position;
        return false;
    }
    if (list->count++)
        cl_buffer_add(list->out, ",", 1);
    return true;
}

void cl_list_end(const cl_list *list)
{
    if (!list->is_full)
        cl_buffer_add_text(list->out, "],\"next\":null}");
    else if (list->sort == CL_BY_GROUP_AND_POSITION)
        cl_buffer_printf(list->out, "],\"next\":\"%" PRId64 ".%" PRId64 "\"}", list->next_group,
                         list->next_position);
    else
        cl_buffer_printf(list->out, "],\"next\":\"%" PRId64 "\"}", list->next_position);
}
