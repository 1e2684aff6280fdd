#!/usr/bin/env bats
# A real Grid Engine, from Debian's packages: a private cell on one host that has only its loopback.

load helper
load cluster
load schedulers

# edit SHOW_OPTIONS CHANGE_OPTION SED_SCRIPT: changes what qconf shows.
edit() {
    # shellcheck disable=SC2086 # two words
    login qconf $1 | sed -E "$3" >"$SGE_ROOT/edited"
    login qconf "$2" "$SGE_ROOT/edited"
}

queue_is_open() {
    [[ $(login qselect -qs u 2>/dev/null) == "" && $(login qhost -h login) == *lx-* ]]
}

setup_file() {
    local share=/usr/share/gridengine programs=/usr/lib/gridengine
    need $programs/sge_qmaster $programs/sge_execd qconf
    testbed_start lone
    export SGE_ROOT=$TESTBED_DIR/sge SGE_CELL=default SGE_QMASTER_PORT=6444 SGE_EXECD_PORT=6445
    # Debian's wrappers take longer than the commands.
    export PATH=$programs:$PATH
    mkdir -p "$SGE_ROOT"/{default/common,qmaster/job_scripts,execd,database}
    ln -s /var/lib/gridengine/{bin,lib,util,utilbin} "$SGE_ROOT"
    echo login >"$SGE_ROOT/default/common/act_qmaster"
    sed -E "s,sgeadmin,none,; s,/var/spool/gridengine/spooldb,$SGE_ROOT/database,; s,/var/spool/gridengine,$SGE_ROOT,
        s,/usr/sbin,$programs," $share/default-bootstrap >"$SGE_ROOT/default/common/bootstrap"
    sed -E "s,/var/spool/gridengine,$SGE_ROOT,; s,^(min_[ug]id ).*,\1 0,; s,/usr/bin/mail,/bin/true,
        s,^(load_report_time ).*,\1 00:00:02," $share/default-configuration >"$SGE_ROOT/configuration"
    login spoolinit berkeleydb libspoolb "$SGE_ROOT/database" init
    login spooldefaults configuration "$SGE_ROOT/configuration"
    login spooldefaults complexes $share/util/resources/centry
    login spooldefaults usersets $share/util/resources/usersets
    login spooldefaults managers root
    login sge_qmaster &>"$SGE_ROOT/qmaster.log"
    wait_long_until login qconf -sh
    login qconf -as login
    login qconf -Ap $share/util/resources/pe/smp
    login qconf -Ap $share/util/resources/pe/mpi
    edit -ssconf -Msconf 's/^(schedule_interval ).*/\1 0:0:1/'
    edit -sq -Aq 's/^(qname ).*/\1 all.q/; s/^(hostlist ).*/\1 login/; s/^(slots ).*/\1 2/
        s/^(pe_list ).*/\1 smp mpi/; s/^(load_thresholds ).*/\1 NONE/'
    login sge_execd &>"$SGE_ROOT/execd.log"
    wait_long_until queue_is_open
}

teardown_file() {
    cluster_down
}

setup() {
    mkdir "$BATS_TEST_TMPDIR/it's here"
    cd "$BATS_TEST_TMPDIR/it's here" || return
    cluster_plan '.nodes = [1]' >plan.json
}

@test "without a cell, Grid Engine's commands make no login node" {
    run login env -u SGE_ROOT "$MPITUNER" sweep plan.json --nodes 2
    assert_contains "2 are wanted, but 1 is at hand"
    run login env SGE_ROOT="$PWD" "$MPITUNER" sweep plan.json --nodes 2
    assert_contains "2 are wanted, but 1 is at hand"
}

@test "a sweep is submitted, deleted midway, resumed and read, and a job follows its advice" {
    assert_login_node
    assert_json first.json '.nodes == [1], .ranks_per_node == [2], .sge == {parallel_environment: "mpi"}'
    assert_json "$(login "$MPITUNER" init --partition all.q)" '.sge == {partition: "all.q", parallel_environment: "mpi"}'
    assert_resumes sge qdel
    advised_script
    login qsub job.sh ./program
    assert_ranks login login
}

@test "a job that no queue can run is refused, and a held one is never doubled" {
    jq '.sge.parallel_environment = "absent"' plan.json >absent.json
    run login "$MPITUNER" submit absent.json -o sweep
    assert_status 1
    assert_contains "Grid Engine refuses the job for 1 node: "
    assert_contains '"absent" does not exist'
    jq '.nodes = [1, 2]' plan.json >large.json
    run login "$MPITUNER" submit large.json -o sweep
    assert_status 1
    assert_contains "Grid Engine refuses the job for 2 nodes: "
    [[ ! -e sweep ]]

    jq '.sge.options = ["-h"]' plan.json >held.json
    login "$MPITUNER" submit held.json -o sweep
    run login "$MPITUNER" submit held.json -o sweep
    assert_contains "is already queued"
    run login "$MPITUNER" status sweep
    assert_contains ": hqw ("
}

@test "a job's own error reaches status, though Grid Engine forgets the job" {
    jq '.mpi[0].setup = "[ -z \"$JOB_ID\" ] || { echo no such module here >&2; false; }"' plan.json >failing.json
    run login "$MPITUNER" submit failing.json -o sweep --wait
    assert_status 1
    assert_contains "no such module here"
    assert_contains "Next: mend what is named above"
}

@test "in a user's job, a sweep knows its slots and its time left" {
    jq '.budget = "5h" | .ranks_per_node = [3]' plan.json >crowded.json
    printf '%s\n' "'$MPITUNER' sweep crowded.json --dry-run >printing 2>&1" 'mv printing printed' >own.sh
    login qsub -cwd -V -S /bin/sh -pe smp 2 -l h_rt=3:00:00 own.sh
    wait_long_until test -e printed
    [[ $(<printed) =~ This\ job\ ends\ in\ (3\ h\ 0\ min|2\ h\ 5.\ min), ]] || complain "$(<printed)"
    assert_contains "$(<printed)" "needs 3 slots on each node, but Grid Engine gave this job only 2 on one"
}
