/* A program may test a weak reference, as in `if (MPI_Init)`, to see whether it has an MPI. The
 * loader binds that to the recorder's stand-in, so the program would go on to call an MPI that is
 * not there. This sets such references back to NULL before the code that holds them runs. */
#include <dlfcn.h>
#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "recorder/elf_file.h"
#include "recorder/log.h"
#include "recorder/mpi/entries.h"

#if REC_HAS_MPI_ENTRIES

typedef struct dl_phdr_info loaded_object;

/* An object's relocations that name symbols, as they lie in memory. */
typedef struct {
    const Elf64_Rela *items;
    size_t first;
    size_t count;
    const Elf64_Sym *symbols;
    const char *strings;
} relocation_list;

static const Elf64_Phdr *find_segment(const loaded_object *object, unsigned type, uintptr_t address)
{
    for (int i = 0; i < object->dlpi_phnum; i++) {
        const Elf64_Phdr *segment = &object->dlpi_phdr[i];
        if (segment->p_type == type &&
            (!address || address - (object->dlpi_addr + segment->p_vaddr) < segment->p_memsz))
            return segment;
    }
    return NULL;
}

static relocation_list list_relocations(const loaded_object *object)
{
    relocation_list list = {0};
    const Elf64_Phdr *segment = find_segment(object, PT_DYNAMIC, 0);
    if (!segment)
        return list;
    for (const Elf64_Dyn *entry = (const Elf64_Dyn *)(object->dlpi_addr + segment->p_vaddr);
         entry->d_tag != DT_NULL; entry++) {
        /* On most processors, but not on all, the loader has made the addresses absolute. */
        uintptr_t value = entry->d_un.d_val;
        uintptr_t address = value < object->dlpi_addr ? object->dlpi_addr + value : value;
        if (entry->d_tag == DT_RELA)
            list.items = (const Elf64_Rela *)address;
        else if (entry->d_tag == DT_RELASZ)
            list.count = value / sizeof *list.items;
        else if (entry->d_tag == DT_RELACOUNT)
            list.first = value;
        else if (entry->d_tag == DT_SYMTAB)
            list.symbols = (const Elf64_Sym *)address;
        else if (entry->d_tag == DT_STRTAB)
            list.strings = (const char *)address;
    }
    return list.items && list.symbols && list.strings ? list : (relocation_list){0};
}

/* It reads the file, since opening the object would run its constructors before their turn. */
static int defines(loaded_object *object, size_t size, void *name)
{
    (void)size;
    if (find_segment(object, PT_LOAD, (uintptr_t)defines))
        return 0;
    cl_elf_file file = cl_elf_open(object->dlpi_name);
    bool is_defined = cl_elf_defines(&file, name);
    cl_elf_close(&file);
    return is_defined;
}

static bool is_only_stand_in(const char *name, const void *target)
{
    if (!target || target != dlvsym(RTLD_DEFAULT, name, REC_ENTRY_VERSION) ||
        dlsym(RTLD_NEXT, name))
        return false;
    (void)dlerror(); /* the program must not find this failure there */
    return !dl_iterate_phdr(defines, (void *)name);
}

/* The loader has made the whole pages of the RELRO segment read-only. */
static void clear_reference(const loaded_object *object, void **reference)
{
    uintptr_t page_size = (uintptr_t)sysconf(_SC_PAGESIZE);
    uintptr_t page = (uintptr_t)reference / page_size * page_size;
    const Elf64_Phdr *sealed = find_segment(object, PT_GNU_RELRO, page + page_size - 1);
    if (sealed && mprotect((void *)page, page_size, PROT_READ | PROT_WRITE))
        return;
    *reference = NULL;
    if (sealed)
        mprotect((void *)page, page_size, PROT_READ);
}

static bool is_name_of_mpi(const char *name)
{
    return strncasecmp(name + (*name == 'P'), "MPI_", strlen("MPI_")) == 0;
}

/* `code` is an address in the wanted object, or NULL for all. */
static int clear_references(loaded_object *object, size_t size, void *code)
{
    (void)size;
    if (!find_segment(object, PT_LOAD, (uintptr_t)code))
        return 0;
    relocation_list list = list_relocations(object);
    for (size_t i = list.first; i < list.count; i++) {
        const Elf64_Sym *symbol = &list.symbols[ELF64_R_SYM(list.items[i].r_info)];
        const char *name = list.strings + symbol->st_name;
        if (ELF64_ST_BIND(symbol->st_info) != STB_WEAK || symbol->st_shndx != SHN_UNDEF ||
            !is_name_of_mpi(name))
            continue;
        void **reference = (void **)(object->dlpi_addr + list.items[i].r_offset);
        const Elf64_Phdr *segment = find_segment(object, PT_LOAD, (uintptr_t)reference);
        if (segment && segment->p_flags & PF_W && is_only_stand_in(name, *reference))
            clear_reference(object, reference);
    }
    return code != NULL;
}

/* Every program and library, one that dlopen brings too, calls this before its constructors if
 * something defines it. The hook is meant for gprof. */
REC_EXPORT void __gmon_start__(void);
void __gmon_start__(void)
{
    int saved = errno;
    dl_iterate_phdr(clear_references, __builtin_return_address(0));
    errno = saved;
}

/* This is for a program that is built for gprof, and so has that hook itself. */
static __attribute__((constructor)) void clear_all_references(void)
{
    int saved = errno;
    dl_iterate_phdr(clear_references, NULL);
    errno = saved;
}

#endif
