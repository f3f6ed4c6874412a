/* One page that holds the viewer and a cut's answers. Both travel as gzip in base64, so no text
 * from a log is ever markup. static/offline/loader.js unpacks them. */
#include <nettle/base64.h>
#include <string.h>

#include "base/assets.h"
#include "base/file.h"
#include "base/folders.h"
#include "base/gzip.h"
#include "base/json.h"
#include "base/vec.h"
#include "export/formats.h"
#include "schema/plots.h"
#include "schema/tracks.h"

enum { MOST_INTERVALS = 25000 };

#define DOCTYPE "<!doctype html>"

static const char page_head[] =
    DOCTYPE "\n<html lang=\"en\"><head><meta charset=\"utf-8\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none';"
            " script-src 'unsafe-inline' blob:; style-src 'unsafe-inline'; img-src data: blob:\">\n"
            "<title>critline</title></head>\n"
            "<body><p id=\"loading\">Loading. This page needs JavaScript.</p>\n"
            "<script id=\"packed\" type=\"text/plain\">";

static int add_plot(cl_reader *reader, int64_t track_id, cl_buffer *out, cl_error *error)
{
    cl_pairs steps = {0};
    int status = cl_plot_steps(reader, track_id, &steps, error);
    cl_json_add_integer(out, "plot:", track_id);
    cl_buffer_add_text(out, "\t[");
    for (size_t i = 0; i < steps.count; i++) {
        cl_json_add_integer(out, i ? ",[" : "[", steps.items[i].key);
        cl_json_add_integer(out, ",", steps.items[i].value);
        cl_buffer_add_text(out, "]");
    }
    cl_buffer_add_text(out, "]\n");
    cl_vec_free(&steps);
    return status;
}

/* A line for each plot, with its steps. Counters are left out, as nothing limits their size. */
static int add_plots(cl_reader *reader, cl_buffer *out, cl_error *error)
{
    cl_track_row track = {0};
    int found;
    while ((found = cl_track_next(reader, NULL, &track, error)) > 0) {
        if (track.plot && !cl_track_is(&track, "counter") && add_plot(reader, track.id, out, error))
            return -1;
    }
    return found;
}

/* The cut and its passes' results live in a temporary folder. */
static int add_cut(cl_reader *source, const cl_cut_options *options, cl_buffer *out,
                   cl_progress *progress, cl_error *error)
{
    cl_file_path folder;
    if (cl_folder_make_temporary(&folder, error))
        return -1;
    cl_file_path path = cl_file_path_join(folder.text, "cut.db");
    cl_cut_options limited = *options;
    limited.most_intervals = MOST_INTERVALS;
    cl_profile *cut = NULL;
    cl_reader *reader = NULL;
    bool failed = cl_cut_profile(source, &limited, path.text, progress, error) ||
                  cl_profile_open(path.text, CL_CLOCK_ALIGNED, &cut, error) ||
                  cl_reader_open(cut, &reader, error) || add_plots(reader, out, error) ||
                  cl_add_answers(reader, options->name, out, progress, error);
    cl_reader_close(reader);
    cl_profile_close(cut);
    cl_error ignored;
    cl_folder_remove(folder.text, &ignored);
    return failed ? -1 : 0;
}

/* A line for each: its path, a tab, and its text as JSON. Returns the loader's text. */
static const char *add_viewer(cl_buffer *out)
{
    const char *loader = "";
    for (const cl_asset *asset = cl_assets; asset < cl_assets + cl_asset_count; asset++) {
        cl_buffer_printf(out, "file:%s", asset->path);
        cl_json_add_text(out, "\t", (const char *)asset->bytes);
        cl_buffer_add_text(out, "\n");
        if (strcmp(asset->path, "offline/loader.js") == 0)
            loader = (const char *)asset->bytes;
    }
    return loader;
}

static void add_base64(cl_buffer *out, const cl_buffer *in)
{
    size_t size = BASE64_ENCODE_RAW_LENGTH(in->size);
    char *room = (char *)cl_buffer_room(out, size);
    if (!room)
        return;
    base64_encode_raw(room, in->size, in->bytes);
    out->size += size;
}

static int write_page(const cl_draft *draft, cl_buffer *content, cl_error *error)
{
    const char *loader = add_viewer(content);
    if (content->failed || !cl_gzip(content))
        return cl_fail_memory(error);
    cl_buffer page = {0};
    cl_buffer_add_text(&page, page_head);
    add_base64(&page, content);
    cl_buffer_printf(&page, "</script>\n<script>\n%s</script>\n</body></html>\n", loader);
    int status = page.failed ? cl_fail_memory(error) : 0;
    if (!status && cl_write_at(draft->fd, page.bytes, page.size, 0))
        status = cl_fail_errno(error, "%s: cannot write", draft->path);
    cl_buffer_free(&page);
    return status;
}

int cl_export_html(cl_reader *source, const cl_cut_options *options, const char *path,
                   cl_progress *progress, cl_error *error)
{
    if (cl_export_check_replaceable(path, DOCTYPE, "a page", error))
        return -1;
    cl_draft draft;
    cl_buffer content = {0};
    bool failed = cl_draft_open(&draft, path, error) ||
                  add_cut(source, options, &content, progress, error) ||
                  write_page(&draft, &content, error) || cl_draft_publish(&draft, error);
    cl_draft_close(&draft);
    cl_buffer_free(&content);
    return failed ? -1 : 0;
}
