#include "benchmarks/ranks/loaded.h"

#include <dlfcn.h>
#include <stdlib.h>

static char *file_holding(const void *address)
{
    Dl_info info;

    return address && dladdr(address, &info) && info.dli_fname ? realpath(info.dli_fname, NULL) : NULL;
}

void loaded_describe(cJSON *record)
{
    /* By name, since a plug-in may have loaded UCX without making its symbols global. */
    void *ucx = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD);
    void *version = ucx ? dlsym(ucx, "ucp_get_version_string") : NULL;

    /* A preloaded profiler defines MPI_ symbols, but leaves the PMPI_ ones to the library. */
    json_take_text(record, "library_file", file_holding(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version")));
    json_add_text(record, "ucx", version ? ((const char *(*)(void))version)() : NULL);
    json_take_text(record, "ucx_file", file_holding(version));
    if (ucx)
        dlclose(ucx);
}
