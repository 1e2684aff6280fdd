! The calls of known() in profiled.c, through `use mpi` or, with -DF08, through `use mpi_f08`.
! With an argument, it writes a file instead, which takes strings.
#ifdef F08
#define HANDLE(name) type(name)
#define ERROR
#else
#define HANDLE(name) integer
#define ERROR , error
#endif

program profiled
#ifdef F08
    use mpi_f08
#else
    use mpi
#endif
    use iso_c_binding, only: c_int
    implicit none
    interface
        subroutine usleep(microseconds) bind(c)
            import c_int
            integer(c_int), value :: microseconds
        end subroutine
    end interface
    HANDLE(MPI_Request) :: requests(2)
    HANDLE(MPI_Comm) :: reversed
    HANDLE(MPI_File) :: file
    double precision, asynchronous :: sent(1000) = 0, received(1000) = 0
    integer :: rank, other, error, i, which, total
    double precision :: began

    call MPI_Init(error)
    call MPI_Comm_rank(MPI_COMM_WORLD, rank ERROR)
    other = 1 - rank
    began = MPI_Wtime()
    if (command_argument_count() > 0) then
        call MPI_File_open(MPI_COMM_WORLD, 'from-fortran', MPI_MODE_CREATE + MPI_MODE_WRONLY, MPI_INFO_NULL, file ERROR)
        call MPI_File_write_all(file, sent, 8, MPI_DOUBLE_PRECISION, MPI_STATUS_IGNORE ERROR)
        call MPI_File_close(file ERROR)
        call MPI_Finalize(error)
        stop
    end if

    if (rank == 0) then
        call usleep(600000)
        call MPI_Send(sent, 100, MPI_DOUBLE_PRECISION, 1, 0, MPI_COMM_WORLD ERROR)
    else
        call MPI_Recv(received, 1000, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE ERROR)
        call usleep(300000)
    end if
    call MPI_Comm_split(MPI_COMM_WORLD, 0, -rank, reversed ERROR)
    do i = 1, 3
        call MPI_Irecv(received, 128, MPI_DOUBLE_PRECISION, MPI_ANY_SOURCE, 0, reversed, requests(1) ERROR)
        call MPI_Isend(sent, 16, MPI_DOUBLE_PRECISION, rank, 0, reversed, requests(2) ERROR)
        call MPI_Waitall(2, requests, MPI_STATUSES_IGNORE ERROR)
    end do
    call MPI_Comm_free(reversed ERROR)
    call MPI_Recv_init(received, 4, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, requests(1) ERROR)
    call MPI_Send_init(sent, 4, MPI_DOUBLE_PRECISION, other, 0, MPI_COMM_WORLD, requests(2) ERROR)
    do i = 1, 2
        call MPI_Startall(2, requests ERROR)
        call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE ERROR)
        call MPI_Waitany(2, requests, which, MPI_STATUS_IGNORE ERROR)
    end do
    call MPI_Request_free(requests(1) ERROR)
    call MPI_Request_free(requests(2) ERROR)
    received(1) = rank + 1
    call MPI_Allreduce(MPI_IN_PLACE, received, 3, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD ERROR)
    total = int(received(1))
    call MPI_Ibcast(received, 64, MPI_DOUBLE_PRECISION, 0, MPI_COMM_WORLD, requests(1) ERROR)
    call MPI_Wait(requests(1), MPI_STATUS_IGNORE ERROR)
    call MPI_Barrier(MPI_COMM_WORLD ERROR)
    if (rank == 0) print '(a, i0, a, i0, a)', 'sum ', total, ' in ', nint((MPI_Wtime() - began) * 1000), ' ms'
    call MPI_Finalize(error)
end program
