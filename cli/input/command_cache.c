#include <inttypes.h>
#include <string.h>

#include "base/terminal.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/input/cache.h"

static void print_entry(const cl_cache_entry *entry)
{
    char date[32] = "";
    struct tm local;
    if (localtime_r(&entry->used.tv_sec, &local))
        (void)strftime(date, sizeof date, "%Y-%m-%d %H:%M", &local);
    const char *idle = entry->complete ? "" : " (unfinished)";
    const char *held = entry->complete ? " (in use)" : " (importing)";
    cl_print("%s  %s  %9s  %s%s", entry->name, date, cl_size_text(entry->size).text, entry->source,
             entry->held ? held : idle);
}

static int list(const cl_cache *cache, cl_error *error)
{
    cl_cache_entries entries;
    int result = cl_cache_list(cache, &entries, error);
    int64_t total = 0;
    for (size_t i = entries.count; i-- > 0 && !result;) {
        print_entry(&entries.items[i]);
        total += entries.items[i].size;
    }
    if (result == 0)
        cl_print("%zu profile%s in %s: %s of %s", entries.count, cl_plural((int64_t)entries.count),
                 cache->folder.text, cl_size_text(total).text, cl_size_text(cache->cap).text);
    cl_vec_free(&entries);
    return result;
}

static int clean(const cl_cache *cache, cl_error *error)
{
    cl_cache_trimming done;
    if (cl_cache_trim(cache, &done, error))
        return -1;
    cl_print("deleted %" PRId64 " profile%s from %s, and freed %s", done.deleted,
             cl_plural(done.deleted), cache->folder.text, cl_size_text(done.freed).text);
    if (done.spared)
        cl_print("kept %" PRId64 " in use", done.spared);
    return 0;
}

static int run(const cl_arguments *arguments, cl_error *error)
{
    const char *action = arguments->operands.items[0];
    bool cleans = strcmp(action, "clean") == 0;
    if (!cleans && strcmp(action, "list") != 0)
        return cl_fail_usage(error, "unknown action '%s'", action);
    if (arguments->operands.count > 1)
        return cl_fail_usage(error, "unexpected argument '%s'", arguments->operands.items[1]);
    cl_cache cache;
    if (cl_cache_locate(arguments, &cache, error))
        return -1;
    if (!cleans)
        return list(&cache, error);
    cache.cap = cl_option_number(arguments, &cl_cache_size_option, 0);
    return clean(&cache, error);
}

const cl_command cl_cache_command = {
    .name = "cache",
    .usage = "list|clean [OPTION...]",
    .summary = "list or delete the profiles that were imported along the way",
    .description = "A command that is given logs keeps their profile in a cache. 'list' shows "
                   "those profiles, the latest first. 'clean' deletes all that are not in use or, "
                   "with --cache-size, as many as it takes to fit. Logs are never touched.",
    .details =
        "A profile is used again while each log's path, size and dates are unchanged. The least "
        "recently used go first, and one that is larger than the cap is kept only while in use, so "
        "a cap of 0 keeps none. Each is `run-KEY/profile.db`; what lies beside it counts towards "
        "the cap and goes with it.\n"
        "Any number of processes may share a cache: one imports while the others wait. That takes "
        "file locks, so give each process its own cache on a file system that has none.",
    .options = CL_OPTIONS(CL_CACHE_OPTIONS),
    .examples =
        CL_EXAMPLES({"cache clean", "give back the space that imported logs take"},
                    {"cache clean --cache-size 500M", "keep the latest profiles, up to 500 MiB"},
                    {"cache list", "see what is kept"}),
    .needs_operand = true,
    .run = run,
};
