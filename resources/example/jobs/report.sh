#!/bin/sh
# Stands in for a real program: each rank says what it was given.
cpus=$(awk '/^Cpus_allowed_list/ { print $2 }' /proc/self/status 2> /dev/null)
echo "rank $SLIPWAY_RANK ($SLIPWAY_GROUP, $1) on ${SLURMD_NODENAME:-$(uname -n)}:" \
  "OMP_NUM_THREADS=$OMP_NUM_THREADS, CPUs ${cpus:-any}, devices ${CUDA_VISIBLE_DEVICES:-none}"
