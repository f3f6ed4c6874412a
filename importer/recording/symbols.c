#include "importer/recording/symbols.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

/* Each address is tried against every module, so their number is bounded. */
enum { MOST_MODULES = 4096 };

#ifdef HAVE_LIBDW
#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);

struct cl_symbol_file {
    Dwfl *session;
    Dwfl_Module *module; /* NULL if the file is of no use */
    demangler *demangle; /* or NULL */
};

/* Separate debug files are looked for by build id on this machine, never on a server. */
static const Dwfl_Callbacks finders = {.find_debuginfo = dwfl_build_id_find_debuginfo};

/* What is wrong with the file, or NULL. */
static const char *read_file(struct cl_symbol_file *file, const cl_rec_module *module,
                             const char *path)
{
    struct stat about;
    if (stat(path, &about) || !S_ISREG(about.st_mode))
        return "is not here";
    /* Copying and network file systems may drop the fraction of a second from a file's time. */
    if (about.st_mtim.tv_sec != module->modified / 1000000000 ||
        (about.st_mtim.tv_nsec && about.st_mtim.tv_nsec != module->modified % 1000000000))
        return "has changed since the run";
    file->session = dwfl_begin(&finders);
    if (file->session) {
        file->module = dwfl_report_elf(file->session, path, path, -1, 0, true);
        dwfl_report_end(file->session, NULL, NULL);
    }
    return file->module ? NULL : "cannot be read";
}

static struct cl_symbol_file *open_file(cl_symbols *symbols, const cl_rec_module *module,
                                        const char *path)
{
    struct cl_symbol_file *file = calloc(1, sizeof *file);
    if (!file)
        return NULL;
    const char *problem = read_file(file, module, path);
    if (problem)
        cl_warn(symbols->warnings, "unnamed_addresses", 1,
                "%s %s, so its functions are shown as addresses", path, problem);
    void *library = problem ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY);
    file->demangle = library ? (demangler *)dlsym(library, "__cxa_demangle") : NULL;
    return file;
}

static void close_file(struct cl_symbol_file *file)
{
    if (file && file->session)
        dwfl_end(file->session);
    free(file);
}

/* Clang writes no index of addresses, without which libdw's own search finds nothing. */
static void find_line(Dwfl_Module *module, uint64_t address, cl_omp_place *place)
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, &bias);
    if (!unit || dwarf_haspc(unit, address - bias) <= 0) {
        unit = dwfl_module_nextcu(module, NULL, &bias);
        while (unit && dwarf_haspc(unit, address - bias) <= 0)
            unit = dwfl_module_nextcu(module, unit, &bias);
    }
    Dwarf_Line *line = unit ? dwarf_getsrc_die(unit, address - bias) : NULL;
    if (line && dwarf_lineno(line, &place->line) == 0)
        place->file = dwarf_linesrc(line, NULL, NULL);
}

static void describe(struct cl_symbol_file *file, uint64_t address, bool is_return,
                     cl_buffer *function, cl_omp_place *place)
{
    if (!file->module)
        return;
    find_line(file->module, address, place);
    GElf_Sym symbol;
    GElf_Off offset = 0;
    const char *name =
        dwfl_module_addrinfo(file->module, address, &offset, &symbol, NULL, NULL, NULL);
    if (!name || (offset && offset >= symbol.st_size))
        return;

    /* A construct that is known by its body belongs to the function that gcc took the body from. */
    const char *suffix = is_return && !offset ? strstr(name, "._omp_fn.") : NULL;
    char *host = suffix ? strndup(name, (size_t)(suffix - name)) : NULL;
    const char *shown = host ? host : name;
    bool mangled = file->demangle && !strncmp(shown, "_Z", 2);
    char *plain = mangled ? file->demangle(shown, NULL, NULL, NULL) : NULL;
    cl_buffer_add_text(function, plain ? plain : shown);
    place->symbol = plain && !host ? name : NULL;
    free(plain);
    free(host);
}

#else

static struct cl_symbol_file *open_file(cl_symbols *symbols, const cl_rec_module *module,
                                        const char *path)
{
    (void)module, (void)path;
    if (!cl_warn_again(symbols->warnings, "no_libdw"))
        cl_warn(symbols->warnings, "no_libdw", 1,
                "functions are shown as addresses, because this critline was built without libdw");
    return NULL;
}

static void close_file(struct cl_symbol_file *file)
{
    (void)file;
}

static void describe(struct cl_symbol_file *file, uint64_t address, bool is_return,
                     cl_buffer *function, cl_omp_place *place)
{
    (void)file, (void)address, (void)is_return, (void)function, (void)place;
}

#endif

int cl_symbols_add_module(cl_symbols *symbols, const void *bytes, size_t size)
{
    assert(size >= sizeof(cl_rec_module));
    if (cl_intern_count(&symbols->modules) == MOST_MODULES)
        return 0;
    if (!cl_intern_add(&symbols->modules, bytes, size))
        return -1;
    return cl_vec_resize(&symbols->opened, cl_intern_count(&symbols->modules));
}

void cl_symbols_locate(void *context, uint64_t code, bool is_return, cl_omp_place *place)
{
    cl_symbols *symbols = context;
    for (uint32_t i = 0; i < symbols->opened.count; i++) {
        const cl_rec_module *module = cl_intern_get(&symbols->modules, i + 1);
        if (code < module->low || code >= module->high)
            continue;
        const char *path = (const char *)(module + 1);
        struct cl_symbol_file **file = &symbols->opened.items[i];
        if (!*file)
            *file = open_file(symbols, module, path);
        symbols->function.size = 0;
        /* A return address may already be on the next line, or in the next function. */
        if (*file)
            describe(*file, code - module->bias - is_return, is_return, &symbols->function, place);
        if (!symbols->function.size)
            cl_buffer_printf(&symbols->function, "%s+0x%" PRIx64, basename(path),
                             code - module->bias);
        place->function = cl_buffer_text(&symbols->function);
        return;
    }
}

void cl_symbols_free(cl_symbols *symbols)
{
    for (size_t i = 0; i < symbols->opened.count; i++)
        close_file(symbols->opened.items[i]);
    cl_vec_free(&symbols->opened);
    cl_intern_free(&symbols->modules);
    cl_buffer_free(&symbols->function);
}
