#include "schema/model.h"

#include <string.h>

#define TEXT_OF(name, text) text,

const char *const cl_kind_words[CL_KIND_COUNT + 1] = {CL_KINDS(TEXT_OF) NULL};

const char *cl_kind_name(cl_kind kind)
{
    return cl_kind_words[kind];
}

const char *cl_edge_kind_name(cl_edge_kind kind)
{
    static const char *const names[] = {CL_EDGE_KINDS(TEXT_OF)};
    return names[kind];
}

cl_kind cl_kind_named(const char *name)
{
    cl_kind kind = 0;
    while (kind < CL_KIND_COUNT && strcmp(cl_kind_name(kind), name) != 0)
        kind++;
    return kind;
}
