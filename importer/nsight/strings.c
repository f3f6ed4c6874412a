/* The strings that kept rows name. The others, which include the job's environment, are never
 * copied out of the database. */
#include "base/text.h"
#include "importer/gpu/collectives.h"
#include "importer/nsight/loader.h"

enum { LONGEST_TEXT = 16 << 10 };

static uint32_t add_string(nsight_loader *loader, cl_map *known, uint64_t key, uint32_t text)
{
    nsight_export *export = loader->export;
    uint32_t string = cl_map_get(known, key);
    if (string)
        return string;
    loader->failed |= (!export->strings.count && cl_vec_push(&export->strings, 0)) ||
                      cl_vec_push(&export->strings, text) ||
                      cl_map_put(known, key, (uint32_t) export->strings.count - 1);
    return cl_map_get(known, key);
}

uint32_t nsight_want_string(nsight_loader *loader, int64_t id)
{
    return id == NSIGHT_NONE ? 0 : add_string(loader, &loader->wanted_strings, (uint64_t)id, 0);
}

/* PyTorch ends the name of each range with its serial numbers and its arguments' sizes. */
static size_t length_without_counters(const char *text, size_t length)
{
    static const char *const counters[] = {", seq = ", ", op_id = ", ", sizes = "};
    for (size_t i = 0; i < CL_COUNT(counters); i++) {
        const char *found = memmem(text, length, counters[i], strlen(counters[i]));
        length = found ? (size_t)(found - text) : length;
    }
    return length;
}

/* Returns 0 for an empty one. */
static uint32_t add_text(nsight_loader *loader, const char *text)
{
    cl_buffer *clean = &loader->scratch;
    clean->size = 0;
    cl_text_add_utf8(clean, text, length_without_counters(text, strnlen(text, LONGEST_TEXT)));
    if (!clean->size && !clean->failed)
        return 0;
    uint32_t number =
        clean->failed ? 0 : cl_intern_add(&loader->export->texts, clean->bytes, clean->size);
    loader->failed |= !number;
    return number;
}

uint32_t nsight_own_string(nsight_loader *loader, const char *text)
{
    uint32_t number = add_text(loader, text);
    return number ? add_string(loader, &loader->text_strings, number, number) : 0;
}

static int take_string(void *context, sqlite3_stmt *row)
{
    nsight_loader *loader = context;
    uint32_t string = cl_map_get(&loader->wanted_strings, (uint64_t)nsight_integer(row, 0));
    const char *text = string ? nsight_text(row, 1) : NULL;
    if (text)
        loader->export->strings.items[string] = add_text(loader, text);
    return loader->failed ? -1 : 0;
}

void nsight_load_strings(nsight_loader *loader)
{
    nsight_export *export = loader->export;
    nsight_scan(loader, "StringIds", "id value", 2, take_string);
    for (uint32_t text = 1; text <= cl_intern_count(&export->texts); text++) {
        if (gpu_is_collective(cl_intern_get(&export->texts, text)))
            loader->failed |= cl_map_put(&export->collective_names, text, 1) != 0;
    }
}

bool nsight_is_collective(const nsight_export *export, const nsight_row *row)
{
    return row->table == NSIGHT_KERNEL && row->name &&
           cl_map_get(&export->collective_names, export->strings.items[row->name]);
}
