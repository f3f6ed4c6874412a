/* elf_file.h: the symbols of an ELF file of this machine's word size. `critline record` uses it
 * too.
 */
#ifndef CRITLINE_RECORDER_ELF_FILE_H
#define CRITLINE_RECORDER_ELF_FILE_H

#include <link.h>
#include <stdbool.h>
#include <stddef.h>

typedef struct {
    const char *bytes;
    size_t size;
} cl_elf_file;

/* One section's entries, and the strings that they name. Empty if there is no such section. */
typedef struct {
    const void *entries;
    size_t count;
    const char *strings;
    size_t strings_size;
} cl_elf_table;

typedef ElfW(Sym) cl_elf_symbol;
typedef ElfW(Dyn) cl_elf_dynamic;

/* A file that cannot be read, or is no such ELF file, has no tables. Close it all the same. */
cl_elf_file cl_elf_open(const char *path);
void cl_elf_close(cl_elf_file *file);

/* `type` is SHT_SYMTAB or SHT_DYNSYM, for cl_elf_symbol, or SHT_DYNAMIC, for cl_elf_dynamic. */
cl_elf_table cl_elf_find_table(const cl_elf_file *file, unsigned type);

/* Whether the file offers this symbol to others. */
bool cl_elf_defines(const cl_elf_file *file, const char *name);

static inline const char *cl_elf_string(const cl_elf_table *table, size_t offset)
{
    return offset < table->strings_size ? table->strings + offset : "";
}

#endif
