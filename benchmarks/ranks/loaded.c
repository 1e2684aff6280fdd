#include "benchmarks/ranks/loaded.h"

#include "common/memory.h"

#include <dlfcn.h>
#include <stdlib.h>

#define UCX_SONAME "libucp.so.0"
#define UCX_VERSION_FUNCTION "ucp_get_version_string"

static char *file_holding(const void *address)
{
    Dl_info info;

    return address && dladdr(address, &info) && info.dli_fname ? realpath(info.dli_fname, NULL) : NULL;
}

char *loaded_mpi_file(void)
{
    /* A preloaded profiler defines MPI_ symbols, but leaves the PMPI_ ones to the library. */
    return file_holding(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version"));
}

/* By name, since a plug-in may have loaded UCX without making its symbols global. */
static void *ucx_version_function(void)
{
    void *library = dlopen(UCX_SONAME, RTLD_LAZY | RTLD_NOLOAD);

    if (!library)
        return NULL;
    void *function = dlsym(library, UCX_VERSION_FUNCTION);
    dlclose(library);
    return function;
}

char *loaded_ucx_file(void)
{
    return file_holding(ucx_version_function());
}

char *loaded_ucx_version(void)
{
    const char *(*version)(void) = (const char *(*)(void))ucx_version_function();

    return version ? xstrdup(version()) : NULL;
}
