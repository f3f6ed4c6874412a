#include "recorder/selection.h"

#include <dlfcn.h>
#include <fnmatch.h>
#include <limits.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "recorder/elf_file.h"
#include "recorder/log.h"

typedef char *demangler(const char *name, char *buffer, size_t *size, int *status);

typedef struct rule {
    const struct rule *earlier;
    char line[]; /* with its sign */
} rule;

static pthread_once_t loaded = PTHREAD_ONCE_INIT;
static bool selecting;
static void *names;          /* a tree: there may be thousands */
static const rule *patterns; /* the last first */

static int compare_names(const void *left, const void *right)
{
    return strcmp(left, right);
}

static void add_rule(const char *line)
{
    size_t length = strcspn(line, "\n");
    rule *added = length ? calloc(1, sizeof *added + length + 1) : NULL;
    if (!added)
        return;
    memcpy(added->line, line, length);
    if (*line == CL_REC_RULE_NAME) {
        (void)tsearch(added->line + 1, &names, compare_names);
    } else {
        added->earlier = patterns;
        patterns = added;
    }
} // NOLINT(clang-analyzer-unix.Malloc): the tree has it

static void load_rules(void)
{
    char path[PATH_MAX];
    if (!rec_folder())
        return;
    snprintf(path, sizeof path, "%s/" CL_REC_RULES_NAME, rec_folder());
    FILE *file = fopen(path, "re");
    if (!file)
        return;
    selecting = true;
    char *line = NULL;
    size_t capacity = 0;
    while (getline(&line, &capacity, file) > 0)
        add_rule(line);
    free(line);
    fclose(file);
}

/* Cuts "void ns::f<int>(int) const" down to "ns::f<int>", in place. */
static const char *bare_name(char *signature)
{
    char *at = strrchr(signature, ')');
    for (int depth = 0; at && at > signature; at--) {
        depth += (*at == ')') - (*at == '(');
        if (!depth)
            break;
    }
    if (!at || at == signature)
        return signature;
    *at = '\0';
    if (at[-1] != '>' || strstr(signature, "operator"))
        return signature; /* only templates spell out what they return */
    for (int depth = 0; --at > signature;) {
        depth += (*at == '>' || *at == ')') - (*at == '<' || *at == '(');
        if (!depth && *at == ' ')
            return at + 1;
    }
    return signature;
}

static bool rules_select(const char *const *spellings, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (tfind(spellings[i], &names, compare_names))
            return true;
    }
    for (const rule *pattern = patterns; pattern; pattern = pattern->earlier) {
        for (size_t i = 0; i < count; i++) {
            if (fnmatch(pattern->line + 1, spellings[i], 0) == 0)
                return pattern->line[0] == CL_REC_RULE_INCLUDE;
        }
    }
    return false;
}

static bool is_selected(const char *symbol, demangler *demangle)
{
    char *full = demangle && !strncmp(symbol, "_Z", 2) ? demangle(symbol, NULL, NULL, NULL) : NULL;
    char *cut = full ? strdup(full) : NULL;
    const char *spellings[] = {symbol, full, cut ? bare_name(cut) : NULL};
    bool selected = rules_select(spellings, cut ? 3 : 1);
    free(cut);
    free(full);
    return selected;
}

static demangler *find_demangler(void)
{
    void *found = dlsym(RTLD_DEFAULT, "__cxa_demangle");
    void *library = found ? NULL : dlopen("libstdc++.so.6", RTLD_LAZY | RTLD_NOLOAD);
    return (demangler *)(library ? dlsym(library, "__cxa_demangle") : found);
}

const uint8_t *rec_select_functions(const char *path, const cl_rec_module *place)
{
    pthread_once(&loaded, load_rules);
    uint8_t *bits = selecting ? calloc((place->high - place->low) / 8 + 1, 1) : NULL;
    if (!bits)
        return NULL;
    demangler *demangle = find_demangler();
    cl_elf_file file = cl_elf_open(path);
    cl_elf_table table = cl_elf_find_table(&file, SHT_SYMTAB);
    if (!table.count)
        table = cl_elf_find_table(&file, SHT_DYNSYM);
    const cl_elf_symbol *symbols = table.entries;
    for (size_t i = 0; i < table.count; i++) {
        uint64_t offset = symbols[i].st_value + place->bias - place->low;
        if (ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC && offset < place->high - place->low &&
            is_selected(cl_elf_string(&table, symbols[i].st_name), demangle))
            bits[offset / 8] |= 1 << offset % 8;
    }
    cl_elf_close(&file);
    return bits;
}
