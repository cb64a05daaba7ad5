# A small GraphCast learns one hour of shallow-water flow, in about a minute on two cores.
# Without the overrides it is the full-size model of PhysicsNeMo's example, which wants a GPU.
name: train
time: '00:15:00'
groups:
  - processes: 1
    nodes: 1 # every core of whichever machine it gets
    workload:
      kind: train
      overrides:
        - data.angular_resolution=5.625 # 32 × 64
        - data.mesh_level=3
        - data.num_examples=400
        - data.num_epochs=10
        - data.autoreg_steps=6
        - model.hidden_dim=32
        - model.processor_layers=4
        - lr=3e-3
        - lr_milestones=[6, 8, 9]
        - gamma=0.3
