# Six days of Galewsky's unstable jet on the sphere. Open the run to watch it roll up into vortices.
name: galewsky-jet
time: '00:10:00'
groups:
  - nodes: 1
    workload:
      kind: simulate
      case: galewsky
      grid: 256x512
      steps: 3456
      frames: 36
