#!/usr/bin/env bats
# mpituner profile around jobs that a real Slurm runs later.

load helper
load cluster
load profile

setup_file() {
    quicken_builds
    cluster_up 1
}

teardown_file() {
    cluster_down
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    printf '%s\n' '#!/bin/sh' '#SBATCH --ntasks=2 --output=job.log' \
        "srun --mpi=pmi2 '$(build_mpich_program profiled)' nothing && echo finished" >job.sh
}

# assert_job_runs_clean: releases the held job.
assert_job_runs_clean() {
    login scontrol release "$(login squeue --noheader --format=%i)"
    wait_until queue_is_empty
    assert_equal "$(<job.log)" finished
}

@test "a job that sbatch queues is awaited and profiled" {
    run -0 login "$MPITUNER" profile -o app.json -- sbatch --begin=now+2 job.sh
    assert_profile '.ranks == 2, .command == ["sbatch", "--begin=now+2", "job.sh"]'
    assert_equal "$(<job.log)" finished
    assert_equal "$(echo .mpituner-*)" '.mpituner-*'
}

@test "a job keeps the library if the wait is interrupted" {
    # shellcheck disable=SC2016 # the inner shell expands it
    run -143 login sh -c '"$0" profile -o app.json -- sbatch --hold job.sh &
        until squeue --noheader | grep -q .; do sleep 0.1; done; kill $!; wait $!' "$MPITUNER"
    assert_contains "$(echo "$(pwd -P)"/.mpituner-profile-*)"
    assert_job_runs_clean
}

@test "a job keeps the library if a script submits it" {
    run -0 login "$MPITUNER" profile -o app.json --program "$(build_mpich_program profiled)" -- sh -c 'sbatch --hold job.sh'
    assert_contains "$(echo "$(pwd -P)"/.mpituner-profile-*)"
    assert_job_runs_clean
}

@test "submit spares a job script of the user's" {
    mkdir -p sweep/jobs
    cp job.sh sweep/jobs/1-nodes.sbatch
    cluster_plan '.nodes = [1]' >plan.json
    run -2 login "$MPITUNER" submit plan.json -o sweep
    assert_contains "will not overwrite"
    cmp job.sh sweep/jobs/1-nodes.sbatch
    queue_is_empty
}
