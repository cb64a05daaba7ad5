import { utilityProcess, type UtilityProcess } from 'electron';
import { join } from 'node:path';
import type { Namespace } from '../api';
import type { Reply, Request } from '../api/bridge';

type Role = 'workbench' | 'engine';

/** These compute at length or load native code, so they can neither stall nor crash editing and SSH. */
const ENGINE: string[] = ['devices', 'graph', 'partitions', 'simulations', 'solver', 'training'] satisfies Namespace[];

export interface ServiceOptions {
  workspace: string;
  sshConfig: string | undefined;
  onReply(reply: Reply): void;
}

/** The utility processes of one open workspace. Each starts when first needed, and again after a crash. */
export class Services {
  private readonly processes = new Map<Role, UtilityProcess>();
  private readonly pending = new Map<number, Role>();
  /** A question can outlive the call that raised it, since calls share SSH connections. */
  private readonly asking = new Map<number, Role>();

  constructor(private readonly options: ServiceOptions) {
    this.process('workbench');
  }

  send(request: Request): void {
    if (request.type === 'call')
      this.pending.set(request.id, ENGINE.includes(request.namespace) ? 'engine' : 'workbench');
    const role = (request.type === 'answer' ? this.asking : this.pending).get(request.id);
    if (role) this.process(role).postMessage(request);
  }

  stop(): void {
    for (const child of this.processes.values()) child.removeAllListeners().kill();
    this.processes.clear();
  }

  private process(role: Role): UtilityProcess {
    const running = this.processes.get(role);
    if (running) return running;
    const { workspace, sshConfig = '' } = this.options;
    const child = utilityProcess.fork(join(import.meta.dirname, 'service.js'), [workspace, sshConfig], {
      serviceName: `Slipway ${role}`,
    });
    child.on('message', (reply: Reply) => {
      if (reply.type === 'question') this.asking.set(reply.id, role);
      this.deliver(reply);
    });
    child.on('exit', (status) => {
      this.processes.delete(role);
      const message = `Slipway's ${role} process stopped with status ${status}. Runs are not affected; try again.`;
      for (const [id, owner] of this.pending) {
        if (owner === role) this.deliver({ type: 'error', id, name: 'Error', message });
      }
    });
    this.processes.set(role, child);
    return child;
  }

  private deliver(reply: Reply): void {
    if (reply.type === 'result' || reply.type === 'error') this.pending.delete(reply.id);
    this.options.onReply(reply);
  }
}
