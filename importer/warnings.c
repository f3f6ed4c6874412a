#include "importer/warnings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/stand_in.h"
#include "base/text.h"

enum { MESSAGES_PER_CODE = 8 };

static cl_warning *find_last(cl_warnings *warnings, const char *code, size_t *rows)
{
    cl_warning *last = NULL;
    *rows = 0;
    for (size_t i = 0; i < warnings->list.count; i++) {
        if (strcmp(warnings->list.items[i].code, code) == 0) {
            last = &warnings->list.items[i];
            ++*rows;
        }
    }
    return last;
}

void cl_warnings_add(cl_warnings *warnings, const char *code, int64_t count, const char *message)
{
    cl_buffer valid = {0};
    cl_text_add_utf8(&valid, message, strlen(message));
    const char *text = cl_buffer_text(&valid);
    cl_warning row = {code, count, text ? strdup(text) : NULL};
    cl_buffer_free(&valid);
    if (!row.message || cl_vec_push(&warnings->list, row)) {
        free(row.message);
        warnings->failed = true;
    }
}

bool cl_warn_again(cl_warnings *warnings, const char *code)
{
    size_t rows;
    cl_warning *known = find_last(warnings, code, &rows);
    if (known)
        known->count++;
    return known;
}

void cl_warn(cl_warnings *warnings, const char *code, int64_t count, const char *format, ...)
{
    size_t rows;
    cl_warning *known = find_last(warnings, code, &rows);
    if (known) {
        known->count += count;
        return;
    }
    char message[1536];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    cl_stand_in_rename(message, sizeof message);
    cl_warnings_add(warnings, code, count, message);
}

void cl_warnings_gather(cl_warnings *all, const cl_warnings *some)
{
    all->failed |= some->failed;
    for (size_t i = 0; i < some->list.count; i++) {
        const cl_warning *warning = &some->list.items[i];
        size_t rows;
        cl_warning *last = find_last(all, warning->code, &rows);
        if (last && (rows > MESSAGES_PER_CODE || strcmp(last->message, warning->message) == 0))
            last->count += warning->count;
        else if (rows == MESSAGES_PER_CODE)
            cl_warnings_add(all, warning->code, warning->count, "more of the same, in other files");
        else
            cl_warnings_add(all, warning->code, warning->count, warning->message);
    }
}

void cl_warnings_free(cl_warnings *warnings)
{
    for (size_t i = 0; i < warnings->list.count; i++)
        free(warnings->list.items[i].message);
    cl_vec_free(&warnings->list);
}
