/* Preloaded by scripts/bench-simulated. It spares SimGrid 3.32 two searches that grow with the square of the
 * messages in flight, and leaves simulated times as they are. */
#include <dlfcn.h>
#include <stdbool.h>
#include <stddef.h>

#define WAITALL "_ZN7simgrid4smpi7Request7waitallEiPPS1_P10MPI_Status"
#define WAIT "_ZN7simgrid4smpi7Request4waitEPPS1_P10MPI_Status"

/* Of CommImpl::detached_, in that version on x86-64. */
enum { DETACHED_OFFSET = 0xc0 };

void *message_detach(char *message) __asm__("_ZN7simgrid6kernel8activity8CommImpl6detachEv");
int requests_wait(int count, void **requests, void *statuses) __asm__(WAITALL);

/* SimGrid also puts each eager message on one list, all of which it walks when any arrives. The mailbox and
 * then the receiver hold the message anyway. */
void *message_detach(char *message)
{
    message[DETACHED_OFFSET] = true;
    return message;
}

/* SimGrid waits for any of the requests, as often as there are requests. One by one, they end as soon. */
int requests_wait(int count, void **requests, void *statuses)
{
    static int (*wait_all)(int, void **, void *), (*wait_one)(void **, void *);

    if (!wait_all) {
        *(void **)&wait_all = dlsym(RTLD_NEXT, WAITALL);
        *(void **)&wait_one = dlsym(RTLD_NEXT, WAIT);
    }
    if (statuses)
        return wait_all(count, requests, statuses);
    for (int i = 0; i < count; i++)
        if (requests[i])
            wait_one(&requests[i], NULL);
    return 0;
}
