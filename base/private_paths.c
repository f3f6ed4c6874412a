#include "base/private_paths.h"

#include <ctype.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include "base/parse.h"

#define AFTER_WORD " \t\n'\"`),;"

static bool starts_word(const char *message, const char *at)
{
    return at == message || strchr(" \t\n'\"`(=", at[-1]);
}

static bool has_root(const char *at)
{
    bool is_rooted = cl_scan_text(&at, "/") || cl_scan_text(&at, "~/") ||
                     cl_scan_text(&at, "../") || cl_scan_text(&at, "./../");
    return is_rooted && *at && !strchr(" '\"", *at);
}

static bool ends_clause(const char *at)
{
    return !*at || *at == '\n' || ((*at == ':' || *at == ';') && at[1] == ' ');
}

/* Whether the text from `start` to `end` ends like "x.gz", and not like "1.5" or "x.py:12". */
static bool has_extension(const char *start, const char *end)
{
    const char *at = end;
    while (at > start && isalnum((unsigned char)at[-1]))
        at--;
    return at < end && at > start + 1 && at[-1] == '.' && isalpha((unsigned char)*at);
}

/* Whether the slash is that of a word such as "GB/s" or "I/O". */
static bool is_in_abbreviation(const char *path, const char *slash)
{
    const char *word = slash;
    while (word > path && isalpha((unsigned char)word[-1]))
        word--;
    return word > path && word[-1] == ' ' && isupper((unsigned char)slash[-1]) &&
           (ends_clause(slash + 2) || strchr(AFTER_WORD, slash[2]));
}

/* A word with one slash, at its start, names no folder. */
static size_t length_of_rooted_folders(const char *path)
{
    size_t length = 0;
    for (const char *at = path + 1; !ends_clause(at); at++) {
        if ((starts_word(path, at) && has_root(at)) || (*at == ' ' && has_extension(path, at)))
            break;
        if (*at == '/' && !ends_clause(at + 1) && at[1] != ' ' && !is_in_abbreviation(path, at))
            length = (size_t)(at + 1 - path);
    }
    return length;
}

/* A relative path is one word. It ends in a file's name, or has several folders and a colon. */
static size_t length_of_relative_folders(const char *word)
{
    const char *end = word;
    const char *last_part = word;
    size_t slashes = 0;
    for (; !ends_clause(end) && !strchr(AFTER_WORD, *end); end++) {
        if (*end == '/' && end > word && !ends_clause(end + 1)) {
            last_part = end + 1;
            slashes++;
        }
    }
    bool is_path = has_extension(last_part, end) || (slashes > 1 && *end == ':');
    return is_path && !memmem(word, (size_t)(end - word), "://", 3) ? (size_t)(last_part - word)
                                                                    : 0;
}

void cl_hide_folders(char *message)
{
    char *kept = message;
    for (const char *at = message; *at;) {
        /* `kept` trails `at`, so the character before `at` is still the message's own. */
        if (starts_word(message, at))
            at += has_root(at) ? length_of_rooted_folders(at) : length_of_relative_folders(at);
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
