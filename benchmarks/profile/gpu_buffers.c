/* The drivers are not asked, since a failed query would become the program's "last error". GPU memory shows
 * by being mapped and yet out of the CPU's reach. */
#include "benchmarks/profile/gpu_buffers.h"

#include <errno.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

static const char *seen[ALL_IDS];

static int driver_match(struct dl_phdr_info *library, size_t size, void *found)
{
    const char **vendor = found;

    (void)size;
    if (strstr(library->dlpi_name, "libcuda.so"))
        *vendor = "cuda";
    if (strstr(library->dlpi_name, "libhsa-runtime64.so") || strstr(library->dlpi_name, "libamdhip64.so"))
        *vendor = "rocm";
    return *vendor != NULL;
}

static bool is_out_of_reach(const struct arguments *arguments, enum role role)
{
    char *buffer = has(arguments, role) ? *pointer_slot(arguments, role) : NULL, byte;

    return buffer && !msync(buffer - (uintptr_t)buffer % (uintptr_t)getpagesize(), 1, MS_ASYNC) &&
           process_vm_readv(getpid(), &(struct iovec){ &byte, 1 }, 1, &(struct iovec){ buffer, 1 }, 1, 0) <
               0 &&
           errno == EFAULT;
}

void gpu_buffers_look(const struct arguments *arguments)
{
    const char *vendor = NULL;
    const int saved = errno;

    if (seen[arguments->call - calls] || !(has(arguments, ROLE_input) || has(arguments, ROLE_output)))
        return;
    dl_iterate_phdr(driver_match, (void *)&vendor);
    if (vendor && (is_out_of_reach(arguments, ROLE_input) || is_out_of_reach(arguments, ROLE_output)))
        seen[arguments->call - calls] = vendor;
    errno = saved;
}

const char *gpu_buffers_of(const struct call *call)
{
    return seen[call - calls];
}
