# What is asked of every scheduler, through `load schedulers` after `load helper` and `load cluster`.
# shellcheck disable=SC2016,SC2154 # jq expands these, and bats' run sets $output

# state_is STATE: of ./sweep.
state_is() {
    [[ $(login "$MPITUNER" status sweep --format json | jq -r '.jobs[0].state') == "$1" ]]
}

# assert_login_node: sweep points to submit, and init writes ./first.json.
assert_login_node() {
    run login "$MPITUNER" sweep
    assert_status 1
    assert_contains "this is a login node"
    assert_contains "mpituner submit plan.json"
    login "$MPITUNER" init >first.json
}

# assert_resumes SCHEDULER CANCEL_COMMAND...: submits ./plan.json, cancels it midway, and submits it again.
assert_resumes() {
    local job before
    # Once a launch is stored, the ranks wait here for as long as ./hold exists.
    # shellcheck disable=SC2016 # the script expands it
    printf '%s\n' '#!/bin/sh' 'here=${0%/*}' \
        'while [ -e "$here/hold" ] && grep -qs "^{.type.:.launch" "$here"/sweep/journal-*; do' \
        '    touch "$here/held"; sleep 1' 'done' 'exec "$@"' | install /dev/stdin gate
    jq --arg gate "$PWD/gate" '.wrapper = [$gate]' plan.json >gated.json
    touch hold
    run login "$MPITUNER" submit gated.json -o sweep
    assert_status 0
    [[ $output =~ submitted\ job\ ([0-9]+), ]]
    job=${BASH_REMATCH[1]}
    wait_long_until test -e held || complain "$(cat sweep/jobs/*.{log,out})"
    run login "$MPITUNER" submit gated.json -o sweep
    assert_contains "job $job is already running"

    login "${@:2}" "$job"
    wait_long_until state_is stopped
    rm hold
    run login "$MPITUNER" status sweep --format json
    assert_json "$output" '.scheduler == $name, .finished == false, (.next | startswith("mpituner submit")),
        (.jobs[0].log | endswith("-nodes-\($job).log"))' --arg name "$1" --arg job "$job"
    assert_contains "$job,"
    before=$(cat sweep/journal-*)

    run --separate-stderr login "$MPITUNER" submit gated.json -o sweep --wait --format json
    assert_status 0
    assert_json "$output" '.recommendations[0] | .. | objects | select(has("job_options")) |
        .scheduler == $name and .env.FAULT == "off" and .sbatch == []' --arg name "$1"
    assert_equal "$(cat sweep/journal-*job-"$job"*)" "$before"
    assert_contains "$(cat sweep/jobs/*.log)" "Continuing mpich"
    state_is finished
}

# advised_script: writes ./job.sh, whose ranks each leave their host and FAULT in ./rank-N.
advised_script() {
    # shellcheck disable=SC2016 # the script expands it
    rank_script program 'echo "$(hostname) $FAULT" >"next-$PMI_RANK" && mv "next-$PMI_RANK" "rank-$PMI_RANK"'
    "$MPITUNER" recommend sweep --format job >job.sh
}

# assert_ranks HOST HOST
assert_ranks() {
    wait_long_until test -e rank-0 -a -e rank-1
    assert_equal "$(cat rank-0 rank-1 | xargs)" "$1 off $2 off"
}
