#!/usr/bin/env bats
# Six MPI libraries in one sweep, locally and on Slurm. The testbed's login node has a network of its own,
# which Open MPI 5 needs to stay off the machine's.
# shellcheck disable=SC2016 # jq and inner shells expand these

# bats file_tags=long
load helper
load cluster

setup_file() {
    need mpiexec.openmpi modulecmd "$MPITUNER_PEERS"/{mpich5,openmpi5,intelmpi,mvapich}/bin/mpiexec
    quicken_builds
    cluster_up 2
    cd "$BATS_FILE_TMPDIR" || return
    export MODULEPATH=$PWD/modules PLAN=$PWD/plan.json
    mkdir modules
    for name in mpich5 openmpi5 intelmpi mvapich; do
        printf '#%%Module\nprepend-path PATH %s/bin\nprepend-path LD_LIBRARY_PATH %s/lib\n' "$MPITUNER_PEERS/$name"{,} >"modules/$name"
    done
    # As quicken_starts.
    echo 'setenv UCX_MEM_MMAP_HOOK_MODE reloc' | tee --append modules/{mpich5,mvapich} >/dev/null
    echo "setenv ${QUICK_OPENMPI/=/ }" >>modules/openmpi5
    # It would search the kernel's symbols for a fabric at each launch.
    echo 'setenv FI_PROVIDER tcp' >>modules/openmpi5
    jq --null-input --arg steady "$(steady_preload)" '{env: {LD_PRELOAD: $steady},
        mpi: ([{name: "mpich4", mpicc: "mpicc.mpich"}, {name: "openmpi4", mpicc: "mpicc.openmpi"}] +
        (["mpich5", "openmpi5", "intelmpi", "mvapich"] | map({name: ., setup: "module load \(.)"}))),
        ranks_per_node: [2], benchmarks: ["latency", "bcast"], sizes: [8, "64K"], vary: {}}' >"$PLAN"
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# program_for NAME: builds whereami with that library, or for Intel MPI with MPICH 5, whose ABI it shares.
program_for() {
    local mpicc=$MPITUNER_PEERS/${1/intelmpi/mpich5}/bin/mpicc
    [[ $1 != *4 ]] || mpicc=mpicc.${1%4}
    MPICH_CC=cc OMPI_CC=cc "$mpicc" -D_GNU_SOURCE -c -o "$1.o" "$TESTS_DIR/programs/whereami.c"
    if [[ $1 == intelmpi ]]; then
        cc -o "$1" "$1.o" "$MPITUNER_PEERS/intelmpi/lib/libmpi.so.12"
    else
        MPICH_CC=cc OMPI_CC=cc "$mpicc" -o "$1" "$1.o"
    fi
}

@test "one plan gives advice for six libraries, and a broken seventh stops none" {
    jq '.mpi += [{name: "broken", setup: "module load absent"}] | .vary.algorithms = {bcast: ["binomial", "1"]} | .budget = "20m"' "$PLAN" >plan.json
    timeout 550 "$TESTS_DIR/slurm-testbed" run "$MPITUNER" sweep plan.json --here -o sweep --format json >advice.json 3>&-
    assert_json advice.json '.recommendations | map(.valid_for.library // "none" | sub("[.][0-9.]*$"; "")) ==
        ["MPICH 4", "Open MPI 4", "MPICH 5", "Open MPI 5", "Intel MPI 2021", "MVAPICH 4", "none"]'
    assert_json advice.json '(.recommendations[:6][] | .verdict != "insufficient-data"),
        (.recommendations[6].notes | any(contains("absent"))), (.libraries[0] | .leader, (.others | length == 5))'
    for name in mpich4 openmpi4 mpich5 openmpi5 intelmpi mvapich; do
        program_for "$name"
        "$MPITUNER" recommend sweep --mpi "$name" --format sh >advice.sh
        run login bash -c '. /usr/share/modules/init/bash; . ./advice.sh; mpituner_launch "./$0"' "$name"
        assert_status 0
        assert_contains "1 login"
    done
}

@test "one installation benchmarks all six, and their files become one page" {
    local name choice
    for name in mpich4 openmpi4 mpich5 openmpi5 intelmpi mvapich; do
        [[ $name == *4 ]] && choice=--mpicc=mpicc.${name%4} || choice=--module=$name
        login env LD_PRELOAD="$(steady_preload)" "$MPITUNER" bench "$choice" latency --sizes 8 -o "$name.jsonl"
    done
    run -0 "$MPITUNER" table ./*.jsonl --kind point-to-point --format csv
    assert_equal "$(grep -c ',8 B,' <<<"$output")" 6
}

# launchers_of LAUNCHER: each library's default launch on two nodes, which a dry run makes and checks.
launchers_of() {
    jq --arg launcher "$1" '.launcher = $launcher | .ranks_per_node = [1] | .benchmarks = ["bcast"] | .sizes = [8]' "$PLAN" >plan.json
    login salloc --quiet --nodes=2 --exclusive "$MPITUNER" sweep plan.json --dry-run --format json >preview.json
    assert_json preview.json '.searches | length == 6, (.[] | if .failure then error("\(.mpi): \(.failure)") else .nodes == 2 end)'
}

@test "each library starts across nodes with its own launcher" {
    launchers_of mpiexec
}

@test "each library starts across nodes with srun" {
    launchers_of srun
    assert_json preview.json '.searches[4].candidates[0].command | contains("I_MPI_PMI_LIBRARY=")'
}
