#include "analysis/compare/name_key.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/vec.h"

#define DIGITS "0123456789"

enum { LONGEST_EXTENSION = 4 };

static bool starts_word(const char *name, const char *at)
{
    return at == name || !isalnum((unsigned char)at[-1]);
}

static bool follows_id_mark(const char *name, const char *at)
{
    static const char *const marks[] = {
        "#", " <", "id ", "id=", "id:", "id: ", "uid ", "uid=", "uid:", "uid: ", "line "};
    for (size_t i = 0; i < CL_COUNT(marks); i++) {
        size_t size = strlen(marks[i]);
        if ((size_t)(at - name) < size || strncasecmp(at - size, marks[i], size) != 0)
            continue;
        if (!isalpha((unsigned char)marks[i][0]) || starts_word(name, at - size))
            return true;
    }
    return false;
}

static bool follows_file(const char *name, const char *at)
{
    if (at == name || at[-1] != ':')
        return false;
    const char *colon = at - 1;
    const char *extension = colon;
    while (extension > name && colon - extension < LONGEST_EXTENSION &&
           isalnum((unsigned char)extension[-1]))
        extension--;
    return extension > name && extension[-1] == '.' && isalpha((unsigned char)*extension);
}

/* The length of the changeable part that starts here, or 0. */
static size_t changeable_size(const char *name, const char *at)
{
    if (!isdigit((unsigned char)*at))
        return 0;
    if (strncmp(at, "0x", 2) == 0 && isxdigit((unsigned char)at[2]) && starts_word(name, at))
        return 2 + strspn(at + 2, DIGITS "abcdefABCDEF");
    if (follows_id_mark(name, at))
        return strspn(at, DIGITS);
    if (!follows_file(name, at))
        return 0;
    size_t size = strspn(at, DIGITS);
    bool has_column = at[size] == ':' && isdigit((unsigned char)at[size + 1]);
    return has_column ? size + 1 + strspn(at + size + 1, DIGITS) : size;
}

void cl_name_key(cl_buffer *out, const char *name)
{
    for (const char *at = name; *at;) {
        size_t size = changeable_size(name, at);
        cl_buffer_add(out, size ? "*" : at, 1);
        at += size ? size : 1;
    }
}
