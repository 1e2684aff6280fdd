#!/usr/bin/env bats
# mpituner check on the faults that users report: threads, names, Open MPI's files, other jobs, failed launches.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load check

CASES=$TESTS_DIR/fixtures/cases

setup_file() {
    quicken_builds
}

setup() {
    need jq "$MPIEXEC_MPICH"
    cd "$BATS_TEST_TMPDIR" || return
    unset "${!OMP_@}" "${!GOMP_@}" "${!KMP_@}" OPENBLAS_NUM_THREADS MKL_NUM_THREADS CUDA_VISIBLE_DEVICES
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}

teardown() {
    [[ -z ${spinner-} ]] || kill "$spinner"
}

# check LAUNCH_LINE...
check() {
    run "$MPITUNER" check --timeout 100s --format json -- "$@"
}

# check_ranks BINDING WRAPPER...: one rank for "0+1", and two for "0,1".
check_ranks() {
    local commas=${1//[^,]/}
    check "$MPIEXEC_MPICH" -n $((${#commas} + 1)) -bind-to "user:$1" "${@:2}"
}

# A node of two cores, whatever this machine's CPUs 0 and 1 are.
two_cores() {
    export HWLOC_SYNTHETIC="core:2 pu:1" HWLOC_THISSYSTEM=1
}

@test "threads that OpenMP piles onto one CPU are named, with the variable, and the fix mends it" {
    two_cores
    check_ranks 0,1 sh "$CASES/threads-on-cpu0.sh"
    assert_problems thread-binding
    assert_says thread-binding "GOMP_CPU_AFFINITY=0 puts 2 threads of ranks 0-1 on 1 core"
    assert_json "$output" '[.ranks[].thread_cpus] == [["0"], ["0"]], .problems[0].culprit == "GOMP_CPU_AFFINITY"'
    OMP_NUM_THREADS=2 OMP_PLACES='{0},{1}' OMP_PROC_BIND=master check_ranks 0+1
    assert_problems thread-binding
    assert_json "$output" '.problems[0] | .culprit == "OMP_PROC_BIND", .variables == ["OMP_PLACES=cores", "OMP_PROC_BIND=spread"]'
    OMP_NUM_THREADS=2 OMP_PLACES=threads OMP_PROC_BIND=spread run -0 "$MPITUNER" check -- "$MPIEXEC_MPICH" -n 1 -bind-to user:0+1
    assert_contains "0 | 1"
    GOMP_CPU_AFFINITY=1 check_ranks 0
    assert_says thread-binding "puts a thread of rank 0 on CPU 1 of $(uname -n), although the rank was given 0"
}

@test "a program's own OpenMP runtime is asked, and one without any has no threads to misplace" {
    two_cores
    echo 'int MPI_Init(void *, void *), omp_get_num_procs(void); int main(void) { return MPI_Init(0, 0) + omp_get_num_procs(); }' >app.c
    "$MPICC_MPICH" -fopenmp app.c -o app
    check_ranks 0+1,0+1 ./app
    assert_problems unbound too-many-threads
    assert_says too-many-threads "would run 4 OpenMP threads on 2 CPUs"
    GOMP_CPU_AFFINITY=0 check_ranks 0,1 "$(build_mpich_program straggler)"
    assert_problems
}

@test "Open MPI's default of one core is named for an OpenMP program, and the fix mends it" {
    need mpicc.openmpi
    echo 'int MPI_Init(void *, void *), omp_get_num_procs(void); int main(void) { return MPI_Init(0, 0) + omp_get_num_procs(); }' >app.c
    mpicc.openmpi -fopenmp app.c -o app
    two_cores
    check mpiexec.openmpi -n 1 ./app
    assert_problems thread-binding
    read -ra fix < <(jq --raw-output '.problems[0].options' <<<"$output")
    check mpiexec.openmpi -n 1 "${fix[@]}" ./app
    assert_problems
    assert_json "$output" '.ranks[0].threads == 2'
}

@test "BLAS threads beyond a rank's CPUs, and values that OpenMP refuses, are named" {
    two_cores
    OMP_PLACES=core check_ranks 0,1 sh "$CASES/blas-threads.sh"
    assert_problems too-many-threads variable
    assert_says too-many-threads "has 1 CPU (0), but OPENBLAS_NUM_THREADS asks for 4 BLAS threads"
    assert_json "$output" '[.problems[].variables[]] == ["OPENBLAS_NUM_THREADS=1", "MKL_NUM_THREADS=1", "OMP_PLACES"]'
}

@test "a thread for progress is named where its rank has no CPU for it" {
    two_cores
    MPICH_ASYNC_PROGRESS=1 check_ranks 0
    assert_problems progress-thread
    assert_json "$output" '.problems[0].variables == ["MPICH_ASYNC_PROGRESS"]'
    MPICH_ASYNC_PROGRESS=1 check_ranks 0+1
    assert_problems
}

@test "misspelt variables of Slurm, Hydra and OpenMP are named, and their valid neighbours are not" {
    SLURM_CPUBIND=cores SRUN_HINT=nomultithread HYDRA_BINDNG=core SLURM_GPUS_PER_TASK=1 KMP_STACKSIZE=8m \
        OMP_THREADS=1 OMP_NUM_THREADS=1 \
        check "$MPIEXEC_MPICH" -n 2 -bind-to core env OMP_PROCBIND=true
    assert_problems variable
    assert_json "$output" '([.problems[].variables] | sort) == [["HYDRA_BINDNG", "HYDRA_BINDING=core"],
        ["OMP_PROCBIND", "OMP_PROC_BIND=true"], ["SLURM_CPUBIND", "SLURM_CPU_BIND=cores"], ["SRUN_HINT", "SLURM_HINT=nomultithread"]]'
}

@test "Open MPI's own file of parameters is blamed for tcp, and version 5's names are not version 4's" {
    need mpiexec.openmpi
    mkdir .openmpi
    cat "$CASES/mca-params.conf" - <<<"mpi_yeild_when_idle = 1" >.openmpi/mca-params.conf
    HOME=$PWD PRTE_MCA_hwloc_default_binding_policy=core check mpiexec.openmpi -n 2
    assert_problems tcp variable
    assert_says tcp "delete \"btl = tcp,self\" at $PWD/.openmpi/mca-params.conf:3"
    assert_says variable "write mpi_yield_when_idle in place of"
    assert_says variable "write OMPI_MCA_hwloc_base_binding_policy in place of"
    HOME=$PWD check env "$(jq --raw-output '.problems[0].variables[0]' <<<"$output")" mpiexec.openmpi -n 2
    assert_problems variable
}

@test "another program that is busy on a rank's core is named" {
    two_cores
    # It is runnable at every look, however little of the CPU it gets. Others on CPU 0 get the same words.
    taskset -c 0 nice -n 19 timeout 300 sh -c 'echo $$ >pid; while :; do :; done' 3>&- &
    spinner=$!
    wait_until test -s pid
    MPITUNER_IGNORE_LOAD='' check_ranks 0
    assert_problems busy-core
    assert_says busy-core "is busy on CPU 0 of $(uname -n), where rank 0 runs"
    check_ranks 0 env -u MPITUNER_IGNORE_LOAD
    assert_problems
}

@test "the variable that makes a launch fail is named" {
    MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=absent.json check_ranks 0,1
    assert_status 1
    assert_contains 'MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE names the file "absent.json", which cannot be read'
    echo '{' >damaged.json
    UCX_RNDV_THRESH=16k check_ranks 0,1 env MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=damaged.json
    assert_status 1
    assert_contains "MPIR_CVAR_COLL_SELECTION_TUNING_JSON_FILE=damaged.json makes the launch fail, which worked without it"
    assert_equal "$(find . -name '.mpituner-check-*')" ""
}

@test "a launch that fails by chance blames no variable, but a misspelt one is named" {
    UCX_RNDV_THRESH=16k check sh -c '! mkdir once 2>/dev/null && exec "$@"' sh "$MPIEXEC_MPICH" -n 1
    assert_status 1
    assert_contains "the launch failed"
    refute_contains UCX_RNDV_THRESH
    SLURM_MPI=pmi2 check false
    assert_contains "SLURM_MPI looks misspelt; write SLURM_MPI_TYPE in its place"
}
