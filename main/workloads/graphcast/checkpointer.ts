import { dirname } from 'node:path';
import { UserError } from '../../support/errors';
import type { WorkloadContext } from '../workload';
import { CHECKPOINT_FILE, MODEL_FILE, encodeCheckpoint, encodeModel, isFiniteState } from './checkpoint';
import type { Checkpoint, History } from './checkpoint';
import type { Problem } from './model';
import type { Normalisation } from './samples';
import { learningRate, stepsPerEpoch } from './schedule';
import type { Trainer } from './trainer';

/** Writes a run's checkpoints and its final model, and never one that is not finite. */
export class Checkpointer {
  /** The step after which the checkpoint on disk was made. */
  savedStep?: number;
  private readonly problem: Problem;

  constructor(
    private readonly trainer: Trainer,
    private readonly context: WorkloadContext,
    readonly history: History,
    private readonly normalisation: Normalisation | undefined,
  ) {
    this.problem = trainer.model.problem;
    if (history.losses.length > 0) this.savedStep = history.losses.length;
  }

  snapshot(): Checkpoint {
    const { losses, epochs } = this.history;
    return { ...this.trainer.state(), losses: [...losses], epochs: [...epochs], normalisation: this.normalisation };
  }

  async save(checkpoint: Checkpoint): Promise<void> {
    const step = checkpoint.losses.length;
    if (!isFiniteState(checkpoint))
      throw this.divergence(`The weights or their moments are not finite after step ${step}`);
    await this.context.saveCheckpoint(CHECKPOINT_FILE, encodeCheckpoint(this.problem, checkpoint));
    this.savedStep = step;
  }

  async saveModel(): Promise<void> {
    if (this.context.rank !== 0) return;
    const checkpoint = this.snapshot();
    await this.save(checkpoint);
    await this.context.saveResult(MODEL_FILE, encodeModel(this.problem, checkpoint));
  }

  /** The error that ends a run whose numbers are no longer finite. It says what can be gone back to. */
  divergence(what: string): UserError {
    const { config, team } = this.problem;
    const step = Math.max(0, this.history.losses.length - 1);
    const rate = learningRate(config, Math.floor(step / stepsPerEpoch(config, team.replicas)));
    const kept = this.savedStep
      ? ` The checkpoint after step ${this.savedStep} is kept; to start from its weights, add load_checkpoint=true ` +
        `checkpoint_dir=${dirname(this.context.checkpointPath(CHECKPOINT_FILE))}`
      : '';
    return new UserError(
      `${what}, so training has stopped. Train again at a rate below ${Number(rate.toPrecision(4))}.${kept}`,
    );
  }
}
