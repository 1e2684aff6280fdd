#!/usr/bin/env bats
# Plans from options, and what init finds.
# shellcheck disable=SC2016,SC2154 # jq expands these, and bats sets stderr

load helper

setup_file() {
    need "$MPICC_MPICH" "$MPIEXEC_MPICH" jq
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# site NAME: an installation with a library file of its own.
site() {
    mkdir -p "$1"/{bin,lib}
    touch "$1/lib/libmpi.so"
    install /dev/stdin "$1/bin/mpicc" <<END
#!/bin/sh
[ "\$1" != -show ] || exec echo cc -L$PWD/$1/lib -lmpi
exit 1
END
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$MPIEXEC_MPICH" | install /dev/stdin "$1/bin/mpiexec"
}

@test "init takes the common keys, and names each library" {
    site sw/mpich/4.2
    site old
    "$MPITUNER" init --mpi sw/mpich/4.2 --mpi=old/bin/mpiexec --mpi old --module gcc/13,openmpi/5 --module new=intel/2025 \
        --nodes 4,2 --ranks-per-node 8 --benchmarks bcast,Allreduce --sizes 8:64 --budget 1h --no-tuning --account a1 >plan.json
    assert_json plan.json '. == {mpi: [{name: "mpich-4.2", mpicc: "\($here)/sw/mpich/4.2/bin/mpicc"}, {name: "old", mpiexec: "\($here)/old/bin/mpiexec"},
            {name: "old-2", mpicc: "\($here)/old/bin/mpicc"}, {name: "gcc-13+openmpi-5", setup: "module load gcc/13 openmpi/5"},
            {name: "new", setup: "module load intel/2025"}],
        nodes: [4, 2], ranks_per_node: [8], benchmarks: ["bcast", "allreduce"], sizes: "8:64", vary: {}, budget: "3600s", slurm: {account: "a1"}}' \
        --arg here "$PWD"
}

@test "init finds each library once, on PATH and among the modules" {
    need modulecmd mpicc.openmpi
    mkdir -p modules/{openmpi,mpich,mpi4py}
    for name in openmpi/9 mpich/9 mpi4py/3; do
        site "sw/$name"
        printf '#%%Module\nprepend-path PATH {%s}\n' "$PWD/sw/$name/bin" >"modules/$name"
    done
    cp modules/openmpi/9 modules/openmpi/9-alias
    printf '#%%Module\nprereq absent\n' >modules/mpich/broken
    MODULEPATH=$PWD/modules run -0 --separate-stderr "$MPITUNER" init
    assert_json "$output" '(.mpi | map(.name) | sort) == ["mpich", "mpich-9", "openmpi", "openmpi-9"], .budget == "2 h 0 min", .nodes == [1]'
    assert_contains "$stderr" "Leaving out the module mpich/broken"
}

@test "mistakes in the options are named, and nothing is stored" {
    while IFS='|' read -r words message; do
        # shellcheck disable=SC2086 # they are several words
        run -2 "$MPITUNER" sweep --here -o sweep $words
        assert_contains "$message"
    done <<'ROWS'
--mpi openmpi/5|for a module, use --module
--module a;b|not a list of modules
--module=-f|not a list of modules
--nodes 2,x|"x" is not a whole number
--benchmarks alreduce|the nearest is "allreduce"
--sizes 8:1Q|is not a size
--profile absent.json|absent.json
ROWS
    [[ ! -e sweep ]]
}

@test "a sweep from options that ends without a verdict exits with 1, and its command goes on" {
    LD_PRELOAD=$(steady_preload)
    export LD_PRELOAD PATH=${MPITUNER%/*}:$PATH
    run -1 mpituner sweep --here --mpi "$MPICC_MPICH" --ranks-per-node 2 --benchmarks bcast --sizes 8 --no-tuning --budget 0.01s -o 'my sweep'
    assert_contains "the budget ended before a verdict; to continue: mpituner sweep 'my sweep/plan.json' -o 'my sweep' --budget="
    assert_contains "Stopped after "
    eval "${output##*to continue: } --budget 1h"
    assert_advice 'my sweep' '.verdict == "keep-defaults"'
}
