/* MPI-IO on one file that all ranks share. The size is one rank's part of it. */
#include "benchmarks/ops/point_to_point.h"
#include "common/memory.h"

#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

enum layout { LAYOUT_CONTIGUOUS, LAYOUT_INTERLEAVED, LAYOUTS };
enum { INTERLEAVED_PIECE_BYTES = 1024 };

struct shared_file {
    char path[PATH_MAX]; /* empty if it could not be made */
    MPI_File handle;
    size_t piece_bytes; /* the ranks' pieces take turns in the file */
};

static bool layout_describe(struct cell *cell)
{
    label_add(cell, "layout", "%s", cell->form == LAYOUT_CONTIGUOUS ? "contiguous" : "interleaved");
    return cell->form < LAYOUTS;
}

static bool write_describe(struct cell *cell)
{
    if (cell->options->syncs_writes)
        label_add(cell, "writes", "synced");
    return layout_describe(cell);
}

static const char *file_prepare(struct cell *cell)
{
    if (IS_SIMULATED)
        return "the simulated cluster has no file system";
    if (!cell->options->io_directory)
        return "name a directory for the file with --io-dir";
    if (cell->form == LAYOUT_INTERLEAVED && cell->bytes <= INTERLEAVED_PIECE_BYTES)
        return "up to 1 KiB, this is the contiguous layout";
    if (!cell->bytes)
        return "there is nothing to write or read";
    cell->count = (int)cell->bytes;
    cell->streams = cell->ranks;
    cell->send = cell->receive = (struct buffer){ .blocks = 1, .block_bytes = cell->bytes };
    return NULL;
}

static struct origin own_part(const struct cell *cell, int block)
{
    return (struct origin){ .rank = cell->rank, .ranks = 1, .block = block };
}

static int view_set(const struct cell *cell, const struct shared_file *file)
{
    const MPI_Offset start = (MPI_Offset)file->piece_bytes * cell->rank;
    MPI_Datatype piece, spaced;

    if (cell->form == LAYOUT_CONTIGUOUS)
        return MPI_File_set_view(file->handle, start, MPI_BYTE, MPI_BYTE, "native", MPI_INFO_NULL);
    MPI_Type_contiguous(INTERLEAVED_PIECE_BYTES, MPI_BYTE, &piece);
    MPI_Type_create_resized(piece, 0, (MPI_Aint)INTERLEAVED_PIECE_BYTES * cell->ranks, &spaced);
    MPI_Type_commit(&spaced);
    const int code = MPI_File_set_view(file->handle, start, MPI_BYTE, spaced, "native", MPI_INFO_NULL);
    MPI_Type_free(&spaced);
    MPI_Type_free(&piece);
    return code;
}

static int file_close(struct cell *cell)
{
    struct shared_file *file = cell->state;
    const int code = file->handle == MPI_FILE_NULL ? MPI_SUCCESS : MPI_File_close(&file->handle);

    /* On NFS, a file must outlive its use on other nodes. */
    team_barrier(cell->team);
    return first_error(code, !cell->rank && unlink(file->path) ? MPI_ERR_IO : MPI_SUCCESS);
}

/* MPI makes writes visible to other ranks by a sync, a barrier and a sync. */
static int writes_publish(const struct cell *cell)
{
    const struct shared_file *file = cell->state;
    const int code = MPI_File_sync(file->handle);

    team_barrier(cell->team);
    return first_error(code, MPI_File_sync(file->handle));
}

static int part_write(const struct cell *cell, bool is_collective)
{
    const struct shared_file *file = cell->state;
    MPI_Status status;

    return (is_collective ? MPI_File_write_at_all : MPI_File_write_at)(file->handle, 0, cell->send.data,
                                                                       cell->count, MPI_BYTE, &status);
}

static int part_read(const struct cell *cell, bool is_collective)
{
    const struct shared_file *file = cell->state;
    MPI_Status status;

    return (is_collective ? MPI_File_read_at_all : MPI_File_read_at)(file->handle, 0, cell->receive.data,
                                                                     cell->count, MPI_BYTE, &status);
}

