#include "server/catalog/run_id.h"

#include <limits.h>

static void read_part(const char **at, char *part, size_t digits)
{
    if (**at != '-' || strspn(*at + 1, "0123456789abcdef") != digits)
        return;
    memcpy(part, *at + 1, digits);
    *at += 1 + digits;
}

bool cl_run_id_read(const char *text, cl_run_id *id)
{
    *id = (cl_run_id){0};
    if (!cl_content_id_read(text, &id->content))
        return false;
    text += CL_CONTENT_DIGITS;
    read_part(&text, id->place, CL_PLACE_DIGITS);
    if (*id->place)
        read_part(&text, id->import, CL_IMPORT_DIGITS);
    return !*text;
}

cl_run_id_text cl_run_id_write(const cl_run_id *id)
{
    cl_run_id_text out;
    (void)snprintf(out.text, sizeof out.text, "%s%s%s%s%s", id->content.text, *id->place ? "-" : "",
                   id->place, *id->import ? "-" : "", id->import);
    return out;
}

cl_run_id cl_run_id_at(const char *place, const cl_profile *profile, cl_content_id content,
                       bool as_edited)
{
    cl_run_id id = {.content = content};
    const char *slash = strrchr(profile->path, '/');
    char file[CL_IMPORT_DIGITS + CL_PLACE_DIGITS + NAME_MAX + 1];
    (void)snprintf(id.place, sizeof id.place, "%s", place);
    (void)snprintf(file, sizeof file, "%s%s%s", profile->import_id, id.place,
                   slash ? slash + 1 : profile->path);
    cl_content_id of_file = cl_content_id_of_text(file);
    memcpy(id.import, as_edited ? of_file.text : profile->import_id, CL_IMPORT_DIGITS);
    return id;
}

bool cl_same_content(const cl_run_id *a, const cl_run_id *b)
{
    return strcmp(a->content.text, b->content.text) == 0;
}
