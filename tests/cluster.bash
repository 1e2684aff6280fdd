# A real Slurm cluster for a bats file, through `load cluster` after `load helper`.

export BATS_TEST_TIMEOUT=600

# cluster_up NODES: call it in setup_file, with any TESTBED_* settings, and cluster_down in teardown_file.
cluster_up() {
    need slurmctld slurmd sbatch munged tc
    testbed_start up "$1"
}

# testbed_start ARGUMENT...: of tests/slurm-testbed.
testbed_start() {
    need ip jq "$MPICC_MPICH"
    if ((EUID != 0)); then
        [[ ${CI-} != true ]] || complain "the Slurm testbed needs root, and CI must run this test" || return
        skip "the Slurm testbed needs root"
    fi
    # The testbed has a network of its own, with no way out.
    unset UCX_NET_DEVICES HYDRA_IFACE I_MPI_HYDRA_IFACE FI_TCP_IFACE OMPI_MCA_btl_tcp_if_include OMPI_MCA_oob_tcp_if_include
    export TESTBED_DIR=$BATS_FILE_TMPDIR/cluster
    "$TESTS_DIR/slurm-testbed" "$@"
}

cluster_down() {
    [[ -z ${TESTBED_DIR-} ]] || "$TESTS_DIR/slurm-testbed" down
}

# login COMMAND...: runs it on the login node.
login() {
    timeout --kill-after=5 580 "$TESTS_DIR/slurm-testbed" run "$@" </dev/null 3>&-
}

# on_node HOST COMMAND...
on_node() {
    timeout --kill-after=5 60 "$TESTS_DIR/slurm-testbed" on "$@" </dev/null 3>&-
}

# cluster_plan [JQ_FILTER [JQ_OPTION...]]: as tiny_plan, on two nodes of two ranks, with every benchmark slowed.
cluster_plan() {
    tiny_plan '.nodes = [2] | .env.FAULT_CALL = "all" | '"${1:-.}" "${@:2}"
}

# launches DIRECTORY: every launch that its journals hold, one to a line.
launches() {
    cat "$1"/journal-*.jsonl 2>/dev/null | jq --compact-output --raw-input 'fromjson? | select(.type == "launch")'
}

# has_launches DIRECTORY COUNT
has_launches() {
    (($(cat "$1"/journal-*.jsonl 2>/dev/null | grep -c '^{"type":"launch".*}$') >= $2))
}

queue_is_empty() {
    [[ -z $(login squeue --noheader) ]]
}

# wait_long_until COMMAND...: as wait_until, for what takes many launches. It leaves the CPUs to them.
wait_long_until() {
    local deadline=$((SECONDS + 240))
    until "$@"; do
        ((SECONDS < deadline)) || complain "waited in vain for: $*" || return
        sleep 0.5
    done
}
