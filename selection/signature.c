#include "selection/signature.h"

#include <ctype.h>
#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static char *(*demangle)(const char *name, char *buffer, size_t *size, int *status);

static void find_demangler(void)
{
    void *library = dlopen("libstdc++.so.6", RTLD_LAZY);
    void *found = library ? dlsym(library, "__cxa_demangle") : NULL;
    memcpy(&demangle, &found, sizeof demangle);
}

bool cl_can_demangle(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, find_demangler);
    return demangle != NULL;
}

static bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The "(" that opens the last list in a signature, or NULL. */
static const char *find_parameters(const char *text)
{
    const char *at = strrchr(text, ')');
    if (!at || strstr(at, "::"))
        return NULL;
    for (int depth = 0; at > text; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth)
            return at;
    }
    return NULL;
}

/* The length of a name such as "operator()" at `at`, or 0 if none is there. Its brackets and
 * spaces must not be taken for punctuation. */
static size_t operator_length(const char *text, const char *at, const char *end)
{
    if (*at != 'o' || !starts_with(at, "operator") || (at > text && !strchr(": ", at[-1])))
        return 0;
    const char *after = at + strlen("operator");
    if (isalnum((unsigned char)*after) || *after == '_')
        return 0;
    if (*after == ' ')
        return (size_t)(end - at);
    if (starts_with(after, "()") || starts_with(after, "[]"))
        return (size_t)(after + 2 - at);
    if (*after == '<')
        return (size_t)(after + strspn(after, "<=>") - at);
    return (size_t)(after + strspn(after, "+-*/%^&|~!=>,") - at);
}

static void add_name(cl_buffer *out, const char *text, const char *end)
{
    int angles = 0;
    int brackets = 0;
    for (const char *at = text; at < end; at++) {
        size_t length = angles ? 0 : operator_length(text, at, end);
        if (length) {
            cl_buffer_add(out, at, length);
            at += length - 1 + (at[length] == ' ');
        } else if (*at == '<' || angles) {
            angles += (*at == '<') - (*at == '>');
        } else if (*at == ' ' && !brackets && !starts_with(at, " const::")) {
            out->size = 0; /* that was the return type */
        } else {
            brackets += (*at == '(' || *at == '{') - (*at == ')' || *at == '}');
            cl_buffer_add(out, at, 1);
        }
    }
    cl_buffer_add(out, "", 1);
}

static size_t add_parameters(cl_buffer *out, const char *list)
{
    const char *end = strrchr(list, ')');
    size_t count = end > list + 1;
    int depth = 0;
    for (const char *at = list + 1; at < end; at++) {
        depth += (*at == '(' || *at == '<') - (*at == ')' || *at == '>');
        bool separates = *at == ',' && !depth;
        cl_buffer_add(out, separates ? "" : at, 1);
        count += separates;
        at += separates && at[1] == ' ';
    }
    cl_buffer_add(out, "", 1);
    return count;
}

int cl_signature_read(cl_signature *signature, const char *symbol)
{
    free(signature->demangled);
    bool is_mangled = starts_with(symbol, "_Z") && cl_can_demangle();
    signature->demangled = is_mangled ? demangle(symbol, NULL, NULL, NULL) : NULL;
    signature->whole = signature->name = signature->demangled ? signature->demangled : symbol;
    signature->parameters = NULL;
    signature->parameter_count = 0;
    const char *list = signature->demangled ? find_parameters(signature->demangled) : NULL;
    if (!list)
        return 0;
    cl_buffer *parts = &signature->parts;
    parts->size = 0;
    add_name(parts, signature->demangled, list);
    size_t name_size = parts->size;
    signature->parameter_count = add_parameters(parts, list);
    if (parts->failed)
        return -1;
    signature->name = (const char *)parts->bytes;
    signature->parameters = signature->name + name_size;
    return 0;
}

void cl_signature_free(cl_signature *signature)
{
    free(signature->demangled);
    cl_buffer_free(&signature->parts);
    *signature = (cl_signature){0};
}
