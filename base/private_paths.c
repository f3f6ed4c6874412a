#include "base/private_paths.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"

/* Whether a path starts at `at`, which lies in `message`. */
static bool starts_path(const char *message, const char *at)
{
    if (at > message && !strchr(" \t\n'\"`(=", at[-1]))
        return false;
    bool has_root = cl_scan_text(&at, "/") || cl_scan_text(&at, "~/") || cl_scan_text(&at, "../") ||
                    cl_scan_text(&at, "./../");
    return has_root && *at && !strchr(" '\"", *at);
}

static bool ends_clause(const char *at)
{
    return !*at || *at == '\n' || ((*at == ':' || *at == ';') && at[1] == ' ');
}

/* A word with one slash, at its start, names no folder. */
static size_t length_of_folders(const char *path)
{
    size_t length = 0;
    for (const char *at = path + 1; !ends_clause(at) && !starts_path(path, at); at++) {
        bool has_next_part = *at == '/' && !ends_clause(at + 1) && at[1] != ' ';
        if (has_next_part)
            length = (size_t)(at + 1 - path);
    }
    return length;
}

void cl_hide_folders(char *message)
{
    char *kept = message;
    for (const char *at = message; *at;) {
        /* `kept` trails `at`, so the character before `at` is still the message's own. */
        if (starts_path(message, at))
            at += length_of_folders(at);
        *kept++ = *at++;
    }
    *kept = '\0';
}

json_t *cl_json_without_folders(const char *message)
{
    char *copy = strdup(message);
    if (!copy)
        return NULL;
    cl_hide_folders(copy);
    json_t *text = cl_json_text(copy);
    free(copy);
    return text;
}

int cl_hide_folders_in_list(json_t *warnings)
{
    for (size_t i = 0; i < json_array_size(warnings); i++) {
        json_t *item = json_array_get(warnings, i);
        json_t *message = json_is_object(item) ? json_object_get(item, "message") : item;
        if (!json_is_string(message))
            continue;
        json_t *hidden = cl_json_without_folders(json_string_value(message));
        int status = json_string_set(message, json_string_value(hidden));
        json_decref(hidden);
        if (status)
            return -1;
    }
    return 0;
}
