# What the bench-* scripts share. They measure on one node with Debian's MPICH, and need a quiet machine.

build=${MPITUNER_BUILD:-$(dirname "${BASH_SOURCE[0]}")/../build}
PATH=$(realpath "$build/bin"):$PATH
export UCX_NET_DEVICES=lo HYDRA_IFACE=lo FI_TCP_IFACE=lo LC_ALL=C
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# usage_unless COUNT MINIMUM: prints the script's own heading.
usage_unless() {
    (($1 >= $2)) && return
    sed -n '2,/^[^#]/s/^# //p' "$0" >&2
    exit 2
}

# two_ranks PROGRAM...
two_ranks() {
    timeout 300 mpiexec.mpich -n 2 -bind-to core "$@" </dev/null
}

# seconds COMMAND...: prints its wall time, and drops its output.
seconds() {
    local started=$EPOCHREALTIME
    "$@" >/dev/null || return
    awk -v a="$started" -v b="$EPOCHREALTIME" 'BEGIN { print b - a }'
}

# ratios REFERENCE: reads lines of "ROUND SIDE CELL VALUE", with tabs between. For each cell and other side,
# prints the cell, the side, and the lower quartile, median and upper quartile of reference / side over rounds.
ratios() {
    jq --raw-input --null-input --raw-output --arg reference "$1" '
        def at(share): .[(length - 1) * share | round] * 100 | round / 100;
        [inputs | split("\t") | {round: .[0], side: .[1], cell: .[2], value: (.[3] | tonumber)}]
        | group_by(.cell)[]
        | (map(select(.side == $reference) | {(.round): .value}) | add) as $before
        | map(select(.side != $reference and .value > 0)) | group_by(.side)[]
        | (map($before[.round] / .value) | sort) as $sorted
        | [.[0].cell, .[0].side, ($sorted | at(0.25), at(0.5), at(0.75))] | @tsv'
}

# yardstick PROGRAM ROUNDS SIDE...: times tests/programs/yardstick.c, built as PROGRAM, at 35 cells that no sweep tunes.
# Each SIDE is a file of shell code that defines mpituner_launch, and all run in lockstep. Prints lines for `ratios`.
yardstick() {
    local round side jobs
    for ((round = 0; round < $2; round++)); do
        jobs=()
        for side in $(shuf -e "${@:3}"); do
            # shellcheck disable=SC2016 # the inner shell expands these
            timeout 120 bash -c '. "$0" && mpituner_launch "$@"' "$side" "$1" "yardstick-$$-$round" ${#jobs[@]} $(($# - 2)) \
                pingpong,sendrecv,bcast,reduce,allreduce,allgather,alltoall 24,1000,12000,50000,700000 </dev/null >"$side.times" &
            jobs+=($!)
        done
        wait "${jobs[@]}"
        for side in "${@:3}"; do
            awk -v round="$round" -v side="${side##*/}" 'NF == 3 && $2 + 0 { print round "\t" side "\t" $1 " " $2 "\t" $3 }' "$side.times"
        done
    done
}
