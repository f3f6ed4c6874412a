/* A site as one page, which opens from disk. Its packs stand in it as base64. */
#include <nettle/base64.h>

#include "base/file.h"
#include "export/site/make.h"

/* A browser holds the whole page in memory, and Chromium's strings end at 512 MB. Intervals take
 * under 100 bytes each, so the first limit is met early, with a window that fits. */
enum { MOST_INTERVALS = 2000000, MOST_BYTES = 500000000 };

typedef struct {
    cl_draft draft;
    int64_t size;
    cl_buffer text; /* to be written next */
} page;

static int write_text(page *out, cl_buffer *text, cl_error *error)
{
    if (text->failed)
        return cl_fail_memory(error);
    if (out->size + (int64_t)text->size > MOST_BYTES)
        return cl_fail_as(error, CL_BAD_PARAMETER,
                          "%s: a page of over %d MB is more than a browser can open; choose a "
                          "window, or write a site",
                          out->draft.path, MOST_BYTES / 1000000);
    if (cl_write_at(out->draft.fd, text->bytes, text->size, out->size))
        return cl_fail_errno(error, "%s: cannot write", out->draft.path);
    out->size += (int64_t)text->size;
    text->size = 0;
    return 0;
}

static int put_pack(void *context, const char *name, const cl_buffer *pack, cl_error *error)
{
    page *out = context;
    cl_buffer_printf(&out->text, "<script id=\"%s\" type=\"text/plain\">", name);
    size_t size = BASE64_ENCODE_RAW_LENGTH(pack->size);
    char *room = (char *)cl_buffer_room(&out->text, size);
    if (!room)
        return cl_fail_memory(error);
    base64_encode_raw(room, pack->size, pack->bytes);
    out->text.size += size;
    cl_buffer_add_text(&out->text, "</script>\n");
    return write_text(out, &out->text, error);
}

/* It had no mark. */
static const char opening_of_release_0_1[] = CL_PAGE_HEAD
    "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; script-src"
    " 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data: blob:\">\n"
    "<title>critline</title></head>\n";

static int check_replaceable(const char *path, cl_error *error)
{
    bool is_ours = cl_export_starts_with(path, CL_PAGE_MARK) ||
                   cl_export_starts_with(path, opening_of_release_0_1);
    return cl_export_check_replaceable(path, is_ours, "a page that critline wrote", error);
}

int cl_export_html(cl_reader *source, const cl_export_options *options, const char *path,
                   cl_progress *progress, cl_error *error)
{
    if (check_replaceable(path, error))
        return -1;
    cl_export_options limited = *options;
    limited.cut.most_intervals = MOST_INTERVALS;
    page out = {0};
    cl_buffer end = {0};
    cl_buffer_add_text(&out.text, CL_PAGE_OPENING);
    bool failed =
        cl_draft_open(&out.draft, path, error) ||
        cl_site_make(source, &limited, (cl_pack_sink){put_pack, &out}, &end, progress, error) ||
        write_text(&out, &end, error) || check_replaceable(path, error) ||
        cl_draft_publish(&out.draft, error);
    cl_draft_close(&out.draft);
    cl_buffer_free(&out.text);
    cl_buffer_free(&end);
    return failed ? -1 : 0;
}
