# Shared by every bats file, through `load helper`.
# bats does not fail a test on a line such as `! command`: use `run`, then the assertions below.

bats_require_minimum_version 1.8.0

# In seconds. A file may raise them after loading this one.
: "${BATS_TEST_TIMEOUT:=120}" "${MPI_TIMEOUT:=60}"

# bats loads this file again for each test, which must not undo what setup_file has exported.
if [[ -z ${MPITUNER_TEST_ENVIRONMENT-} ]]; then
    export MPITUNER_TEST_ENVIRONMENT=clean
    unset "${!SLURM_@}" "${!SBATCH_@}" "${!SRUN_@}" "${!UCX_@}" "${!FI_@}" "${!HYDRA_@}" "${!MPIR_@}" \
        "${!MPICH_@}" "${!OMPI_@}" "${!PRTE_@}" "${!PMI_@}" "${!PMIX_@}" "${!I_MPI_@}" "${!MV2_@}" "${!MVP_@}" \
        "${!PBS_@}" "${!LSB_@}" "${!SGE_@}" "${!FLUX_@}" PE_HOSTFILE MAKEFLAGS MAKELEVEL MFLAGS
    export UCX_NET_DEVICES=lo HYDRA_IFACE=lo I_MPI_HYDRA_IFACE=lo FI_TCP_IFACE=lo
    export OMPI_MCA_btl_tcp_if_include=lo OMPI_MCA_oob_tcp_if_include=lo
    # Other tests run on the same cores.
    export MPITUNER_IGNORE_LOAD=1
    # On a virtual machine, looking for devices is half of a launch. A test of devices calls see_devices.
    export HWLOC_PLUGINS_PATH=/dev/null HWLOC_COMPONENTS=-x86,-linux:pci,-linux:io
fi

TESTS_DIR=$(realpath "$(dirname "${BASH_SOURCE[0]}")")
MPITUNER_BUILD=$(realpath -m "${MPITUNER_BUILD:-$TESTS_DIR/../build}")
# What tests/install-peers has installed.
MPITUNER_PEERS=$(realpath -m "${MPITUNER_PEERS:-$MPITUNER_BUILD/peers}")
export TESTS_DIR MPITUNER_BUILD MPITUNER_PEERS
[[ :$PATH: == *:"$MPITUNER_PEERS/jq/bin":* ]] || PATH=$MPITUNER_PEERS/jq/bin:$PATH
SHARED_SCRATCH=${MPITUNER_TEST_SCRATCH:-$BATS_RUN_TMPDIR}
# The benchmark is built once for each library and run of the tests.
export MPITUNER_CACHE=$SHARED_SCRATCH/cache
export MPITUNER=$MPITUNER_BUILD/bin/mpituner
export MPITUNER_BENCH=$MPITUNER_BUILD/bin/mpituner-bench
export DEBUG_RANK_0=$TESTS_DIR/fixtures/debug-rank-0
# For UCX_MM_RX_BUFS_GROW. Setting up the usual 512 is a sixth of a short launch.
export FEW_BUFFERS=16
# Set these two where MPICH goes by other names than Debian's.
export MPICC_MPICH=${MPICC_MPICH:-$(command -v mpicc.mpich || echo mpicc.mpich)}
export MPIEXEC_MPICH=${MPIEXEC_MPICH:-$(command -v mpiexec.mpich || echo mpiexec.mpich)}

# complain LINE...: fails the test.
complain() {
    printf '%s\n' "$@" >&2
    return 1
}

# need COMMAND...: skips the test if one is missing. In CI, where all must be there, fails it.
need() {
    local name
    for name; do
        if command -v "$name" >/dev/null; then
            continue
        elif [[ ${CI-} == true ]]; then
            complain "$name is not installed, and CI must run this test"
            return
        fi
        skip "$name is not installed"
    done
}

see_devices() {
    unset HWLOC_PLUGINS_PATH HWLOC_COMPONENTS
}

# Programs

