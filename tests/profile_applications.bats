#!/usr/bin/env bats
# mpituner profile, on Debian's builds of real programs.

# bats file_tags=alone
load helper
load profile

setup_file() {
    quicken_builds
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

@test "LAMMPS on Open MPI: the MPI time squares with its own breakdown" {
    need lmp
    # Rank 0 gets a quarter of the box, so that much of the run is spent in MPI.
    sed '1i processors 2 1 1
        /^run/i balance 0.9 x 0.25' /usr/share/lammps/examples/melt/in.melt >in.melt
    run -0 profile_take -- mpiexec.openmpi -n 2 lmp -log none -in in.melt
    # Its section Comm also packs buffers, and its loop leaves out the set-up.
    comm=$(awk '$1 == "Comm" { print $5 }' <<<"$output")
    loop=$(awk '/^Loop time/ { print $4 }' <<<"$output")
    assert_profile "([call(\"Send\", \"Irecv\", \"Wait\", \"Sendrecv\").seconds] | add / 2) as \$mpi |
        \$mpi <= $comm + .elapsed_s - $loop, \$mpi >= $comm - 0.05 * $loop, .elapsed_s >= $loop, $comm > 0.15 * $loop"
    assert_profile 'call("Send").count == call("Irecv").count, call("Send").count > 2000, (.pairs | length) == 2,
        any(.sites[]; .place | startswith("LAMMPS_NS::CommBrick::forward_comm "))'
}

@test "HPCC on Open MPI" {
    need hpcc
    # The smallest problem, on a grid of 1 x 2.
    sed -E 's/^[0-9]+( +Ns)/200\1/; s/^[0-9]+( +Ps)/1\1/' /usr/share/doc/hpcc/examples/_hpccinf.txt >hpccinf.txt
    run -0 profile_take -- mpiexec.openmpi -n 2 hpcc
    grep -qx Success=1 hpccoutf.txt
    assert_profile 'call("Alltoall", "Sendrecv", "Testany", "Waitall").count > 0, .unbinned_calls == 0,
        ([.pairs[][3]] | add) == ([.calls[] | select(.kind == "send").bins[].bytes] | add)'
}

@test "ScaLAPACK's LU test on MPICH" {
    tests=$(echo /usr/lib/*/scalapack/mpich-tests)
    need "$tests/xdlu"
    # One grid of 1 x 2.
    sed -E 's/^.*(number of process grids)/1 \1/; s/^.*(values of P$)/1 \1/; s/^.*(values of Q$)/2 \1/' "$tests/LU.dat" >LU.dat
    run -0 profile_take -- "$MPIEXEC_MPICH" -n 2 "$tests/xdlu"
    assert_contains " 0 tests completed and failed"
    assert_profile 'call("Bcast", "Allreduce").count > 100, (.library | test("^MPICH ")),
        ([.pairs[][3]] | add) == ([call("Recv").bins[].bytes] | add)'
}
