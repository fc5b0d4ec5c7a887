#!/usr/bin/env bash
# Score under Slurm. GPUS, GPUS_PER_NODE, CPUS_PER_TASK and SRUN_ARGS shape the job.
usage="usage: $0 PARTITION JOB_NAME CONFIG CHECKPOINT [options of test]"
exec bash "$(dirname "$0")/srun.sh" "$1" "$2" "$(dirname "$0")/test.py" "$3" "${4:?$usage}" "${@:5}"
