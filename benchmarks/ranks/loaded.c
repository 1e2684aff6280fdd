#include "benchmarks/ranks/loaded.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *file_holding(const void *address)
{
    Dl_info info;

    return address && dladdr(address, &info) && info.dli_fname ? realpath(info.dli_fname, NULL) : NULL;
}

/* A preloaded profiler defines MPI_ symbols, but leaves the PMPI_ ones to the library. */
char *loaded_library_file(void)
{
    return file_holding(dlsym(RTLD_DEFAULT, "PMPI_Get_library_version"));
}

char *loaded_launcher(void)
{
    /* On Debian, the plain name may belong to the other library. */
    const char *const names[] = { dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") ? "mpiexec.openmpi"
                                                                             : "mpiexec.mpich",
                                  "mpiexec" };
    char *file = loaded_library_file(), *found = NULL;

    /* Beside the innermost directory of libraries that has one. */
    for (char *slash; file && !found && (slash = strrchr(file, '/')); *slash = '\0')
        for (size_t i = 0; i < COUNT_OF(names) && !found &&
                           is_one_of(slash, (const char *const[]){ "/lib", "/lib64", NULL });
             i++) {
            char *path = xformat("%.*s/bin/%s", (int)(slash - file), file, names[i]);

            found = access(path, X_OK) ? NULL : xstrdup(path);
            free(path);
        }
    free(file);
    return found;
}

void loaded_describe(cJSON *record)
{
    /* By name, since a plug-in may have loaded UCX without making its symbols global. */
    void *ucx = dlopen("libucp.so.0", RTLD_LAZY | RTLD_NOLOAD);
    void *version = ucx ? dlsym(ucx, "ucp_get_version_string") : NULL;

    json_take_text(record, "library_file", loaded_library_file());
    json_add_text(record, "ucx", version ? ((const char *(*)(void))version)() : NULL);
    json_take_text(record, "ucx_file", file_holding(version));
    if (ucx)
        dlclose(ucx);
}
