import { type MessagePortMain, type UtilityProcess, utilityProcess } from 'electron';
import { join } from 'node:path';
import type { Role } from '../api/bridge';

/** The utility processes of one open workspace. Each starts when first needed, and again after a crash. */
export class Services {
  private readonly processes = new Map<Role, UtilityProcess>();

  constructor(
    private readonly workspace: string,
    private readonly sshConfig = '',
  ) {
    this.process('workbench');
  }

  connect(role: Role, port: MessagePortMain): void {
    this.process(role).postMessage(null, [port]);
  }

  stop(): void {
    for (const child of this.processes.values()) child.kill();
  }

  private process(role: Role): UtilityProcess {
    const running = this.processes.get(role);
    if (running) return running;
    const child = utilityProcess.fork(join(import.meta.dirname, 'service.js'), [this.workspace, this.sshConfig], {
      serviceName: `Slipway ${role}`,
    });
    child.on('exit', () => this.processes.delete(role));
    this.processes.set(role, child);
    return child;
  }
}