/* The file is written once here, so that reads find data and no timed write has to extend it. */
static int file_open(struct cell *cell)
{
    struct shared_file *file = cell->state = xcalloc(1, sizeof *file);

    file->piece_bytes = cell->form == LAYOUT_CONTIGUOUS ? cell->bytes : INTERLEAVED_PIECE_BYTES;
    file->handle = MPI_FILE_NULL;
    if (!cell->rank) {
        snprintf(file->path, sizeof file->path, "%s/mpituner-io-XXXXXX", cell->options->io_directory);
        const int fd = mkstemp(file->path);
        if (fd < 0 || close(fd))
            file->path[0] = '\0';
    }
    team_broadcast(cell->team, 0, file->path, sizeof file->path);
    if (!file->path[0])
        return MPI_ERR_ACCESS;
    /* Open MPI would wait for ever for the ranks that cannot see the file. */
    int code = access(file->path, R_OK | W_OK) ? MPI_ERR_NO_SUCH_FILE : MPI_SUCCESS;
    if (!team_any(cell->team, code != MPI_SUCCESS))
        code = MPI_File_open(cell->comm, file->path, MPI_MODE_RDWR, MPI_INFO_NULL, &file->handle);
    if (!team_any(cell->team, code != MPI_SUCCESS)) {
        code = view_set(cell, file);
        code = first_error(code, part_write(cell, true));
        code = first_error(code, writes_publish(cell));
    }
    if (team_any(cell->team, code != MPI_SUCCESS))
        file_close(cell);
    return code;
}

static int timed_write(const struct cell *cell, bool is_collective)
{
    const struct shared_file *file = cell->state;
    const int code = part_write(cell, is_collective);

    return cell->options->syncs_writes ? first_error(code, MPI_File_sync(file->handle)) : code;
}

/* Reads back without MPI, which could undo on reading what it did wrong on writing. */
static int write_checked_run(const struct cell *cell)
{
    const struct shared_file *file = cell->state;
    int code = cell->bench->run(cell);

    code = first_error(code, writes_publish(cell));
    const int fd = open(file->path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return first_error(code, MPI_ERR_IO);
    for (size_t at = 0; at < cell->bytes; at += file->piece_bytes) {
        const size_t bytes = cell->bytes - at < file->piece_bytes ? cell->bytes - at : file->piece_bytes;
        const size_t offset = at * (size_t)cell->ranks + file->piece_bytes * (size_t)cell->rank;

        if (pread(fd, (char *)cell->receive.data + at, bytes, (off_t)offset) < 0)
            code = first_error(code, MPI_ERR_IO);
    }
    close(fd);
    return code;
}

static int read_checked_run(const struct cell *cell)
{
    int code = part_write(cell, true);

    code = first_error(code, writes_publish(cell));
    return first_error(code, cell->bench->run(cell));
}

#define FILE_BENCH(call, text, transfer, is_collective, describe, check)                                     \
    static int call##_run(const struct cell *cell)                                                           \
    {                                                                                                        \
        return transfer(cell, is_collective);                                                                \
    }                                                                                                        \
    BENCH(file_##call, text, .kind = BENCH_GROUP, .directions = 1, .form_describe = describe,                \
          .prepare = file_prepare, .open = file_open, .close = file_close, .run = call##_run,                \
          .checked_run = check, .origin = own_part)

FILE_BENCH(write, "each rank writes its part of a shared file, on its own", timed_write, false,
           write_describe, write_checked_run);
FILE_BENCH(write_all, "the ranks write a shared file collectively", timed_write, true, write_describe,
           write_checked_run);
FILE_BENCH(read, "each rank reads its part of a shared file, on its own", part_read, false, layout_describe,
           read_checked_run);
FILE_BENCH(read_all, "the ranks read a shared file collectively", part_read, true, layout_describe,
           read_checked_run);
