#!/bin/bash
#SBATCH --job-name=rdmadrill-fuzz
#SBATCH --array=1-8
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=1G
#SBATCH --time=08:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#
# A fuzzing campaign as a Slurm job array. The tasks share the directory that --out names, and
# run until their time is up. Submit it again to go on. Options of sbatch replace those above.
#
# usage: sbatch slurm-fuzz.sbatch --target rxe --machine uml --expect stock --out campaign
exec rdmadrill fuzz --node "task-$SLURM_ARRAY_TASK_ID" --jobs "${SLURM_CPUS_PER_TASK:-1}" "$@"
