/* A library of its own, whose soname is libomp.so. libomptarget opens that name to reach the
 * runtime's tool interface, and sends no device events if it fails, as it does where the runtime is
 * libomp.so.5. Once this is loaded it answers to the name, and leads to the runtime that the
 * program already has. No search path changes, so no other library can be picked up by mistake. */
#include <dlfcn.h>

#include "recorder/log.h"

typedef void connector(void *result);

REC_EXPORT bool critline_bridge_used;
REC_EXPORT connector ompt_libomp_connect;

void ompt_libomp_connect(void *result)
{
    Dl_info runtime;
    void *known = dlsym(RTLD_DEFAULT, "__kmpc_fork_call");
    if (!known || !dladdr(known, &runtime))
        return;
    void *library = dlopen(runtime.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    connector *connect = library ? (connector *)dlsym(library, "ompt_libomp_connect") : NULL;
    critline_bridge_used = connect != NULL;
    if (connect)
        connect(result);
}
