#include "tuner/tools/efficiency/efficiency_text.h"

const struct note_words usage_note_words[USAGE_NOTE_COUNT] = {
    [NOTE_WAITING] = { "pending", "Waiting in the queue, so there is nothing to measure yet." },
    [NOTE_RUNNING] = { "running", "Not ended yet. The time is that so far; Slurm records CPU time and memory "
                                  "only as each step ends." },
    [NOTE_NEVER_RAN] = { "never-ran", "Ended before it could run, so nothing was used." },
    [NOTE_TIMED_OUT] = { "timed-out",
                         "Stopped at the time limit. The record cannot tell how much more time, or "
                         "memory, the rest of the work needs: raise --time, or use checkpoints." },
    [NOTE_OUT_OF_MEMORY] = { "out-of-memory",
                             "Killed, in whole or in part, for using more memory than was given. "
                             "The real need may lie far above the recorded peak." },
    [NOTE_FAILED] = { "failed",
                      "Failed. The figures cover the part that ran, which does not tell what a whole "
                      "run needs." },
    [NOTE_STOPPED] = { "stopped",
                       "Stopped from outside. The figures cover the part that ran, which does not tell "
                       "what a whole run needs." },
    [NOTE_NO_STATE] = { "no-state",
                        "The listing has no State. The figures hold only for a job that had ended, and "
                        "there is no advice." },
    [NOTE_STEP_FAILED] = { "step-failed",
                           "A step failed, although the script went on. If that cut the work short, "
                           "the advice is too low." },
    [NOTE_NO_ACCOUNTING] = { "no-accounting",
                             "This cluster keeps no accounting, so only the controller's state "
                             "and time are known." },
    [NOTE_NOT_YET_RECORDED] = { "not-yet-recorded",
                                "Accounting has not received the end of every step, so CPU time "
                                "and memory are not known. Unless a node failed, ask again shortly." },
    [NOTE_NO_STEPS] = { "no-steps",
                        "No steps are listed, and Slurm records use by step. Either none ran, or the "
                        "listing was made with sacct -X." },
    [NOTE_NO_CPU_TIME] = { "no-cpu-time",
                           "No CPU time is recorded. The cluster may gather none (JobAcctGatherType), "
                           "or the listing lacks TotalCPU, which is not CPUTime." },
    [NOTE_CPU_TIME_CUT] = { "cpu-time-cut",
                            "Slurm can miss the CPU time of processes that a signal ended, so the "
                            "cores may have been busier than shown." },
    [NOTE_NO_PEAK] = { "no-peak",
                       "No use of memory is recorded. The job may have ended before the first sample, "
                       "the cluster may take none, or the listing lacks MaxRSS." },
    [NOTE_NO_TASK_COUNT] = { "no-task-count",
                             "MaxRSS is the memory of one task. For that of all, the listing needs "
                             "NTasks or TRESUsageInTot." },
    [NOTE_NO_MEMORY_LIMIT] = { "no-memory-limit",
                               "The record does not say how much memory was given (AllocTRES, or "
                               "ReqMem and NNodes), so there is no memory efficiency." },
    [NOTE_NO_NODE_COUNT] = { "no-node-count", "The listing has no NNodes, so --mem supposes one node." },
    [NOTE_PEAK_ESTIMATED] = { "peak-estimated",
                              "The memory used is an upper estimate: the largest task's, times the "
                              "tasks. TRESUsageInTot in the listing would give their sum." },
    [NOTE_NODES_AVERAGED] = { "nodes-averaged", "seff gives only the memory of all nodes together, so --mem "
                                                "supposes that each needs as much." },
    [NOTE_STEPS_OVERLAP] = { "steps-overlap",
                             "Steps ran side by side. Memory efficiency counts the largest alone, "
                             "as in seff; the advice leaves room for them together." },
    [NOTE_OVERLAP_UNTIMED] = { "overlap-untimed",
                               "Steps ran side by side, and memory efficiency counts the largest "
                               "alone. For advice on memory, the listing needs Start and End." },
    [NOTE_FIRST_NODE_ONLY] = { "first-node-only",
                               "No step is listed for the other nodes. Either they sat idle, and "
                               "one node is enough, or ranks were started by ssh, which Slurm may not "
                               "count." },
    [NOTE_EXTRA_CORES] = { "extra-cores",
                           "Slurm gave more cores than were asked for, as it does with whole nodes or "
                           "hardware threads. CPU efficiency counts them all." },
    [NOTE_GPUS] = { "gpus",
                    "The work of GPUs is not counted, and cores may be idle because they wait for it." },
    [NOTE_SHORT] = { "short",
                     "Ran for under a minute. Slurm counts whole seconds and by default samples memory every "
                     "30 s, so the figures are rough." },
    [NOTE_MAY_SPIN] = { "may-spin", "MPI ranks spin while they wait, and so look busy. To see how much was "
                                    "computation, run the program under `mpituner profile`." },
};
