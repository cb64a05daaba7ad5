import { type Checking, type Span, excerpt } from '../diagnostic';
import { HostlistError, MAX_HOSTS, compressHostlist, expandHostlist, splitHostlist } from '../hostlist';
import { atLeast } from '../release';

const MAX_NAMES_IN_ALL = 4_000_000;

/** Expands the hostlists of one configuration, each text once and within one budget. */
export class Hostlists {
  private readonly known = new Map<string, string[]>();
  private left = MAX_NAMES_IN_ALL;

  constructor(private readonly checking: Checking) {}

  /** Undefined, with a diagnostic, when the list is refused. */
  expand(text: string, at: Span, refusal: string, limit = MAX_HOSTS): string[] | undefined {
    if (/^[^[\],\s]+$/.test(text)) return [text];
    const { release, report } = this.checking;
    if (!atLeast(release, '23.11') && splitHostlist(text).some((item) => /\][^\]]+$/.test(item))) {
      report.error('bad-hostlist', at, `Text after the last bracket needs Slurm 23.11; on ${release}, ${refusal}.`);
    }
    const known = this.known.get(text);
    if (known && known.length <= limit) return known;
    try {
      const names = expandHostlist(text, Math.min(limit, this.left));
      this.left -= names.length;
      this.known.set(text, names);
      return names;
    } catch (error) {
      if (!(error instanceof HostlistError)) throw error;
      report.error('bad-hostlist', at, `${excerpt(text)} is refused, so ${refusal}. ${error.message}`);
      return undefined;
    }
  }
}

/** Names as a message gives them. */
export function listed(names: string[]): string {
  return excerpt(compressHostlist(names));
}
