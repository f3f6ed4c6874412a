#include "analysis/part/carried.h"

#include <stdio.h>
#include <string.h>

#define KEY "whole_run"

enum { LAYOUT = 1, NUMBERS_PER_ROW = 6 << 13 };

static const struct {
    const char *name;
    size_t width;
} shapes[CL_CARRIED_LISTS] = {
    [CL_CARRIED_STEPS] = {"steps", 3}, [CL_CARRIED_UNLINKED] = {"unlinked", 2},
    [CL_CARRIED_SLACK] = {"slack", 2}, [CL_CARRIED_ITERATIONS] = {"iterations", 3},
    [CL_CARRIED_WAITS] = {"waits", 1},
};

static const struct {
    const char *key;
    size_t offset;
    bool may_be_negative;
} figures[] = {
    {"path_start_ns", offsetof(cl_carried, path_start), true},
    {"path_stop_ns", offsetof(cl_carried, path_stop), true},
    {"late_start_ns", offsetof(cl_carried, late_start), false},
    {"path_ns", offsetof(cl_carried, path_length), false},
    {"stall_threshold_ns", offsetof(cl_carried, shortest_stall), false},
    {"unknown_launch_count", offsetof(cl_carried, dead_ends), false},
    {"cycle_count", offsetof(cl_carried, cycles), false},
    {"first_iteration", offsetof(cl_carried, first_iteration), false},
    {"iteration_count", offsetof(cl_carried, iteration_count), false},
    {"median_ns", offsetof(cl_carried, median), false},
    {"mean_ns", offsetof(cl_carried, mean), false},
    {"slow_period", offsetof(cl_carried, slow_period), false},
};

typedef struct {
    char text[64];
} row_key;

static row_key key_of(cl_carried_list list, size_t row)
{
    row_key key;
    (void)snprintf(key.text, sizeof key.text, KEY "/%s/%zu", shapes[list].name, row);
    return key;
}

static bool read_head(const json_t *tree, cl_carried *carried)
{
    for (size_t i = 0; i < CL_COUNT(figures); i++) {
        const json_t *member = json_object_get(tree, figures[i].key);
        int64_t value = json_integer_value(member);
        if (!json_is_integer(member) || !cl_carried_is_time(value) ||
            (value < 0 && !figures[i].may_be_negative))
            return false;
        memcpy((char *)carried + figures[i].offset, &value, sizeof value);
    }
    const char *found_by = json_string_value(json_object_get(tree, "found_by"));
    if (!found_by || strlen(found_by) >= sizeof carried->found_by)
        return false;
    memcpy(carried->found_by, found_by, strlen(found_by) + 1);
    carried->drifts = json_is_true(json_object_get(tree, "drifts"));
    carried->goes_on = json_is_true(json_object_get(tree, "goes_on"));
    carried->has_all_work = json_is_true(json_object_get(tree, "has_all_work"));
    carried->has_offsets = json_is_true(json_object_get(tree, "has_offsets"));
    return carried->late_start <= carried->path_stop - carried->path_start;
}

int cl_carried_get(cl_reader *reader, cl_carried *carried, cl_error *error)
{
    const cl_profile *profile = cl_reader_profile(reader);
    *carried = (cl_carried){0};
    bool is_edited = strcmp(profile->fingerprint, profile->stored_fingerprint) != 0;
    if (!cl_profile_is_cut(profile) || is_edited)
        return 0;
    const char *json;
    int found = cl_stored_json_get(reader, KEY, &json, error);
    if (found <= 0)
        return found;
    json_t *tree = json_loads(json, 0, NULL);
    int64_t version = json_integer_value(json_object_get(tree, "version"));
    bool is_sound = version == LAYOUT && read_head(tree, carried);
    json_decref(tree);
    if (version > LAYOUT)
        return cl_fail(error, "%s: was cut by a newer critline", profile->path);
    if (!is_sound)
        return cl_fail_carried(error, profile);
    return !(carried->has_offsets && profile->clock == CL_CLOCK_RAW);
}

static int add_numbers(const cl_profile *profile, const json_t *row, size_t width,
                       cl_carried_numbers *numbers, cl_error *error)
{
    if (!json_array_size(row) || json_array_size(row) % width)
        return cl_fail_carried(error, profile);
    for (size_t i = 0; i < json_array_size(row); i++) {
        const json_t *number = json_array_get(row, i);
        if (!json_is_integer(number))
            return cl_fail_carried(error, profile);
        if (cl_vec_push(numbers, json_integer_value(number)))
            return cl_fail_memory(error);
    }
    return 0;
}

int cl_carried_list_get(cl_reader *reader, cl_carried_list list, cl_carried_numbers *numbers,
                        cl_error *error)
{
    for (size_t row = 0;; row++) {
        const char *json;
        int found = cl_stored_json_get(reader, key_of(list, row).text, &json, error);
        if (found <= 0)
            return found;
        json_t *tree = json_loads(json, 0, NULL);
        size_t count = json_array_size(tree);
        int status =
            add_numbers(cl_reader_profile(reader), tree, shapes[list].width, numbers, error);
        json_decref(tree);
        if (status || count < NUMBERS_PER_ROW)
            return status;
    }
}

static json_t *describe_head(const cl_carried *carried)
{
    json_t *tree =
        json_pack("{sisosbsbsbsb}", "version", LAYOUT, "found_by", cl_json_text(carried->found_by),
                  "drifts", carried->drifts, "goes_on", carried->goes_on, "has_all_work",
                  carried->has_all_work, "has_offsets", carried->has_offsets);
    for (size_t i = 0; i < CL_COUNT(figures); i++) {
        int64_t value;
        memcpy(&value, (const char *)carried + figures[i].offset, sizeof value);
        const cl_json_member figure[] = {{figures[i].key, json_integer(value)}, {0}};
        tree = cl_json_extend(tree, figure);
    }
    return tree;
}

/* Leaves the text empty. */
static int write_row(cl_writer *writer, const char *key, cl_buffer *text, cl_error *error)
{
    const char *json = cl_buffer_text(text);
    int status = json ? cl_writer_add_result(writer, key, json, error) : cl_fail_memory(error);
    text->size = 0;
    return status;
}

static int write_list(cl_writer *writer, cl_carried_list list, const cl_carried_numbers *numbers,
                      cl_buffer *text, cl_error *error)
{
    for (size_t first = 0; first < numbers->count; first += NUMBERS_PER_ROW) {
        for (size_t i = first; i < CL_MIN(first + NUMBERS_PER_ROW, numbers->count); i++)
            cl_json_add_integer(text, i == first ? "[" : ",", numbers->items[i]);
        cl_buffer_add_text(text, "]");
        if (write_row(writer, key_of(list, first / NUMBERS_PER_ROW).text, text, error))
            return -1;
    }
    return 0;
}

int cl_carried_write(cl_writer *writer, const cl_carried *carried,
                     const cl_carried_numbers lists[CL_CARRIED_LISTS], cl_error *error)
{
    cl_buffer text = {0};
    json_t *head = describe_head(carried);
    int status = cl_json_add_tree(&text, head) ? cl_fail_memory(error)
                                               : write_row(writer, KEY, &text, error);
    json_decref(head);
    for (cl_carried_list list = 0; list < CL_CARRIED_LISTS && !status; list++)
        status = write_list(writer, list, &lists[list], &text, error);
    cl_buffer_free(&text);
    return status;
}
