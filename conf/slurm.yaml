# What --cmd slurm asks for. Edit this file, or give --cluster FILE with the lines that differ.

all:
  account: ""
  options: []          # more for sbatch, such as qos=long or constraint=avx2
  setup: []            # shell lines to run first, such as module load cuda
  attempts: 3          # for a job that fails; one that got further than before does not count

cpu:                   # a trainer's job. A task of an array takes the same, but one core and half the memory
  partition: ""        # if empty, the cluster's default
  cores: 8             # this, the memory and the time are cut down to what the partition has
  gigabytes: 6
  minutes: 240         # a job that runs out of time is submitted again, and goes on from its checkpoint

gpu:                   # a network's job, with a GPU for each of neural.processes. Without GPUs, it is a cpu job
  partition: ""
  cores: 8
  gigabytes: 32
  minutes: 720

driver:                # with --submit: the job of one core that submits the others
  partition: ""        # if empty, that of cpu
  gigabytes: 4
  minutes: 1440        # it is queued again when that runs out
