import { type Checking, type Span, excerpt } from '../diagnostic';
import { HostlistError, MAX_HOSTS, compressHostlist, expandHostlist, splitHostlist } from '../hostlist';
import { atLeast } from '../release';

/** Expands the hostlists of one configuration, each text once. */
export class Hostlists {
  private readonly known = new Map<string, string[]>();

  constructor(private readonly checking: Checking) {}

  /** Undefined, with a diagnostic, when the list is refused. */
  expand(text: string, at: Span, refusal: string, limit = MAX_HOSTS): string[] | undefined {
    if (/^[^[\],\s]{1,255}$/.test(text)) return [text];
    const { release, report, budget } = this.checking;
    if (!atLeast(release, '23.11') && splitHostlist(text).some((item) => /\][^\]]+$/.test(item))) {
      report.error('bad-hostlist', at, `Text after the last bracket needs Slurm 23.11; on ${release}, ${refusal}.`);
    }
    const known = this.known.get(text);
    try {
      const names = known && known.length <= limit ? known : expandHostlist(text, limit);
      budget.spend(names.length);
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
