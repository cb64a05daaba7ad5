import { describeError, UserError } from '../../support/errors';
import { formatBytes } from '../../support/units';
import type { DeviceInfo } from '../device';
import type { Backend } from './addon';

export interface Allocation {
  readonly buffer: number;
  readonly bytes: number;
  users: number;
}

/** A device's buffers, counted, and freed when their last user lets go. */
export class Memory {
  readonly usage = { bytes: 0, peakBytes: 0 };
  private readonly arenas = new Set<Allocation>();

  constructor(
    private readonly backend: Backend,
    private readonly info: DeviceInfo,
  ) {}

  /** The system would promise more memory than it has, and kill the process on first touching it. */
  demand(bytes: number, purpose: string): void {
    const { memoryBytes } = this.info;
    if (this.usage.bytes + bytes > memoryBytes)
      this.refuse(bytes, purpose, `it has ${formatBytes(memoryBytes)} in all`);
  }

  allocate(bytes: number, purpose: string): Allocation {
    this.demand(bytes, purpose);
    try {
      const buffer = this.backend.allocate(bytes);
      this.usage.bytes += bytes;
      this.usage.peakBytes = Math.max(this.usage.peakBytes, this.usage.bytes);
      return { buffer, bytes, users: 1 };
    } catch (error) {
      this.refuse(bytes, purpose, describeError(error));
    }
  }

  /** Programs run one after another, so they can share the buffers of their arenas. This one's others are `taken`. */
  arena(bytes: number, taken: readonly Allocation[]): Allocation {
    const shared = [...this.arenas].find((arena) => arena.bytes >= bytes && !taken.includes(arena));
    if (shared) return this.hold(shared);
    const arena = this.allocate(bytes, 'the working memory of the plan');
    this.arenas.add(arena);
    return arena;
  }

  hold(allocation: Allocation): Allocation {
    allocation.users++;
    return allocation;
  }

  drop(allocation: Allocation): void {
    if (--allocation.users > 0) return;
    this.backend.free(allocation.buffer);
    this.arenas.delete(allocation);
    this.usage.bytes -= allocation.bytes;
  }

  private refuse(bytes: number, purpose: string, reason: string): never {
    throw new UserError(
      `${this.info.name} cannot supply ${formatBytes(bytes)} for ${purpose}, with ${formatBytes(this.usage.bytes)} ` +
        `in use: ${reason.replace(/\.$/, '')}. ` +
        'Make the problem smaller, spread it over more processes, or use another --device.',
    );
  }
}
