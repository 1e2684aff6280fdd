#!/usr/bin/env bats
# The commands and plans that the manual shows, on a real Slurm, with its sizes and paths cut to fit the testbed.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load cluster
load affinity
load gpu
load tree

shopt -s extglob
TOP=$TESTS_DIR/..
# cluster.md makes the sweep that the other pages read.
PAGES=("$TOP"/docs/cluster.md "$TOP"/README.md "$TOP"/docs/!(cluster).md)

setup_file() {
    need slurmdbd mariadbd modulecmd
    printf 'Name=gpu File=/dev/%s\n' null zero >"$BATS_FILE_TMPDIR/gres.conf"
    TESTBED_ACCOUNTING=1 TESTBED_GRES=$BATS_FILE_TMPDIR/gres.conf TESTBED_SHAPE="Sockets=2 CoresPerSocket=1 Gres=gpu:2" \
        TESTBED_CONF=$'GresTypes=gpu\nFirstJobId=48213\nMpiDefault=pmi2' cluster_up 2
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# shown LANGUAGES PAGE: the page's blocks of code, each ended by a NUL. Of a transcript, only the commands.
# A command that a comment offers instead follows its line.
shown() {
    awk -v fence='^```('"$1"')$' '
        /^```/ { if (inside && text) printf "%s%c", text, 0; inside = $0 ~ fence; text = ""; transcript = 0; next }
        inside && !transcript { sub(/# or, [a-z ]+: /, "\n") }
        inside && sub(/^\$ /, "") { transcript = 1; text = text $0 "\n"; next }
        inside && !transcript { text = text $0 "\n" }' "$2"
}

# hidden_commands PAGE...: the lines that start a command in a block that would not be run.
hidden_commands() {
    awk '/^ *```/ { inside = !inside; is_run = /^```(sh|console)$/; next }
        inside && !is_run { print FILENAME ":" FNR ": " $0 }' "$@" |
        grep -E '^[^ ]+ ( *\$ |([A-Z_]+=[^ ]* )*((mpituner(-bench)?|mpiexec|mpirun|srun|sbatch|sacct|module|make|cd|eval|export) |scripts/|\.\.?/))'
}

# needs_sources BLOCK: whether it is to be run in a checkout.
needs_sources() {
    [[ $1 == *@(scripts/|/configure)* ]]
}

shrink() {
    sed -E 's/-n ?(8|64) /-n 2 /; s/-N4 -n4/-N2 -n2/; s/(per-node[= ])4/\12/; s/--nodes 16/--nodes 1/; s/--time=2:00:00/--wait/
        s,/(sw|apps)/,$PWD/\1/,g; s/-j 101,102,103/-j 48213/; s/-S 20[0-9-]*/-S now-1days/; s/stacks 13/stacks $JOB/'
}

# The files that the manual takes for granted.
furnish() {
    local count name
    mkdir -p bin docs apps/modules/mpich-tuned modules/openmpi results
    ln -s "$TESTS_DIR/fixtures/quick-mpituner" bin/mpituner
    ln -s "$MPITUNER_BENCH" bin
    ln -s "$MPICC_MPICH" bin/mpicc
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$MPIEXEC_MPICH" | install /dev/stdin bin/mpiexec
    ln -s mpiexec bin/mpirun
    ln -s "$TESTS_DIR" tests
    for name in program app; do cp "$(build_mpich_program whereami)" "$name"; done
    echo '#%Module' | tee modules/openmpi/{4,5} >/dev/null
    cp "$TOP"/docs/examples/study.json .
    lstopo-no-graphics node.xml
    ln -s cluster results/node
    for name in default dc; do
        printf '# OSU MPI Allreduce Latency Test v7.5\n# Size Avg Latency(us)\n65536 1.0%d\n' "${#name}" >"$name-1.txt"
    done
    for count in 16 32 64 128 256; do
        sed "s/1.02/$count.00/" dc-1.txt >osu.txt
        "$MPITUNER" import osu.txt -o results/collectives --nodes "$count" --ranks-per-node 1
        jq --null-input --argjson p "$count" '{format: 1, hosts: ["a"], calls: [], sites: [], pairs: [], blocked: [],
            per_rank: [range($p) | {node: 0, mpi_s: 1, elapsed_s: (1 + 99 / $p)}]}' >"p$count.json"
    done
    printf '%s\n' cores,seconds 8,3010 16,1560 32,840 64,489 128,345 256,361 >timings.csv
    stand_in_mps
    STEADY=$(steady_preload)
    LD_PRELOAD=$(build_mpich_preload yield)
    export PATH=$PWD/bin:$PATH MODULEPATH=$PWD/modules STEADY LD_PRELOAD
}

# block_run BLOCK: with what that block alone takes for granted. Call it in a subshell.
block_run() {
    case $1 in
    *"tune job.sh"*) printf '%s\n' '#!/bin/bash' '#SBATCH -N1 -n2' 'srun ./app' >job.sh ;;
    *results/app*) cp study.json plan.json ;;
    *"--buffers cuda"*) stand_in_gpus && LD_PRELOAD+=:$AWARE ;;
    *"mpituner stacks"*)
        JOB=$(login sbatch --parsable -N1 -n2 -o stuck.log --wrap "srun $(build_mpich_program straggler) 1 release")
        export JOB
        trap 'touch release' EXIT
        wait_long_until awk '/^ready/ { ready++ } END { exit ready < 2 }' stuck.log
        ;;
    esac || return
    # Well within the test's own limit, at which bats would not say what was running.
    login timeout 240 bash -ec "$(shrink <<<"$1")"
}

cluster_describe() {
    login sinfo --list-reasons
    login squeue --steps
    login squeue --long
    tail -n 15 "$TESTBED_DIR"/slurm{ctld,d-node?}.log
}

@test "no command stands in a block that is not run" {
    run -1 hidden_commands "${PAGES[@]}"
    printf '%s\n' '```' 'A=1 srun x' output '```' '```bash' '$ ls' '```' '```sh' 'srun x' '```' 'srun x' >page.md
    run -0 hidden_commands page.md
    assert_equal "$output" $'page.md:2: A=1 srun x\npage.md:6: $ ls'
}

@test "every command that the manual shows for a cluster runs" {
    local page block count=0
    need gdb
    quicken_builds
    furnish
    login sbatch --wait --wrap true
    for page in "${PAGES[@]}"; do
        while IFS= read -r -d '' block; do
            ! needs_sources "$block" || continue
            run block_run "$block"
            ((status == 0)) || complain "in $page:" "$block" "$output" "$(cluster_describe)"
            count=$((count + 1))
        done < <(shown 'sh|console' "$page")
    done
    ((count > 25))
}

# On the whole source, install.bats builds and installs, lockstep.bats runs the quickstart, and .ci/run the other scripts.
@test "every command that the manual shows for a checkout runs, on a source tree of a few lines" {
    local page block count=0
    need git clang-format clang-tidy shellcheck
    small_tree
    source_file tuner/cli/main.c 'int main(void) { return 0; }'
    source_file tests/unit/one_test.c '#include "tests/unit/unit.h"' 'TEST(only) { assert_true(1); }' \
        'int main(void) { const struct CMUnitTest tests[] = { cmocka_unit_test(only) }; return cmocka_run_group_tests(tests, NULL, NULL); }'
    source_file tests/one.bats '# bats file_tags=quick' '@test "passes" { true; }'
    source_file .gitignore /build /scripts /tests /benchmarks /common
    (cd "$TOP" && cp -r --parents .clang-{format,tidy} scripts docs/man "$BATS_TEST_TMPDIR/tree")
    clang-format -i tree/tuner/cli/main.c
    git init --quiet tree
    # It has every package, so nothing is installed.
    printf '#!/bin/sh\necho installed\n' | install -D /dev/stdin bin/dpkg-query
    for page in "${PAGES[@]}"; do
        while IFS= read -r -d '' block; do
            needs_sources "$block" || continue
            rm -rf tree/build
            run env -C tree -u MPITUNER_BUILD HOME="$PWD" PATH="$PWD/bin:$PATH" bash -ec "$block" </dev/null 3>&-
            ((status == 0)) || complain "in $page:" "$block" "$output"
            count=$((count + 1))
        done < <(shown 'sh|console' "$page")
    done
    ((count > 3))
    .local/bin/mpituner
}

@test "every example plan loads, and so does every plan that the manual shows" {
    local page block plans=("$TOP"/docs/examples/*.json)
    for page in "$TOP"/docs/*.md; do
        while IFS= read -r -d '' block; do
            plans+=("shown-${#plans[@]}-${page##*/}.json")
            echo "$block" >"${plans[-1]}"
        done < <(shown json "$page")
    done
    ln -s "$TESTS_DIR" tests
    cp "$TESTS_DIR/fixtures/format1/profile.json" app.json
    for plan in "${plans[@]}"; do
        run login "$MPITUNER" submit "$plan" -o sweep --dry-run
        # A mistake in the plan is found before these are.
        [[ $status == 0 || $output == *@(Slurm refuses the job|needs no batch job)* ]] || complain "$plan:" "$output"
    done
    ((${#plans[@]} > 12))
}
