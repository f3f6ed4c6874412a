/* Tells jobs apart by what their launchers say. The ranks could agree on a number by a message, but
 * that would hang a job in which only some ranks are recorded. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "recorder/mpi/call.h"

enum { MOST_ANCESTORS = 8 };

/* This is FNV-1a, and it takes in the text's end too. */
static uint64_t add_to_hash(uint64_t hash, const char *text)
{
    do
        hash = (hash ^ (unsigned char)*text) * UINT64_C(0x100000001b3);
    while (*text++);
    return hash;
}

static uint64_t hash_variables(const char *const *names)
{
    uint64_t hash = 0;
    for (; *names; names++) {
        const char *value = getenv(*names);
        hash = value ? add_to_hash(hash, value) : hash;
    }
    return hash;
}

/* Returns how many bytes were read. A NUL follows them. */
static size_t read_about(long process, const char *file, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%ld/%s", process, file);
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, text, size - 1);
    if (fd >= 0)
        close(fd);
    length = length < 0 ? 0 : length;
    text[length] = '\0';
    return (size_t)length;
}

static long parent_of(long process)
{
    char status[512];
    read_about(process, "status", status, sizeof status);
    const char *line = strstr(status, "\nPPid:");
    return line ? strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
}

/* MPICH's launcher sets no such variable. Its proxy on each host is told, in its arguments, where
 * the launcher listens and which of its jobs this is. */
static uint64_t hash_hydra_options(void)
{
    uint64_t hash = 0;
    long process = getppid();
    for (int i = 0; i < MOST_ANCESTORS && process > 1 && !hash; i++) {
        char words[2048];
        size_t size = read_about(process, "cmdline", words, sizeof words);
        if (!strstr(words, "hydra_pmi_proxy"))
            size = 0;
        const char *option = "";
        for (const char *word = words; word < words + size; word += strlen(word) + 1) {
            if (!strcmp(option, "--control-port") || !strcmp(option, "--pgid"))
                hash = add_to_hash(hash, word);
            option = word;
        }
        process = parent_of(process);
    }
    return hash;
}

uint64_t critline_mpi_job(void)
{
    static const char *const launchers[] = {"PMIX_NAMESPACE", "PMI_KVSNAME", "PMI_JOBID",
                                            "PALS_APID", NULL};
    static const char *const slurm[] = {"SLURM_JOB_ID", "SLURM_STEP_ID", NULL};
    int saved = errno;
    uint64_t job = hash_hydra_options();
    if (!job)
        job = hash_variables(launchers);
    if (!job)
        job = hash_variables(slurm);
    errno = saved;
    return job;
}
