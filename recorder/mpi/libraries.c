#include "recorder/mpi/libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "recorder/elf_file.h"
#include "recorder/log.h"

static const char *const wrapper_files[] = {"libcritline-mpich.so", "libcritline-openmpi.so"};

typedef struct {
    size_t skipped; /* how many objects come before the wanted one */
    char path[PATH_MAX];
} object_search;

static int copy_path(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    object_search *search = context;
    if (search->skipped--)
        return 0;
    snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    return 1;
}

static bool is_in_recorder(const void *address)
{
    Dl_info own;
    Dl_info other;
    return dladdr(wrapper_files, &own) && dladdr(address, &other) &&
           own.dli_fbase == other.dli_fbase;
}

/* An MPI that came with a plug-in, as Python's does, is hidden from RTLD_NEXT. */
static void *find_in_any_object(const char *name)
{
    void *found = NULL;
    for (size_t i = 0; !found; i++) {
        object_search search = {.skipped = i};
        if (!dl_iterate_phdr(copy_path, &search))
            break;
        void *object = *search.path ? dlopen(search.path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
        found = object ? dlsym(object, name) : NULL;
        if (found && is_in_recorder(found))
            found = NULL;
        if (object && !found)
            dlclose(object);
    }
    return found;
}

void *rec_mpi_find_real(const char *name)
{
    int saved = errno;
    void *found = dlsym(RTLD_NEXT, name);
    if (!found)
        found = find_in_any_object(name);
    errno = saved;
    return found;
}

/* A library's name changes when its ABI does. So the wrappers fit if they were linked against a
 * name that stands, in this process, for the library that defines `symbol`. Loading any others
 * would bring a second MPI into the program. */
static bool is_linked_against(const char *wrappers, const char *symbol, const void *definition)
{
    cl_elf_file file = cl_elf_open(wrappers);
    cl_elf_table table = cl_elf_find_table(&file, SHT_DYNAMIC);
    const cl_elf_dynamic *entries = table.entries;
    bool fits = false;
    for (size_t i = 0; i < table.count && !fits; i++) {
        if (entries[i].d_tag != DT_NEEDED)
            continue;
        void *needed =
            dlopen(cl_elf_string(&table, entries[i].d_un.d_val), RTLD_LAZY | RTLD_NOLOAD);
        fits = needed && dlsym(needed, symbol) == definition;
        if (needed)
            dlclose(needed);
    }
    cl_elf_close(&file);
    return fits;
}

static rec_mpi_wrapper *load_wrapper(const char *symbol, const void *definition)
{
    Dl_info own;
    const char *slash = dladdr(wrapper_files, &own) ? strrchr(own.dli_fname, '/') : NULL;
    for (size_t i = 0; slash && i < sizeof wrapper_files / sizeof *wrapper_files; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s/%s", (int)(slash - own.dli_fname), own.dli_fname,
                 wrapper_files[i]);
        void *library = is_linked_against(path, symbol, definition) ? dlopen(path, RTLD_NOW) : NULL;
        if (library)
            return (rec_mpi_wrapper *)dlsym(library, "critline_mpi_wrap");
    }
    return NULL;
}

rec_mpi_wrapper *rec_mpi_find_wrapper(void)
{
    int saved = errno;
    const void *init = rec_mpi_find_real("PMPI_Init");
    rec_mpi_wrapper *wrapper = init ? load_wrapper("PMPI_Init", init) : NULL;
    if (!wrapper) {
        Dl_info library;
        bool is_named = dladdr(init ? init : rec_mpi_find_real("MPI_Init"), &library);
        rec_note_other_mpi(is_named ? basename(library.dli_fname) : "");
    }
    errno = saved;
    return wrapper;
}
