#!/usr/bin/env bash
# Train under Slurm. GPUS, GPUS_PER_NODE, CPUS_PER_TASK and SRUN_ARGS shape the job.
usage="usage: $0 PARTITION JOB_NAME CONFIG WORK_DIR [options of train]"
exec bash "$(dirname "$0")/srun.sh" "$1" "$2" "$(dirname "$0")/train.py" "$3" --work-dir "${4:?$usage}" "${@:5}"
