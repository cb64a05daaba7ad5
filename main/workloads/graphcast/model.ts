import { allReduce } from '../../compute/collectives';
import type { Precision } from '../../compute/dtype';
import { adam } from '../../compute/fused/adam';
import { differentiate } from '../../compute/gradients/differentiate';
import { Graph } from '../../compute/graph';
import { persistent, type Tensor } from '../../compute/tensor';
import type { SphereGraphs } from '../partition/graphs';
import type { Part } from '../partition/tables';
import { createSampler, type Sampler } from '../swe/sampler';
import type { Config } from './config-schema';
import { distributeGraphs } from './distribution/distributed-graph';
import type { Features } from './distribution/features';
import type { Team } from './distribution/links';
import { Loss, SCORE_TERMS } from './loss';
import { Network } from './network';
import { CHANNELS, type ParameterTable } from './parameters';
import { Scaling, dummySamples, fixedSamples, solvedSamples } from './samples';
import type { FixedSample, Pair, SampleSource } from './samples';
import { Weights } from './weights';

/** Everything that decides a process's graphs. */
export interface Problem {
  config: Config;
  graphs: SphereGraphs;
  parts: readonly Part[];
  team: Team;
  table: ParameterTable;
  precision: Precision;
  sample?: FixedSample;
}

export interface StepOptions {
  recompute: boolean;
  /** Also makes the next step's sample, alongside this step's work. */
  prefetch: boolean;
}

/** One process's persistent tensors, and the graphs over them. It needs no device, so it also plans memory. */
export class Model {
  readonly real: 'float32' | 'float64';
  readonly parameters: Tensor;
  readonly gradients: Tensor;
  /** Adam's moments, and what it is told of the step. */
  readonly first: Tensor;
  readonly second: Tensor;
  readonly schedule: Tensor;
  /** The replicas that this process has a part in, and the key of each one's next sample. */
  readonly replicas: number[];
  readonly keys: Tensor;
  /** The last step's loss, the same on every process. */
  readonly stepLoss: Tensor;
  /** [all replicas, SCORE_TERMS] */
  readonly scores: Tensor;
  readonly scaling: Scaling;
  readonly grid: Features;
  readonly loss: Loss;
  /** Absent when the data do not come from the solver. */
  readonly sampler?: Sampler;
  private readonly network: Network;
  private readonly source: SampleSource;
  private readonly current: Pair;

  constructor(readonly problem: Problem) {
    const { config, graphs, parts, team, table, precision, sample } = problem;
    const real = (this.real = precision === 'float64' ? 'float64' : 'float32');
    const flat = (name: string): Tensor => persistent(name, real, [table.length]);
    [this.parameters, this.gradients] = [flat('parameters'), flat('gradients')];
    [this.first, this.second] = [flat('first moments'), flat('second moments')];
    this.schedule = persistent('schedule', real, [2]);
    this.replicas = [...new Set(team.local.map(({ replica }) => replica))];
    this.keys = persistent('sample keys', 'int32', [this.replicas.length, 2]);
    this.stepLoss = persistent('loss', real, [1]);
    this.scores = persistent('scores', real, [team.replicas, SCORE_TERMS]);
    this.scaling = new Scaling(real);

    const distributed = distributeGraphs(team, parts);
    const { height, width } = graphs;
    const { dummy_data: dummy, dt, dt_solver: dtSolver } = config.data;
    this.grid = distributed.nodes.grid;
    this.network = new Network(team, parts, graphs.meshFeatures, distributed, real);
    this.loss = new Loss(dummy && !sample ? 'l2' : config.model.loss_fn, graphs, this.grid, real);
    this.current = { input: this.localState('input'), target: this.localState('target') };
    if (!sample && !dummy) this.sampler = createSampler({ height, width, dt, dtSolver, dtype: real });
    if (sample) this.source = fixedSamples(sample, real);
    else this.source = this.sampler ? solvedSamples(this.sampler, this.scaling) : dummySamples;
  }

  newGraph(): Graph {
    return new Graph(this.problem.precision);
  }

  localState(name: string): Tensor {
    return persistent(name, this.real, [this.grid.localRows, CHANNELS]);
  }

  /** Makes the sample that the next step trains on. */
  sampleGraph(graph = this.newGraph()): Graph {
    const { input, target } = this.drawSample(graph);
    graph.copy(input, this.current.input);
    graph.copy(target, this.current.target);
    return graph;
  }

  /** Forward, loss, backward and Adam. Gradients are summed over partitions and averaged over replicas. */
  stepGraph({ recompute, prefetch }: StepOptions): Graph {
    const { team, config } = this.problem;
    const { parameters, gradients, first, second, schedule, stepLoss } = this;
    const graph = this.newGraph();
    const { prediction, droppable } = this.predict(graph, this.current.input, 1 + config.data.num_future);
    const loss = graph.scope('loss', () =>
      graph.mul(this.loss.total(graph, prediction, this.current.target), 1 / team.replicas),
    );
    differentiate(graph, {
      outputs: [{ tensor: loss }],
      inputs: [{ tensor: parameters, gradient: gradients }],
      recompute: recompute ? droppable : [],
    });
    graph.scope('update', () => {
      adam(graph, { parameters, gradients, first, second, schedule });
      graph.copy(loss, stepLoss);
      if (team.links) allReduce(graph, team.links, stepLoss);
    });
    return prefetch ? this.sampleGraph(graph) : graph;
  }

  /** Scores the network on a fresh sample for each replica. */
  validationGraph(): Graph {
    const graph = this.newGraph();
    const { input, target } = this.drawSample(graph);
    const { prediction } = this.predict(graph, input, 1 + this.problem.config.data.num_future);
    this.score(graph, { input, prediction, target });
    return graph;
  }

  predict(graph: Graph, input: Tensor, applications = 1): { prediction: Tensor; droppable: Tensor[] } {
    const weights = new Weights(graph, this.problem.table, this.parameters, this.problem.team.links);
    const result = { prediction: input, droppable: new Array<Tensor>() };
    for (let done = 0; done < applications; done++) {
      const { prediction, droppable } = this.network.forward(graph, weights, result.prediction);
      result.prediction = prediction;
      result.droppable.push(...droppable);
    }
    return result;
  }

  /** Leaves every replica's terms in `scores`, on every process. */
  score(graph: Graph, states: Record<'input' | 'prediction' | 'target', Tensor>): void {
    const [first] = this.replicas;
    const { links } = this.problem.team;
    graph.fill(this.scores, 0);
    this.loss.terms(graph, states, this.scores.slice(0, first, first + this.replicas.length));
    if (links) allReduce(graph, links, this.scores);
  }

  /** Every partition generates its replica's whole sample, which takes no longer than waiting for one to do so. */
  private drawSample(graph: Graph): Pair {
    return graph.scope('sample', () => {
      const shape = [this.replicas.length, this.grid.count, CHANNELS];
      const [input, target] = ['input', 'target'].map((name) => graph.temporary(this.real, shape, name));
      for (const local of this.replicas.keys()) {
        this.source(graph, this.keys.select(0, local), {
          input: input.select(0, local),
          target: target.select(0, local),
        });
      }
      const own = (global: Tensor): Tensor => this.grid.inPartition(graph, global.reshape([-1, CHANNELS]));
      return { input: own(input), target: own(target) };
    });
  }
}
