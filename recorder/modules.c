#include "recorder/modules.h"

#include <errno.h>
#include <limits.h>
#include <link.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "recorder/selection.h"

/* Two threads may add the same module at once, which does no harm. */
static const rec_module *_Atomic modules;

typedef struct {
    uint64_t address;
    cl_rec_module place;
    const char *name;
} search;

static bool contains(const cl_rec_module *place, uint64_t address)
{
    return address >= place->low && address < place->high;
}

static int try_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    search *wanted = context;
    for (int i = 0; i < object->dlpi_phnum; i++) {
        uint64_t low = object->dlpi_addr + object->dlpi_phdr[i].p_vaddr;
        cl_rec_module place = {low, low + object->dlpi_phdr[i].p_memsz, object->dlpi_addr, 0};
        if (object->dlpi_phdr[i].p_type == PT_LOAD && contains(&place, wanted->address)) {
            wanted->place = place;
            wanted->name = *object->dlpi_name ? object->dlpi_name : "/proc/self/exe";
            return 1;
        }
    }
    return 0;
}

static const rec_module *add_module(uint64_t address)
{
    search wanted = {.address = address};
    if (!dl_iterate_phdr(try_object, &wanted))
        return NULL;
    char *resolved = realpath(wanted.name, NULL);
    const char *path = resolved ? resolved : wanted.name;
    size_t length = strnlen(path, PATH_MAX);
    rec_module *module = calloc(1, sizeof *module + length + 1);
    if (module) {
        memcpy(module->path, path, length);
        module->place = wanted.place;
        struct stat file;
        if (stat(path, &file) == 0)
            module->place.modified =
                file.st_mtim.tv_sec * INT64_C(1000000000) + file.st_mtim.tv_nsec;
        module->selected = rec_select_functions(path, &module->place);
        module->next = modules;
        while (!atomic_compare_exchange_weak(&modules, &module->next, module))
            continue;
    }
    free(resolved);
    return module;
}

const rec_module *rec_module_find(uint64_t address)
{
    rec_thread *self = &rec_self;
    if (!address || rec_is_busy())
        return NULL;
    for (size_t i = 0; i < REC_RECENT_MODULES && self->logged[i]; i++) {
        if (contains(&self->logged[i]->place, address))
            return self->module = self->logged[i];
    }
    const rec_module *module = modules;
    while (module && !contains(&module->place, address))
        module = module->next;
    if (!module) {
        int saved = errno;
        self->busy = true; /* the program's own malloc may be instrumented */
        module = add_module(address);
        self->busy = false;
        errno = saved;
    }
    if (!module)
        return NULL;
    rec_write_text(CL_REC_MODULE, &module->place, sizeof module->place, module->path,
                   strlen(module->path));
    self->logged[self->logged_count++ % REC_RECENT_MODULES] = module;
    return self->module = module;
}
