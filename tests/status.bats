#!/usr/bin/env bats
# Why a batch job ended, with a stand-in for squeue.

# bats file_tags=one-core,quick
load helper

NOTICE='JOB 7 ON n1 CANCELLED AT 2026-01-01T00:00:00'

setup() {
    need jq
    cd "$BATS_TEST_TMPDIR" || return
    mkdir -p bin sweep/jobs
    PATH=$PWD/bin:$PATH
    echo '{"nodes": [2], "mpi": [{"mpicc": "no-such-mpicc"}]}' >sweep/plan.json
    log=sweep/jobs/2-nodes-7.log
    touch "$log" sweep/jobs/2-nodes.sbatch
    listed_as FAILED
}

listed_as() {
    printf '#!/bin/sh\necho "7|%s|None|N/A|0:01|10:00"\n' "$1" >bin/squeue
    chmod +x bin/squeue
}

job_run() {
    SLURM_JOB_ID=7 timeout 60 "$MPITUNER" sweep "$1" -o sweep --nodes=2 >>"$log" 2>&1
}

assert_status_json() {
    assert_json "$("$MPITUNER" status sweep --format json)" "$1" --arg notice "$NOTICE"
}

@test "a job stores its failure, whatever words that has" {
    run job_run interrupted.json
    : >"$log"
    assert_status_json '(.jobs[0].error | contains("interrupted.json")), (.next | startswith("mend what"))'
}

@test "an interrupted job is only to be submitted again" {
    # shellcheck disable=SC2016 # the stand-in expands it
    printf '#!/bin/sh\nkill -USR1 $(cut -d" " -f4 "/proc/$PPID/stat")\nexec sleep 30\n' >bin/squeue
    run job_run sweep/plan.json
    listed_as FAILED
    assert_status_json '(.jobs[0].error | endswith("interrupted")), (.next | startswith("mpituner submit"))'
}

@test "Slurm's notice is the reason, unless it is from before a requeue" {
    run job_run absent.json
    echo "slurmstepd: error: *** $NOTICE ***" >>"$log"
    # shellcheck disable=SC2016 # jq expands it
    assert_status_json '.jobs[0].error == $notice'
    run job_run absent.json
    assert_status_json '.jobs[0].error | contains("absent.json")'
}

@test "a job that stored nothing is explained by its log, if it failed" {
    printf 'Tuning\nmpituner: the disk is full\n' >"$log"
    assert_status_json '.jobs[0].state == "stopped", .jobs[0].error == "mpituner: the disk is full",
        (.next | startswith("mpituner submit"))'
    listed_as NODE_FAIL
    assert_status_json '.jobs[0].state == "stopped", .jobs[0].error == null'
}
