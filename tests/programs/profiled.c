/* MPI programs whose profiles are known. The first argument names one. They run on two ranks. */
#include <mpi.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 3, THREAD_ROUNDS = 200, MANY = 40, MILLISECOND = 1000 };

static int rank, other;
static double sent[4096], received[4096];
/* Seeing the constant, GCC takes it for an array that is too short. */
static MPI_Status *volatile no_statuses = MPI_STATUSES_IGNORE;

/* The same calls as profiled.F90. Rank 0 works 0.6 s, and then rank 1 works 0.3 s. */
static void known(void)
{
    MPI_Request requests[2];
    MPI_Comm reversed;
    const double began = MPI_Wtime();
    int index = 0;

    usleep(rank ? 0 : 600 * MILLISECOND);
    if (rank)
        MPI_Recv(received, 1000, MPI_DOUBLE, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    else
        MPI_Send(sent, 100, MPI_DOUBLE, 1, 0, MPI_COMM_WORLD);
    usleep(rank ? 300 * MILLISECOND : 0);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, &reversed);
    for (int i = 0; i < 3; i++) {
        MPI_Irecv(received, 128, MPI_DOUBLE, MPI_ANY_SOURCE, 0, reversed, &requests[0]);
        MPI_Isend(sent, 16, MPI_DOUBLE, rank, 0, reversed, &requests[1]);
        MPI_Waitall(2, requests, no_statuses);
    }
    MPI_Comm_free(&reversed);
    MPI_Recv_init(received, 4, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Send_init(sent, 4, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &requests[1]);
    for (int i = 0; i < 2; i++) {
        MPI_Startall(2, requests);
        MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
        MPI_Waitany(2, requests, &index, MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&requests[0]);
    MPI_Request_free(&requests[1]);
    received[0] = rank + 1;
    MPI_Allreduce(MPI_IN_PLACE, received, 3, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    const int sum = (int)received[0];
    MPI_Ibcast(received, 64, MPI_DOUBLE, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    if (!rank)
        printf("sum %d in %.0f ms\n", sum, (MPI_Wtime() - began) * 1e3);
}

/* Arguments that are not significant hold nonsense. */
static void collectives(void)
{
    const int counts[] = { 1, 3 }, places[] = { 0, 1 }, ones[] = { 1, 1 }, offsets[] = { 0, 8 };
    const MPI_Datatype types[] = { MPI_DOUBLE, MPI_DOUBLE };
    MPI_Comm ring;

    if (rank) {
        MPI_Gather(sent, 2, MPI_DOUBLE, NULL, -1, MPI_DATATYPE_NULL, 0, MPI_COMM_WORLD);
        MPI_Scatterv(NULL, NULL, NULL, MPI_DATATYPE_NULL, received, 3, MPI_DOUBLE, 0, MPI_COMM_WORLD);
    } else {
        MPI_Gather(MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, received, 2, MPI_DOUBLE, 0, MPI_COMM_WORLD);
        MPI_Scatterv(sent, counts, places, MPI_DOUBLE, MPI_IN_PLACE, -1, MPI_DATATYPE_NULL, 0,
                     MPI_COMM_WORLD);
    }
    MPI_Allgatherv(MPI_IN_PLACE, 0, MPI_DATATYPE_NULL, received, counts, places, MPI_DOUBLE, MPI_COMM_WORLD);
    MPI_Alltoall(sent, 8, MPI_DOUBLE, received, 8, MPI_DOUBLE, MPI_COMM_WORLD);
    MPI_Alltoallw(sent, ones, offsets, types, received, ones, offsets, types, MPI_COMM_WORLD);
    MPI_Reduce_scatter(sent, received, counts, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Reduce_scatter_block(sent, received, 8, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    MPI_Allreduce(sent, received, 129, MPI_DOUBLE, MPI_SUM, MPI_COMM_SELF);
    MPI_Cart_create(MPI_COMM_WORLD, 1, (const int[]){ 2 }, ones, 0, &ring);
    MPI_Neighbor_allgatherv(sent, 1, MPI_DOUBLE, received, ones, places, MPI_DOUBLE, ring);
    MPI_Comm_free(&ring);
}

/* Across it, each rank knows the other as rank 0. */
static void intercommunicate(void)
{
    MPI_Comm inter;

    MPI_Intercomm_create(MPI_COMM_SELF, 0, MPI_COMM_WORLD, other, 0, &inter);
    MPI_Sendrecv_replace(received, 1, MPI_DOUBLE, 0, 0, 0, 0, inter, MPI_STATUS_IGNORE);
    MPI_Scatter(sent, rank ? 0 : 4, MPI_DOUBLE, received, rank ? 4 : 0, MPI_DOUBLE, rank ? 0 : MPI_ROOT,
                inter);
    MPI_Comm_free(&inter);
}

/* Each rank sends the other 41 x 8, 16 and 32 bytes, and with MPI 4 another 64. */
static void rarities(void)
{
    MPI_Request requests[2 * MANY];
    MPI_Message message;
    MPI_Win win;
    MPI_File file;
    int indices[2 * MANY];

    collectives();
    intercommunicate();
    MPI_Send(sent, 100, MPI_DOUBLE, MPI_PROC_NULL, 0, MPI_COMM_WORLD);
    for (int i = 0; i < MANY; i++) {
        MPI_Irecv(&received[i], 1, MPI_DOUBLE, other, i, MPI_COMM_WORLD, &requests[i]);
        MPI_Issend(sent, 1, MPI_DOUBLE, other, i, MPI_COMM_WORLD, &requests[MANY + i]);
    }
    for (int done = 0; done != MPI_UNDEFINED;)
        MPI_Waitsome(2 * MANY, requests, &done, indices, no_statuses);
    MPI_Isend(sent, 2, MPI_DOUBLE, other, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Mprobe(MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &message, MPI_STATUS_IGNORE);
    MPI_Mrecv(received, 100, MPI_DOUBLE, &message, MPI_STATUS_IGNORE);
    MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    double *window = NULL;
    MPI_Win_allocate(1024, sizeof(double), MPI_INFO_NULL, MPI_COMM_WORLD, (void *)&window, &win);
    MPI_Win_fence(0, win);
    MPI_Put(sent, 4, MPI_DOUBLE, other, 0, 4, MPI_DOUBLE, win);
    MPI_Win_fence(0, win);
    MPI_Win_free(&win);
    MPI_File_open(MPI_COMM_WORLD, "data", MPI_MODE_CREATE | MPI_MODE_WRONLY, MPI_INFO_NULL, &file);
    MPI_File_write_at_all(file, (MPI_Offset)rank * 64, sent, 8, MPI_DOUBLE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
#if MPI_VERSION >= 4
    MPI_Sendrecv_c(sent, 8, MPI_DOUBLE, other, 0, received, 8, MPI_DOUBLE, other, 0, MPI_COMM_WORLD,
                   MPI_STATUS_IGNORE);
    MPI_Bcast_init(received, 32, MPI_DOUBLE, 0, MPI_COMM_WORLD, MPI_INFO_NULL, &requests[0]);
    for (int i = 0; i < 3; i++) {
        MPI_Start(&requests[0]);
        MPI_Wait(&requests[0], MPI_STATUS_IGNORE);
    }
    MPI_Request_free(&requests[0]);
#endif
}

/* The sends to nobody are quick, so that threads contend for the profiler's tables. */
static void *thread_run(void *tag)
{
    char out[8] = "", in[8];

    /* Neither call can end before the other begins, so two threads overlap even on one core. */
    if (*(int *)tag == 0)
        MPI_Ssend(out, 0, MPI_CHAR, rank, THREADS, MPI_COMM_WORLD);
    else if (*(int *)tag == 1)
        MPI_Recv(in, 0, MPI_CHAR, rank, THREADS, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    for (int i = 0; i < THREAD_ROUNDS; i++)
        for (int j = 0; j < 1000; j++)
            MPI_Send(out, 0, MPI_CHAR, MPI_PROC_NULL, 0, MPI_COMM_SELF);
    for (int i = 0; i < THREAD_ROUNDS; i++) {
        MPI_Request request;

        MPI_Irecv(in, sizeof in, MPI_CHAR, rank, *(int *)tag, MPI_COMM_WORLD, &request);
        MPI_Ssend(out, sizeof out, MPI_CHAR, rank, *(int *)tag, MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    return NULL;
}

static void threads(void)
{
    pthread_t ids[THREADS];
    int tags[THREADS];

    for (int i = 0; i < THREADS; i++) {
        tags[i] = i;
        pthread_create(&ids[i], NULL, thread_run, &tags[i]);
    }
    for (int i = 0; i < THREADS; i++)
        pthread_join(ids[i], NULL);
}

/* Rank 1 is 0.4 s late for one collective, and rank 0 is 0.2 s late for the next. */
static void late(void)
{
    usleep(rank ? 400 * MILLISECOND : 0);
    MPI_Allreduce(sent, received, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
    usleep(rank ? 0 : 200 * MILLISECOND);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void echo(void)
{
    char line[80] = "";

    if (!rank && fgets(line, sizeof line, stdin)) {
        printf("out %s", line);
        fprintf(stderr, "err %s", line);
    }
}

static void give_up(void)
{
    if (rank)
        MPI_Abort(MPI_COMM_WORLD, 7);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void die(void)
{
    MPI_Barrier(MPI_COMM_WORLD); /* or rank 0 may still be in MPI_Init */
    if (rank)
        raise(SIGKILL);
}

static void hang(void)
{
    puts("hanging");
    fflush(stdout);
    sleep(30);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } programs[] = { { "known", known }, { "rarities", rarities }, { "threads", threads }, { "late", late },
                     { "echo", echo },   { "abort", give_up },     { "die", die },         { "hang", hang } };
    int level = 0;

    if (argc < 2)
        return 2;
    MPI_Init_thread(NULL, NULL, strcmp(argv[1], "threads") ? MPI_THREAD_SINGLE : MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    other = 1 - rank;
    for (size_t i = 0; i < sizeof programs / sizeof *programs; i++)
        if (!strcmp(argv[1], programs[i].name))
            programs[i].run();
    MPI_Finalize();
    return argc > 2 ? (int)strtol(argv[2], NULL, 10) : 0;
}
