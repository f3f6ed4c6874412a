#include "recorder/elf_file.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ElfW(Ehdr) file_header;
typedef ElfW(Shdr) section;

cl_elf_file cl_elf_open(const char *path)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return (cl_elf_file){0};
    struct stat about;
    void *bytes = MAP_FAILED;
    if (fstat(fd, &about) == 0 && about.st_size >= (off_t)sizeof(file_header))
        bytes = mmap(NULL, (size_t)about.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    return bytes == MAP_FAILED ? (cl_elf_file){0} : (cl_elf_file){bytes, (size_t)about.st_size};
}

void cl_elf_close(cl_elf_file *file)
{
    if (file->bytes)
        munmap((void *)file->bytes, file->size);
    *file = (cl_elf_file){0};
}

static bool holds(const cl_elf_file *file, size_t offset, size_t size, size_t alignment)
{
    return offset <= file->size && size <= file->size - offset && offset % alignment == 0;
}

cl_elf_table cl_elf_find_table(const cl_elf_file *file, unsigned type)
{
    const file_header *header = (const file_header *)file->bytes;
    if (!header || memcmp(header->e_ident, ELFMAG, SELFMAG) ||
        header->e_shentsize != sizeof(section) ||
        !holds(file, header->e_shoff, header->e_shnum * sizeof(section), sizeof(size_t)))
        return (cl_elf_table){0};
    const section *sections = (const section *)(file->bytes + header->e_shoff);
    size_t entry_size = type == SHT_DYNAMIC ? sizeof(cl_elf_dynamic) : sizeof(cl_elf_symbol);
    for (size_t i = 0; i < header->e_shnum; i++) {
        const section *found = &sections[i];
        if (found->sh_type != type || found->sh_link >= header->e_shnum)
            continue;
        const section *strings = &sections[found->sh_link];
        if (holds(file, found->sh_offset, found->sh_size, sizeof(size_t)) &&
            holds(file, strings->sh_offset, strings->sh_size, 1) && strings->sh_size &&
            !file->bytes[strings->sh_offset + strings->sh_size - 1])
            return (cl_elf_table){file->bytes + found->sh_offset, found->sh_size / entry_size,
                                  file->bytes + strings->sh_offset, strings->sh_size};
    }
    return (cl_elf_table){0};
}

bool cl_elf_defines(const cl_elf_file *file, const char *name)
{
    cl_elf_table table = cl_elf_find_table(file, SHT_DYNSYM);
    const cl_elf_symbol *symbols = table.entries;
    for (size_t i = 0; i < table.count; i++) {
        if (symbols[i].st_shndx != SHN_UNDEF &&
            !strcmp(cl_elf_string(&table, symbols[i].st_name), name))
            return true;
    }
    return false;
}
