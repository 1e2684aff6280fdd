#!/usr/bin/env bats
# mpituner check with each of six libraries, under its own launcher and srun, on two nodes of two cores.
# shellcheck disable=SC2016 # jq expands these

load helper
load cluster
load check

setup_file() {
    need mpiexec.openmpi "$MPITUNER_PEERS"/{mpich5,openmpi5,intelmpi,mvapich}/bin/mpiexec
    quicken_builds
    cluster_up 2
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    unset "${!OMP_@}" "${!GOMP_@}" "${!KMP_@}" OPENBLAS_NUM_THREADS MKL_NUM_THREADS CUDA_VISIBLE_DEVICES
    export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
}

# use LIBRARY: sets `mpiexec` and what its module would, and builds ./pure and ./hybrid, which never run.
use() {
    local prefix=$MPITUNER_PEERS/$1 compile=("mpicc.$1")
    mpiexec=mpiexec.$1
    if [[ $1 != @(mpich|openmpi) ]]; then
        compile=("$prefix/bin/mpicc") mpiexec=$prefix/bin/mpiexec
        export LD_LIBRARY_PATH=$prefix/lib
        [[ $1 != @(mpich5|mvapich) ]] || quicken_starts
    fi
    [[ $1 != intelmpi ]] || compile=(cc "-Wl,--no-as-needed" "$prefix/lib/libmpi.so.12")
    echo 'int MPI_Init(void *, void *), THREADS(void); int main(void) { return MPI_Init(0, 0) + THREADS(); }' >app.c
    "${compile[@]}" -DTHREADS=rand app.c -o pure
    "${compile[@]}" -DTHREADS=omp_get_max_threads -fopenmp app.c -o hybrid
}

# check LAUNCH_LINE...: in a job of two whole nodes.
check() {
    run login salloc --quiet -N2 --exclusive "$MPITUNER" check --format json -- "$@"
}

# passes PURE_OPTIONS HYBRID_OPTIONS SRUN...: four sound lines. The options are for mpiexec.
passes() {
    local pure hybrid
    read -ra pure <<<"$1"
    read -ra hybrid <<<"$2"
    check "$mpiexec" -n 4 "${pure[@]}" ./pure
    assert_layout '[["0"], ["1"], ["0"], ["1"]]'
    check "${@:3}" -n4 --cpu-bind=cores ./pure
    assert_layout '[["0"], ["1"], ["0"], ["1"]]'
    export OMP_NUM_THREADS=2 OMP_PLACES=cores OMP_PROC_BIND=spread
    check "$mpiexec" -n 2 "${hybrid[@]}" ./hybrid
    assert_layout '[["0", "1"], ["0", "1"]]'
    check "${@:3}" -n2 -c2 --cpu-bind=cores ./hybrid
    assert_layout '[["0", "1"], ["0", "1"]]'
}

# assert_layout JSON: no problems, and these CPUs for the threads of each rank.
assert_layout() {
    assert_problems || return
    assert_json "$output" '[.ranks[] | if .threads then .thread_cpus else [.cpus] end] == $layout' --argjson layout "$1"
}

@test "sound lines pass with MPICH 4" {
    use mpich
    passes "-ppn 2 -bind-to core" "-ppn 1 -bind-to core:2" srun --mpi=pmi2
}

@test "sound lines pass with MPICH 5" {
    use mpich5
    passes "-ppn 2 -bind-to core" "-ppn 1 -bind-to core:2" srun --mpi=pmi2
}

@test "sound lines pass with MVAPICH" {
    use mvapich
    passes "-ppn 2 -bind-to core" "-ppn 1 -bind-to core:2" srun --mpi=pmi2
}

@test "sound lines pass with Intel MPI" {
    use intelmpi
    passes "-ppn 2" "-ppn 1 -genv I_MPI_PIN_DOMAIN=omp" env I_MPI_PMI_LIBRARY="$(cc -print-file-name=libpmi2.so.0)" srun --mpi=pmi2
}

@test "sound lines pass with Open MPI 4" {
    use openmpi
    passes "--bind-to core" "--map-by ppr:1:node:PE=2" srun --mpi=pmix
}

@test "sound lines pass with Open MPI 5" {
    use openmpi5
    passes "--bind-to core" "--map-by ppr:1:node:PE=2" srun --mpi=pmix
}

@test "Open MPI 5's names pass, and version 4's are named" {
    use openmpi5
    PRTE_MCA_hwloc_default_binding_policy=core check "$mpiexec" -n 2 ./pure
    assert_problems
    OMPI_MCA_hwloc_base_binding_policy=none check "$mpiexec" -n 2 ./pure
    assert_problems variable
    assert_json "$output" '[.problems[].variables] == [["OMPI_MCA_hwloc_base_binding_policy", "PRTE_MCA_hwloc_default_binding_policy=none"]]'
    mkdir .openmpi
    echo 'rmaps_base_oversubscribe = true' >.openmpi/mca-params.conf
    HOME=$PWD check "$mpiexec" -n 2 --mca hwloc_base_binding_policy none ./pure
    assert_problems variable
    assert_json "$output" '[.problems[].variables[]] == ["PRTE_MCA_hwloc_default_binding_policy=none", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe"]'
}

@test "Open MPI that binds in MPI_Init is named, and the fix mends it" {
    use openmpi
    export OMP_NUM_THREADS=2
    OMPI_MCA_hwloc_base_binding_policy=core check env ./hybrid
    assert_problems binding-conflict
    assert_says binding-conflict "started with 2 CPUs, but Open MPI binds it in MPI_Init, and leaves 2 threads on CPU 0"
    check env "$(jq --raw-output '.problems[0].variables[0]' <<<"$output")" ./hybrid
    assert_problems
}
