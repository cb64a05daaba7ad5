import { type Device, type Program, runOnce } from '../../compute/device';
import type { Reals } from '../../compute/dtype';
import { Graph } from '../../compute/graph';
import { runMeasured } from '../../compute/inspection/timing';
import type { Plan } from '../../compute/planner/plan';
import { type Tensor, persistent } from '../../compute/tensor';
import type { Model } from './model';

function recorded(build: (graph: Graph) => void): Graph {
  const graph = new Graph();
  build(graph);
  return graph;
}

/** One unbroken run of a model on a device. The state stays there, and a step is one replay. */
export class Integration {
  steps = 0;
  private readonly regularStep: Program;
  private readonly snapshot: Program;
  private readonly output: Tensor;

  constructor(
    private readonly device: Device,
    private readonly model: Model,
  ) {
    const { height, width } = model.grid;
    this.output = persistent('fields', model.carried[0].dtype, [3, height, width]);
    this.regularStep = device.compile(recorded((graph) => model.step(graph, model.regularFrom)));
    this.snapshot = device.compile(recorded((graph) => graph.copy(model.fields(graph), this.output)));
    runOnce(device, recorded(model.start));
  }

  /** The plan of a step with each dispatch's time. The steps that warm it up and time it are taken back. */
  measuredPlan(): Plan {
    const before = this.model.carried.map((tensor) => this.device.read(tensor));
    this.regularStep.run();
    const plan = runMeasured(this.regularStep);
    this.model.carried.forEach((tensor, at) => this.device.write(tensor, before[at]));
    return plan;
  }

  advance(steps: number): void {
    const end = this.steps + steps;
    for (; this.steps < Math.min(end, this.model.regularFrom); this.steps++) {
      runOnce(
        this.device,
        recorded((graph) => this.model.step(graph, this.steps)),
      );
    }
    if (end > this.steps) this.regularStep.run(end - this.steps);
    this.steps = end;
  }

  /** [3, height, width] */
  fields(): Reals {
    this.snapshot.run();
    return this.device.read(this.output) as Reals;
  }
}
