/* Mends what would keep OMPT's events from coming, and notes in the log what cannot be mended. */
#include "recorder/runtime.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <string.h>

#include "recorder/log.h"

bool rec_tool_started;
bool rec_devices_refused;

static const bool *bridge_used; /* NULL if the bridge is not loaded */

static int has_prefix(struct dl_phdr_info *object, size_t size, void *prefix)
{
    (void)size;
    const char *slash = strrchr(object->dlpi_name, '/');
    return strncmp(slash ? slash + 1 : object->dlpi_name, prefix, strlen(prefix)) == 0;
}

static bool is_loaded(const char *prefix)
{
    return dl_iterate_phdr(has_prefix, (void *)prefix);
}

static bool libomp_answers_to_its_name(void)
{
    void *library = dlopen("libomp.so", RTLD_LAZY | RTLD_NOLOAD);
    if (library)
        dlclose(library);
    return library != NULL;
}

/* See bridge.c. The program's constructors, which start libomptarget, come after this one. */
static __attribute__((constructor)) void load_bridge(void)
{
    Dl_info self;
    if (!rec_folder() || !is_loaded("libomptarget.so") || libomp_answers_to_its_name() ||
        !dladdr(&rec_tool_started, &self) || !strrchr(self.dli_fname, '/'))
        return;
    char path[PATH_MAX];
    int folder_length = (int)(strrchr(self.dli_fname, '/') - self.dli_fname);
    snprintf(path, sizeof path, "%.*s/libcritline-bridge.so", folder_length, self.dli_fname);
    void *bridge = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    bridge_used = bridge ? dlsym(bridge, "critline_bridge_used") : NULL;
}

static bool another_tool_comes_first(void)
{
    Dl_info self;
    Dl_info first;
    void *start = dlsym(RTLD_DEFAULT, "ompt_start_tool");
    return start && dladdr(start, &first) && dladdr(&rec_tool_started, &self) &&
           first.dli_fbase != self.dli_fbase;
}

static uint32_t find_trouble(void)
{
    bool has_libomp = is_loaded("libomp.so") || is_loaded("libiomp5.so");
    if (!has_libomp && !rec_tool_started)
        return is_loaded("libgomp") ? CL_REC_LIBGOMP : 0;
#ifndef OMP_TOOLS_H
    return CL_REC_NO_OMPT;
#endif
    if (!rec_tool_started)
        return another_tool_comes_first() ? CL_REC_NOT_STARTED : 0;
    if (!is_loaded("libomptarget.so"))
        return 0;
    if (rec_devices_refused)
        return CL_REC_OLD_LIBOMP;
    return (bridge_used ? *bridge_used : libomp_answers_to_its_name()) ? 0 : CL_REC_PATH_TRAP;
}

/* At the end, when all that the program loads is there to be seen. */
static __attribute__((destructor)) void note_trouble(void)
{
    uint32_t trouble = rec_folder() ? find_trouble() : 0;
    if (trouble)
        rec_note_trouble(trouble);
}
