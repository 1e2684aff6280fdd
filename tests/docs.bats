#!/usr/bin/env bats
# The commands and plans that the manual shows, on a real Slurm, with its sizes and paths cut to fit the testbed.
# shellcheck disable=SC2016 # jq and inner shells expand these

load helper
load cluster
load affinity

shopt -s extglob
TOP=$TESTS_DIR/..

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
shown() {
    awk -v fence='^```('"$1"')$' '
        /^```/ { if (inside && text) printf "%s%c", text, 0; inside = $0 ~ fence; text = ""; transcript = 0; next }
        inside && sub(/^\$ /, "") { transcript = 1; text = text $0 "\n"; next }
        inside && !transcript { text = text $0 "\n" }' "$2"
}

shrink() {
    sed -E 's/-n ?(8|64) /-n 2 /; s/-N4 -n4/-N2 -n2/; s/(per-node[= ])4/\12/; s/--nodes 16/--nodes 1/; s/--time=2:00:00/--wait/
        s,/(sw|apps)/,$PWD/\1/,g; s/-j 101,102,103/-j 48213/'
}

# The files that the manual takes for granted.
furnish() {
    local count name
    mkdir -p bin docs apps/modules/mpich-tuned modules/openmpi results
    ln -s "$TESTS_DIR/fixtures/quick-mpituner" bin/mpituner
    ln -s "$MPITUNER_BENCH" bin
    ln -s "$MPICC_MPICH" bin/mpicc
    printf '#!/bin/sh\nexec "%s" "$@"\n' "$MPIEXEC_MPICH" | install /dev/stdin bin/mpiexec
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
    stand_in_mps
    STEADY=$(steady_preload)
    LD_PRELOAD=$(build_mpich_preload yield)
    export PATH=$PWD/bin:$PATH MODULEPATH=$PWD/modules STEADY LD_PRELOAD
}

@test "every command that the manual shows runs" {
    local page block count=0
    quicken_builds
    furnish
    login sbatch --wait --wrap true
    # cluster.md makes the sweep that the other pages read.
    for page in "$TOP"/docs/cluster.md "$TOP"/README.md "$TOP"/docs/!(cluster).md; do
        while IFS= read -r -d '' block; do
            # install.bats, stacks.bats and profile_applications.bats run the like, and the scripts take minutes.
            [[ $block != *@(scripts/|configure|mpituner stacks|lmp|openmpi\ -n)* ]] || continue
            run login bash -ec "$(shrink <<<"$block")"
            ((status == 0)) || complain "in $page:" "$block"
            count=$((count + 1))
        done < <(shown 'sh|console' "$page")
    done
    ((count > 20))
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
