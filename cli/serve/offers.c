#include "cli/serve/offers.h"

#include <stdio.h>
#include <string.h>

#include "base/intern.h"

static int add_run(const cl_arguments *arguments, size_t index, cl_offers *offers)
{
    if (cl_vec_push(&offers->list, (cl_offer){0}))
        return -1;
    cl_offer *offer = cl_vec_last(&offers->list);
    offer->found =
        cl_input_take(arguments, &offers->found, index, &offer->input, &offer->failure) == 0;
    return 0;
}

static int add_failure(const cl_unread_file *file, size_t length, cl_offers *offers)
{
    if (cl_vec_push(&offers->list, (cl_offer){0}))
        return -1;
    cl_offer *offer = cl_vec_last(&offers->list);
    while (length > 1 && file->path[length - 1] == '/')
        length--;
    const char *slash = memrchr(file->path, '/', length ? length - 1 : 0);
    const char *name = slash ? slash + 1 : file->path;
    (void)snprintf(offer->input.name, sizeof offer->input.name, "%.*s",
                   (int)(file->path + length - name), name);
    cl_error_set(&offer->failure, "%s", file->message);
    return 0;
}

/* A file that was named is listed with its error, and so is a folder with only useless files.
 * Not so one below a run's own folder, which may well hold its data. `listed` has the folders that
 * have an entry. */
static int add_unread(const cl_unread_file *file, cl_intern *listed, cl_offers *offers)
{
    const char *slash = strrchr(file->path, '/');
    if (file->is_named || !slash)
        return add_failure(file, strlen(file->path), offers);
    size_t length = (size_t)(slash - file->path);
    const cl_runs *runs = &offers->found.runs;
    const cl_run *first = runs->list.count ? runs->list.items : NULL;
    bool lies_below_a_run = file->is_nested && first && !first->is_nested;
    if (!lies_below_a_run && !cl_intern_find(listed, file->path, length))
        return cl_intern_add(listed, file->path, length) ? add_failure(file, length, offers) : -1;
    cl_print_warning(NULL, file->message, "unreadable_file", 1);
    return 0;
}

int cl_offers_find(const cl_arguments *arguments, cl_offers *offers, cl_error *error)
{
    *offers = (cl_offers){0};
    cl_runs *runs = &offers->found.runs;
    if (cl_find_runs(arguments, arguments->operands.items, arguments->operands.count,
                     CL_TAKES_ALL_RUNS, &offers->found, error))
        return -1;
    cl_intern listed = {0};
    bool failed = false;
    for (size_t i = 0; i < runs->list.count && !failed; i++) {
        cl_run *run = &runs->list.items[i];
        failed = !cl_intern_add_text(&listed, run->folder) || add_run(arguments, i, offers);
    }
    for (size_t i = 0; i < runs->unread.count && !failed; i++) {
        if (!runs->unread.items[i].is_told)
            failed = add_unread(&runs->unread.items[i], &listed, offers) != 0;
    }
    cl_intern_free(&listed);
    return failed ? cl_fail_memory(error) : 0;
}

void cl_offers_close(cl_offers *offers)
{
    for (size_t i = 0; i < offers->list.count; i++)
        cl_input_close(&offers->list.items[i].input);
    cl_vec_free(&offers->list);
    cl_found_runs_free(&offers->found);
}