# build_once FILE COMPILER ARGUMENT...: builds it once for each run of the tests, and prints its path.
build_once() {
    local target=$SHARED_SCRATCH/programs/$1
    if [[ ! -e $target ]]; then
        mkdir -p "${target%/*}" &&
            "$2" -std=c11 -D_GNU_SOURCE -I"$TESTS_DIR/.." -o "$target.$BASHPID" "${@:3}" -lm -ldl >&2 &&
            mv "$target.$BASHPID" "$target" || return
    fi
    echo "$target"
}

# compile_once NAME FILE FLAG...: the same for tests/programs/NAME.c.
compile_once() {
    build_once "$2" "$MPICC_MPICH" -O3 -g -Wall -Wextra "$TESTS_DIR/programs/$1.c" "${@:3}"
}

# build_bench LIBRARY COMPILER FLAG...: the same for mpituner-bench.
build_bench() {
    build_once "$1-bench" "$2" -O1 -pthread "$TESTS_DIR"/../{benchmarks/{ranks,cell,ops,algorithms,conformance,harness},common}/*.c "${@:3}" -lcjson
}

# build_mpich_program NAME: prints the path of the program.
build_mpich_program() {
    compile_once "$1" "$1"
}

# build_mpich_preload NAME: prints the path of a library for LD_PRELOAD. It links MPICH only if it calls it.
build_mpich_preload() {
    compile_once "$1" "$1.so" -shared -fPIC -Wl,--as-needed
}

# quicken_builds [COMPILER]: mpituner's builds skip the optimiser, and their objects serve every wrapper of a library.
quicken_builds() {
    local name=${1:-cc}
    local directory=$SHARED_SCRATCH/quick-$name
    mkdir -p "$directory"
    [[ -e $directory/$name ]] || ln -sf "$TESTS_DIR/fixtures/quick-cc" "$directory/$name"
    export PATH=$directory:$PATH MPICH_CC=cc OMPI_CC=cc
}

# quicken_starts: by default, recent UCX releases take 0.4 s to hook mmap in each process.
# UCX 1.13, which Debian's libraries use, hangs under this setting.
quicken_starts() {
    export UCX_MEM_MMAP_HOOK_MODE=reloc
}

# The same for Open MPI 5, which has hooks of its own. Under "reloc" these can make UCX call dlsym() from within free(),
# which deadlocks.
export QUICK_OPENMPI=UCX_MEM_EVENTS=n

# rank_script FILE CODE: a shell script for mpiexec to start. It first awaits the end of its input, since Hydra
# dies of SIGPIPE if the job is over before it has passed that on.
rank_script() {
    # shellcheck disable=SC2016 # the script expands it
    printf '%s\n' '#!/bin/sh' '[ "$PMI_RANK" != 0 ] || read -r _' "$2" | install /dev/stdin "$1"
}

# mpich_run RANKS ARGUMENT...: mpiexec with a timeout. Ranks yield if they outnumber the cores.
mpich_run() {
    local ranks=$1 preload=${LD_PRELOAD-}
    if ((ranks > $(env -u OMP_NUM_THREADS nproc))); then
        preload+=${preload:+:}$(build_mpich_preload yield) || return
    fi
    LD_PRELOAD=$preload timeout --kill-after=5 "$MPI_TIMEOUT" "$MPIEXEC_MPICH" -n "$ranks" "${@:2}" </dev/null
}

# Sweeps

# steady_preload: prints an LD_PRELOAD under which timings do not depend on the machine's load.
steady_preload() {
    local steady yield
    steady=$(build_mpich_preload steady) && yield=$(build_mpich_preload yield) && echo "$steady:$yield"
}

# tiny_plan [JQ_FILTER [JQ_OPTION...]]: prints a plan that takes seconds and has a certain verdict. Its default is
# slowed by tests/programs/fault.c, and FAULT=off ends that. The filter edits it.
tiny_plan() {
    local shim
    shim=$(build_mpich_preload fault):$(steady_preload) || return
    jq --null-input --arg shim "$shim" --arg mpicc "$MPICC_MPICH" --arg mpiexec "$MPIEXEC_MPICH" "${@:2}" '{
        mpi: [{mpicc: $mpicc, mpiexec: $mpiexec}], ranks_per_node: [2], benchmarks: ["allreduce"], sizes: [8, 1024],
        env: {LD_PRELOAD: $shim, FAULT: "slow", FAULT_FACTOR: 20, UCX_MM_RX_BUFS_GROW: env.FEW_BUFFERS}, vary: {env: {FAULT: ["off"]}}
    } | '"${1:-.}"
}

# sweep_add_shape NODES RANKS_PER_NODE VARIABLE...: adds a stored sweep to ./shapes under another shape, advising the
# tuning files that these variables name. SHAPE_LIBRARY may name the release, and LIBRARY its file.
sweep_add_shape() {
    local example=$TESTS_DIR/fixtures/with_rules name files={}
    mkdir -p shapes/tuning
    for name in "${@:3}"; do
        [[ -n ${!name-} ]] || continue
        cp "${!name}" shapes/tuning
        files=$(jq --arg name "$name" --arg file "${!name##*/}" '.[$name] = $file' <<<"$files")
    done
    cp "$example/plan.json" shapes
    jq --compact-output --argjson nodes "$1" --argjson ranks "$2" --argjson files "$files" '
        if .nodes then .nodes = $nodes | .ranks_per_node = $ranks else . end |
        if .type == "survey" then .library = env.SHAPE_LIBRARY | .library_file = env.LIBRARY else . end |
        if .allocation then .allocation = "\($nodes)x\($ranks)" else . end |
        if .type == "proposal" then .recipe.files = $files | .recipe.env = {} else . end' \
        "$example"/journal-*.jsonl >"shapes/journal-$1x$2.jsonl"
}

