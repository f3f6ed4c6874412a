#include "importer/containers/trial.h"

#include <fts.h>

#include "base/text.h"
#include "importer/containers/containers.h"
#include "importer/formats.h"
#include "schema/profile.h"

static bool starts_as_log(cl_stream *stream)
{
    if (cl_supplement->sniff(stream))
        return true;
    cl_stream_need(stream, CL_SNIFF_SIZE);
    size_t size = CL_MIN(cl_stream_left(stream), (size_t)CL_SNIFF_SIZE);
    const cl_format *format = size ? cl_format_sniff(stream->at, size) : NULL;
    if (!format || !format->sniffs_loosely)
        return format != NULL;
    cl_log_header header = {0};
    cl_error ignored;
    return format->probe(stream, &header, &ignored) == 0;
}

static bool may_be_log(const char *path)
{
    /* An OTF2 archive's members may come before the anchor, which alone tells the format. */
    if (cl_ends_with(path, ".evt") || cl_ends_with(path, ".def") ||
        cl_is_named_like_a_container(path) || cl_profile_sniff(path))
        return true;
    cl_stream stream;
    cl_error ignored;
    bool may_be = cl_stream_open(&stream, path, NULL, NULL, &ignored) || starts_as_log(&stream);
    cl_stream_close(&stream);
    return may_be;
}

bool folder_may_hold_log(const char *folder)
{
    FTS *tree = fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
    if (!tree)
        return true;
    bool is_found = false;
    for (FTSENT *item = fts_read(tree); item && !is_found; item = fts_read(tree))
        is_found = item->fts_info == FTS_F && may_be_log(item->fts_path);
    fts_close(tree);
    return is_found;
}
