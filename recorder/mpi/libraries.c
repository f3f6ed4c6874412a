#include "recorder/mpi/libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "recorder/elf_file.h"
#include "recorder/log.h"

static const char *const wrapper_files[] = {"libcritline-mpich.so", "libcritline-openmpi.so"};

/* The PMPI_Init of the MPI that is recorded. */
static void *_Atomic recorded_init;

/* A loaded object: the one that holds `address` or, if that is 0, the one after `skipped` others.
 */
typedef struct {
    uint64_t address;
    size_t skipped;
    uint64_t low;
    uint64_t high;
    char path[PATH_MAX];
} object_search;

static int try_object(struct dl_phdr_info *object, size_t size, void *context)
{
    (void)size;
    object_search *search = context;
    bool is_wanted = !search->address && !search->skipped--;
    for (int i = 0; i < object->dlpi_phnum && !is_wanted; i++) {
        const ElfW(Phdr) *segment = &object->dlpi_phdr[i];
        uint64_t low = object->dlpi_addr + segment->p_vaddr;
        is_wanted = segment->p_type == PT_LOAD && search->address &&
                    search->address - low < segment->p_memsz;
        if (is_wanted) {
            search->low = low;
            search->high = low + segment->p_memsz;
        }
    }
    if (is_wanted)
        snprintf(search->path, sizeof search->path, "%s", object->dlpi_name);
    return is_wanted;
}

/* An object that has the name stays open, so that the binding stays true. */
static bool bind_in(rec_mpi_binding *binding, const char *path, const char *name)
{
    void *object = *path ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    binding->real = object ? dlsym(object, name) : NULL;
    if (binding->real)
        binding->scope = object;
    else if (object)
        dlclose(object);
    return binding->real != NULL;
}

/* The return address is not the caller's if the compiler has made the call a jump. A library may
 * also leave it to the plug-in that loads it to bring the MPI. */
static void guess_scope(rec_mpi_binding *binding, const char *name, void *likely_scope)
{
    binding->is_guessed = true;
    binding->scope = binding->likely_scope = likely_scope;
    binding->real = likely_scope ? dlsym(likely_scope, name) : NULL;
    for (size_t i = 0; !binding->real; i++) {
        object_search search = {.skipped = i};
        if (!dl_iterate_phdr(try_object, &search))
            return;
        bind_in(binding, search.path, name);
    }
}

/* Every true MPI has the names PMPI_. A stub for serial runs does not. */
static bool is_recorded(void *scope)
{
    void *init = dlsym(scope ? scope : RTLD_NEXT, "PMPI_Init");
    void *earlier = NULL;
    return init &&
           (atomic_compare_exchange_strong(&recorded_init, &earlier, init) || earlier == init);
}

/* The loader too looks among the global libraries first, and then among a plug-in's own. */
rec_mpi_binding rec_mpi_bind(const char *name, uint64_t caller, void *likely_scope)
{
    int saved = errno;
    object_search search = {caller, .low = caller, .high = caller + 1};
    dl_iterate_phdr(try_object, &search);
    rec_mpi_binding binding = {search.low, search.high, .real = dlsym(RTLD_NEXT, name)};
    if (!binding.real && !bind_in(&binding, search.path, name))
        guess_scope(&binding, name, likely_scope);
    binding.is_recorded = binding.real && is_recorded(binding.scope);
    (void)dlerror(); /* the program must not find these failures there */
    errno = saved;
    return binding;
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
    rec_mpi_wrapper *wrapper = load_wrapper("PMPI_Init", recorded_init);
    if (!wrapper) {
        Dl_info library;
        bool is_named = dladdr(recorded_init, &library);
        rec_note_other_mpi(is_named ? basename(library.dli_fname) : "");
    }
    errno = saved;
    return wrapper;
}