# marked_processes MARK: the ids of the processes that descend from one started with SWEEP_MARK=MARK.
marked_processes() {
    { grep -lszxF "SWEEP_MARK=$1" /proc/[0-9]*/environ || true; } | cut -d/ -f3
}

# checksums DIRECTORY: of all that it holds, to show that it was left untouched.
checksums() {
    (cd "$1" && find . | sort && find . -type f -exec cksum {} + | sort)
}

# wait_until COMMAND...: fails if it has not succeeded within 30 s.
wait_until() {
    local deadline=$((SECONDS + 30))
    until "$@"; do
        ((SECONDS < deadline)) || complain "waited in vain for: $*" || return
        sleep 0.05
    done
}

# Assertions

# assert_status STATUS: of the last `run`.
assert_status() {
    [[ ${status-} == "$1" ]] ||
        complain "expected exit status $1, got ${status-none}; the output was:" "${output-}" ${stderr:+"$stderr"}
}

# assert_equal ACTUAL EXPECTED
assert_equal() {
    [[ $1 == "$2" ]] || complain "expected: $2" "     got: $1"
}

# assert_contains [TEXT] PART: TEXT is the output of the last `run` unless given. PART is no pattern.
assert_contains() {
    (($# > 1)) || set -- "$output" "$1"
    [[ -n $2 && $1 == *"$2"* ]] || complain "expected to find: $2" "in:" "$1"
}

# refute_contains [TEXT] PART
refute_contains() {
    (($# > 1)) || set -- "$output" "$1"
    [[ $1 != *"$2"* ]] || complain "expected not to find: $2" "in:" "$1"
}

# assert_advice DIRECTORY EXPRESSION [JQ_OPTION...]: as assert_json, on the sweep's first recommendation.
assert_advice() {
    assert_json "$("$MPITUNER" recommend "$1" --format json)" ".recommendations[0] | $2" "${@:3}"
}

# assert_json FILE_OR_TEXT EXPRESSION [JQ_OPTION...]: the expression gives at least one result, and none is
# false or null. It is applied to each line of JSON Lines; with --slurp, to the array of them.
assert_json() {
    local json=$1 results
    [[ ! -f $1 ]] || json=$(<"$1")
    # jq's exit status tells only of the last line.
    if ! results=$(jq --compact-output "${@:3}" "$2" <<<"$json" 2>&1) || [[ -z $results ]] ||
        grep -qxE 'false|null|jq: error.*' <<<"$results"; then
        complain "expected to hold: $2" "got: ${results:-no result}" "from:" "${json:0:4000}"
    fi
}
