# Two unlike groups in one job. It needs only a shell, so it runs on this machine and on any cluster.
# Pick a cluster to see where the ranks would land there, and how "half a node" adapts to it.
name: hybrid
time: '00:05:00'
stage: [report.sh]
groups:
  - name: ocean
    executable: sh
    arguments: [report.sh, north sea]
    processes: 4
    cores_per_process: 2
    thread_type: OpenMP
  - name: writer
    executable: sh
    arguments: [report.sh, output]
    processes: 1
    nodes: 1/2 # of whichever node it gets
# On a small machine, the ranks take turns on the cores that it has.
oversubscribe: true
