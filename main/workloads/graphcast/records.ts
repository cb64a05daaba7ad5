import type { DeviceInfo } from '../../compute/device';
import type { Precision } from '../../compute/dtype';
import type { Method } from '../partition/methods';
import type { Score } from './loss';
import type { TrainSettings } from './settings';

/** The `setup` event, sent once for each attempt. */
export interface SetupRecord {
  height: number;
  width: number;
  /** Absent for custom graphs. */
  level?: number;
  partitions: number;
  replicas: number;
  processes: number;
  /** Absent with an owner file. */
  method?: Method;
  /** The file under results/ that holds custom graphs or owners. */
  partitionFile?: string;
  hidden: number;
  layers: number;
  parameters: number;
  steps: number;
  stepsPerEpoch: number;
  device: DeviceInfo;
  precision: Precision;
  /** On rank 0. */
  plannedBytes: number;
  recompute: boolean;
  /** The validation loss is divided by the target's own, and the training loss is not. */
  relativeValidation: boolean;
  /** With the configuration spelt out as overrides, so that they repeat the run anywhere. */
  settings: TrainSettings;
}

/** The `loss` event: the loss before update `step`, counted from 1. */
export interface LossRecord {
  step: number;
  loss: number;
}

/** The `memory` event, once training is under way: what each rank has allocated at most. */
export interface MemoryRecord {
  peakBytes: number[];
}

/** The `epoch` event, after `step` updates. */
export interface EpochRecord {
  epoch: number;
  step: number;
  rate: number;
  seconds: number;
  trainingLoss: number;
  validation?: Score;
}

export interface Spread {
  mean: number;
  deviation: number;
}

/** Of the final roll-outs. The loss is at the last time, in SI units. */
export interface Evaluation {
  states: number;
  steps: number;
  loss: Spread;
  networkMs: Spread;
  solverMs: Spread;
}

/** What `train --json` prints, and `results/metrics.json` holds beside the configuration. */
export interface TrainSummary extends Pick<SetupRecord, 'height' | 'width' | 'hidden' | 'layers'> {
  /** The loss before each update. */
  losses: number[];
  epochs: EpochRecord[];
  evaluation?: Evaluation;
  parameters: number;
  partitions: number;
  replicas: number;
  device: string;
  precision: Precision;
  /** The median, sample generation included. */
  stepMs?: number;
  seconds: number;
  /** For each rank. */
  plannedBytes: number[];
  peakBytes: number[];
}
