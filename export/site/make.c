#include "export/site/make.h"

#include <string.h>

#include "analysis/passes/results.h"
#include "base/assets.h"
#include "base/folders.h"
#include "base/json.h"
#include "base/workers.h"
#include "export/site/site.h"

static cl_site_part *const parts[] = {cl_site_add_timeline, cl_site_add_answers};

static const char loader_path[] = "offline/loader.js";

/* Leaves out the JSDoc comments that start a line, which are a fifth of what a visitor would fetch.
 */
static void add_without_types(cl_buffer *out, const char *text)
{
    while (*text) {
        const char *first = text + strspn(text, " ");
        const char *close = strncmp(first, "/**", strlen("/**")) == 0 ? strstr(first, "*/") : NULL;
        if (close)
            text = close + strlen("*/");
        size_t size = strcspn(text, "\n");
        size += text[size] == '\n';
        cl_buffer_add(out, text, size);
        text += size;
    }
}

/* The text of each file by its path, as the first block. It gets a pack of its own, which the
 * loader fetches whole and which is the same for every run. */
static int add_viewer(cl_site_packer *packer, cl_error *error)
{
    cl_buffer files = {0};
    cl_buffer text = {0};
    cl_site_batch batch = {.is_for_first_screen = true};
    for (size_t i = 0; i < cl_asset_count; i++) {
        cl_json_add_text(&files, i ? "," : "{", cl_assets[i].path);
        text.size = 0;
        add_without_types(&text, (const char *)cl_assets[i].bytes);
        const char *shorter = cl_buffer_text(&text);
        cl_json_add_text(&files, ":", shorter ? shorter : "");
    }
    files.failed |= text.failed;
    cl_buffer_free(&text);
    cl_buffer_add_text(&files, "}");
    bool failed = cl_site_add(&batch, &files, error, "viewer") ||
                  cl_site_packer_add(packer, &batch, error) || cl_site_packer_flush(packer, error);
    cl_site_batch_free(&batch);
    cl_buffer_free(&files);
    return failed ? -1 : 0;
}

static int end_page(cl_site_packer *packer, cl_buffer *page, cl_error *error)
{
    cl_buffer_add_text(page, "<script id=\"manifest\" type=\"application/json\">");
    if (cl_site_packer_finish(packer, page, error))
        return -1;
    cl_buffer_add_text(page, "</script>\n<script>\n");
    for (size_t i = 0; i < cl_asset_count; i++) {
        if (strcmp(cl_assets[i].path, loader_path) == 0)
            cl_buffer_add(page, cl_assets[i].bytes, cl_assets[i].size);
    }
    cl_buffer_add_text(page, "</script>\n</body></html>\n");
    return page->failed ? cl_fail_memory(error) : 0;
}

typedef struct {
    cl_site *site;
    cl_progress analysis; /* only to cancel it */
} making;

/* The path and the findings take one thread for long, so a second job starts on them at once. The
 * first runs any pass that it needs and finds not done, and then reports any failure of that. */
static int write_or_analyse(void *context, size_t index, cl_error *error)
{
    making *work = context;
    if (index) {
        static const char *const wanted[] = {"critical_path", "findings"};
        for (size_t i = 0; i < CL_COUNT(wanted); i++) {
            cl_results results;
            (void)cl_results_open(work->site->profile, wanted[i], &CL_WHOLE_RUN, 0, &work->analysis,
                                  &results, error);
            cl_results_close(&results);
        }
        return 0;
    }
    int status = add_viewer(work->site->packer, error);
    for (size_t i = 0; i < CL_COUNT(parts) && !status; i++)
        status = parts[i](work->site, error);
    work->analysis.cancelled = true;
    return status;
}

static int add_parts(cl_site *site, cl_reader *reader, cl_error *error)
{
    site->reader = reader;
    site->profile = cl_reader_profile(reader);
    return cl_parallel_for(cl_shared_workers(), 2, write_or_analyse, &(making){.site = site},
                           error);
}

/* The cut and its passes' results live in `folder`. */
static int add_parts_of_cut(cl_site *site, cl_reader *source, const char *folder, cl_error *error)
{
    cl_file_path path = cl_file_path_join(folder, "cut.db");
    cl_profile *cut = NULL;
    cl_reader *reader = NULL;
    bool failed = cl_cut_profile(source, site->options, path.text, site->progress, error) ||
                  cl_profile_open(path.text, site->source->clock, &cut, error) ||
                  cl_reader_open(cut, &reader, error) || add_parts(site, reader, error);
    cl_reader_close(reader);
    cl_profile_close(cut);
    return failed ? -1 : 0;
}

/* The whole run needs no cut, and so keeps its ids. One that is too large is left to the cut,
 * which refuses it and suggests a window. */
static bool needs_cut(const cl_profile *run, const cl_cut_options *options)
{
    size_t count = 0;
    for (size_t i = 0; i < run->node_count; i++)
        count += run->nodes[i].tracked_count;
    return options->least_call || options->scope.track_count ||
           !cl_scope_is_whole(&options->scope, run) ||
           (options->most_intervals && count > options->most_intervals);
}

int cl_site_make(cl_reader *source, const cl_export_options *options, cl_pack_sink sink,
                 cl_buffer *page, cl_progress *progress, cl_error *error)
{
    /* Release 0.1 reports an unusable $TMPDIR whether or not a part is chosen, and so does this. */
    cl_file_path folder;
    if (cl_folder_make_temporary(&folder, error))
        return -1;
    cl_site_packer packer = {.sink = sink};
    cl_site site = {
        .source = cl_reader_profile(source),
        .options = &options->cut,
        .annotations = options->annotations,
        .name = options->cut.name,
        .progress = progress,
        .packer = &packer,
    };
    int status = needs_cut(site.source, site.options)
                     ? add_parts_of_cut(&site, source, folder.text, error)
                     : add_parts(&site, source, error);
    bool failed =
        status || cl_profile_check_unchanged(site.source, error) || end_page(&packer, page, error);
    cl_site_packer_free(&packer);
    cl_error ignored;
    cl_folder_remove(folder.text, &ignored);
    return failed ? -1 : 0;
}
