#include "cli/record/libgomp.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "recorder/elf_file.h"

/* These libraries use no OpenMP. Any other might hold a target construct, which libomp cannot run
 * for GCC. */
static const char *const plain_libraries[] = {
    "libc.so",       "libm.so",     "libmvec.so",   "libdl.so",       "librt.so",
    "libpthread.so", "libgcc_s.so", "libstdc++.so", "libgfortran.so", "libquadmath.so",
    "ld-",           "libgomp.so",  NULL,
};

/* Nor do those that the compilers of MPICH and Open MPI add. */
static const char *const mpi_libraries[] = {
    "libmpi.so",      "libmpi_",     "libmpich",  "libmpifort.so", "libmpicxx.so", "libopen-rte.so",
    "libopen-pal.so", "libhwloc.so", "libevent_", "libz.so",       NULL,
};

/* libomp has these names, but not GCC's meaning for them. */
static const char *const unsafe_calls[] = {
    "GOMP_target", "GOMP_teams",        "GOMP_offload", "GOACC_",
    "omp_target_", "omp_fulfill_event", "acc_",         NULL,
};

static const char *const runtime_calls[] = {"GOMP_", "omp_", NULL};

static const char *const launchers[] = {"mpirun", "mpiexec", "orterun", "prterun", "srun", NULL};

static bool starts_with_any(const char *name, const char *const *prefixes)
{
    while (*prefixes && strncmp(name, *prefixes, strlen(*prefixes)))
        prefixes++;
    return *prefixes != NULL;
}

/* The first file of that name in a list of folders such as PATH, or the empty path. */
static cl_file_path find_in(const char *folders, const char *name, int mode)
{
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        cl_file_path path;
        snprintf(path.text, sizeof path.text, "%.*s/%s", length, folders, name);
        if (length && access(path.text, mode) == 0)
            return path;
        folders += length + (folders[length] == ':');
    }
    return (cl_file_path){""};
}

cl_file_path cl_find_libomp(void)
{
    static const char *const usual[] = {"/usr/lib/*-linux-*/libomp.so.5", "/usr/lib*/libomp.so"};
    cl_file_path path = find_in(getenv("LD_LIBRARY_PATH"), "libomp.so", R_OK);
    for (size_t i = 0; i < sizeof usual / sizeof *usual && !*path.text; i++) {
        glob_t found = {0};
        if (glob(usual[i], 0, NULL, &found) == 0)
            snprintf(path.text, sizeof path.text, "%s", found.gl_pathv[0]);
        globfree(&found);
    }
    return path;
}

static bool needs_libgomp_and_plain_libraries(const cl_elf_file *program)
{
    cl_elf_table table = cl_elf_find_table(program, SHT_DYNAMIC);
    const cl_elf_dynamic *entries = table.entries;
    bool needs_libgomp = false;
    for (size_t i = 0; i < table.count; i++) {
        if (entries[i].d_tag != DT_NEEDED)
            continue;
        const char *name = cl_elf_string(&table, entries[i].d_un.d_val);
        if (!starts_with_any(name, plain_libraries) && !starts_with_any(name, mpi_libraries))
            return false;
        needs_libgomp |= strstr(name, "libgomp") != NULL;
    }
    return needs_libgomp;
}

/* A call that libomp lacks would still go to libgomp, and two runtimes would share the work. */
static bool serves_all_calls(const cl_elf_file *libomp, const cl_elf_file *program)
{
    cl_elf_table table = cl_elf_find_table(program, SHT_DYNSYM);
    const cl_elf_symbol *symbols = table.entries;
    for (size_t i = 0; i < table.count; i++) {
        const char *name = cl_elf_string(&table, symbols[i].st_name);
        if (symbols[i].st_shndx == SHN_UNDEF &&
            (starts_with_any(name, unsafe_calls) ||
             (starts_with_any(name, runtime_calls) && !cl_elf_defines(libomp, name))))
            return false;
    }
    return true;
}

/* The file that a shell would run for this word, or the empty path. */
static cl_file_path find_program(const char *word)
{
    cl_file_path path = {""};
    struct stat about;
    if (!strchr(word, '/'))
        path = find_in(getenv("PATH"), word, X_OK);
    if (!*path.text && stat(word, &about) == 0 && S_ISREG(about.st_mode) && !access(word, X_OK))
        snprintf(path.text, sizeof path.text, "%s", word);
    return path;
}

static bool can_stand_in(const char *libomp, const char *program)
{
    cl_elf_file file = cl_elf_open(find_program(program).text);
    cl_elf_file runtime = cl_elf_open(libomp);
    bool can = runtime.bytes && needs_libgomp_and_plain_libraries(&file) &&
               serves_all_calls(&runtime, &file);
    cl_elf_close(&runtime);
    cl_elf_close(&file);
    return can;
}

static bool needs_mpi(const char *program)
{
    cl_elf_file file = cl_elf_open(find_program(program).text);
    cl_elf_table table = cl_elf_find_table(&file, SHT_DYNAMIC);
    const cl_elf_dynamic *entries = table.entries;
    bool needs = false;
    for (size_t i = 0; i < table.count && !needs; i++)
        needs = entries[i].d_tag == DT_NEEDED &&
                strstr(cl_elf_string(&table, entries[i].d_un.d_val), "libmpi");
    cl_elf_close(&file);
    return needs;
}

/* Which options take a value differs from launcher to launcher, and a value such as `node` may be
 * the name of a program too. So a bare word after an option must prove that it is the job's. */
static bool is_program_of_job(const char *libomp, const char *const *word)
{
    bool may_be_value = *word[-1] == '-' && !strchr(word[-1], '=') && !strchr(*word, '/');
    return *find_program(*word).text &&
           (!may_be_value || needs_mpi(*word) || can_stand_in(libomp, *word));
}

bool cl_is_launcher(const char *program)
{
    return starts_with_any(basename(program), launchers);
}

const char *cl_libomp_stands_in_for(const char *libomp, const char *const *command)
{
    if (can_stand_in(libomp, *command))
        return *command;
    if (!cl_is_launcher(*command))
        return NULL;

    /* A launcher runs the first program among its words, and one more after each colon. */
    const char *program = NULL;
    bool seeks_program = true;
    for (const char *const *word = command + 1; *word; word++) {
        if (seeks_program && is_program_of_job(libomp, word)) {
            if (!can_stand_in(libomp, *word))
                return NULL;
            program = *word;
            seeks_program = false;
        }
        if (strcmp(*word, ":"))
            continue;
        if (seeks_program)
            return NULL;
        seeks_program = true;
    }
    return seeks_program ? NULL : program;
}
