#!/usr/bin/env bats
# mpituner tune from a login node, on job scripts with planted faults.
# shellcheck disable=SC2016 # the scripts expand their variables

load helper
load cluster

setup_file() {
    quicken_builds
    cluster_up 2
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# check_ticket KIND SED_SCRIPT LINE...: the lines append to `results`, and the sed script is their mend.
check_ticket() {
    printf '%s\n' '#!/bin/bash' '#SBATCH -N 1 -n 2' '#SBATCH --time=0-1 --output=%x.log' "${@:3}" 'echo ended' >job.sh
    run -0 login "$MPITUNER" tune job.sh --wait --budget 1s
    assert_contains "at most 1.05 node-hours"
    assert_contains "The longer limit was refused"
    assert_contains "Next: sbatch tune-1/tuned.sh"
    assert_json tune-1/report.json 'any(.findings[]; .kind == $kind), .profile.ranks == 2' --arg kind "$1"
    assert_equal "$(<tune-1/tuned.sh)" "$(sed "$2" job.sh)"
    assert_equal "$(wc -l <results)" 1
    login sbatch --wait tune-1/tuned.sh
    assert_equal "$(wc -l <results) $(uniq results | wc -l)" "2 1"
    assert_equal "$(tail -n 1 job.sh.log)" ended
    refute_contains "$(<job.sh.log)" "What is wrong"
}

@test "LAMMPS with an old btl" {
    need lmp
    sed 's/0 10 0 10 0 10/0 4 0 4 0 4/; s/^run.*/run 10\nprint $(pe:%.6f) append results/' \
        /usr/share/lammps/examples/melt/in.melt >in.melt
    check_ticket tcp 's/^export OMPI.*/unset OMPI_MCA_btl/' 'export OMPI_MCA_btl=self,tcp' \
        'srun --mpi=pmix lmp -log none -screen none <in.melt'
}

@test "mpi4py with ranks on one core" {
    need /usr/bin/python3 mpicc.openmpi
    printf '%s\n' 'from mpi4py import MPI' 'def total():' '    return MPI.COMM_WORLD.allreduce(21)' 'value = total()' \
        'if MPI.COMM_WORLD.rank == 0: print(value, file=open("results", "a"))' >app.py
    check_ticket shared-core 's/ --cpu-bind=map_cpu:0,0//' 'srun --mpi=pmix --cpu-bind=map_cpu:0,0 /usr/bin/python3 app.py'
    assert_json tune-1/profile.json 'any(.sites[]; .place == "total (app.py:3)")'
}

@test "MPI and OpenMP with too many threads, after another step" {
    check_ticket too-many-threads s/THREADS=8/THREADS=1/ 'export OMP_NUM_THREADS=8' 'srun -n 1 true' \
        "srun --mpi=pmi2 $(compile_once ticket_app ticket_app -fopenmp) sum 1"
}

@test "a job under --export=NONE and a name with a space is followed, gets its CPUs, and cannot be requeued" {
    printf '%s\n' '#!/bin/bash' '#SBATCH -N 1 -n 1 -c 2 --export=NONE' '#SBATCH --job-name="my job" # -t 1' \
        "export SLURM_CONF=$TESTBED_DIR/slurm.conf" "srun --mpi=pmi2 --cpu-bind=map_cpu:0 $(compile_once ticket_app ticket_app -fopenmp) sum 1" >job.sh
    run -0 login "$MPITUNER" tune job.sh --wait
    assert_json tune-1/report.json '.profile.ranks == 1, any(.findings[]; .kind == "cpus-per-task")'
    assert_equal "$(<tune-1/tuned.sh)" "$(sed 's/ --cpu-bind=map_cpu:0//' job.sh)"
    assert_equal "$(wc -l <results)" 1
    assert_contains "$(login scontrol show job "$(login squeue --noheader --states=all --format=%i --name='my job')")" "Requeue=0"
}

@test "--runs tries an order of ranks that follows the traffic" {
    need mpicc.openmpi # across nodes, MPICH 4.0 may hang in MPI_Finalize
    printf '%s\n' '#!/bin/bash' '#SBATCH -N 2 --ntasks-per-node=2' 'export OMPI_MCA_mpi_yield_when_idle=1' \
        "srun --mpi=pmix $(MPICC_MPICH=mpicc.openmpi compile_once ticket_app ticket_app-openmpi -fopenmp) pairs" >job.sh
    run -0 login "$MPITUNER" tune job.sh --wait --budget 1s --runs 3
    assert_contains "an order of ranks that"
    assert_equal "$(sort results | xargs)" "0 0 0 0 1 1 1"
}

@test "a job that is cancelled still gives its profile" {
    printf '%s\n' '#!/bin/bash' "srun --mpi=pmi2 -n 1 $(build_mpich_program profiled) hang" >job.sh
    run -0 login "$MPITUNER" tune job.sh
    wait_long_until compgen -G 'tune-1/.mpituner-*/1/snapshot-0'
    # Only a signal: a real cancel would follow it with SIGKILL, sooner than a busy machine may get to write.
    login scancel --full --signal=TERM --name=job.sh
    wait_long_until test -e tune-1/status
    assert_json tune-1/report.json '.profile.partial, (.obstacle | test("stopped from outside"))'
}
