import { describe, expect, test } from 'vitest';
import { parseQueue } from '../../../main/remote/slurm-text';
import { parseStatus } from '../../../main/runs/status';
import { judge } from '../../../main/runs/verdict';

const onSlurm = { kind: 'job', state: 'running', attempt: 1, remote: { scheduler: 'slurm', jobId: '7' } } as any;
const status = (...lines: string[]) =>
  parseStatus(
    lines.map((line) => ['1', line]),
    1,
  );
const rows = (...states: string[]) =>
  parseQueue(states.map((state) => `@|7|${state}|u|p|1|N/A|0:00|1:00||Resources|x`).join('\n'));
const killed = status('started 1', 'stopped 2 signal', 'exited 3 143');
const slurmstepd = (cause: string) =>
  `slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2025-01-02T08:18:44 ${cause}***\n`;

describe('how a job ended', () => {
  const oom =
    'slurmstepd: error: Detected 1 oom_kill event in StepId=7.0. Some of the step tasks have been OOM Killed.';
  describe.each([
    ['TIMEOUT', slurmstepd('DUE TO TIME LIMIT '), { state: 'timeout' }],
    ['CANCELLED', slurmstepd(''), { state: 'cancelled', reason: 'It was cancelled in Slurm.' }],
    ['NODE_FAIL', slurmstepd('DUE TO NODE FAILURE, SEE SLURMCTLD LOG FOR DETAILS '), { state: 'failed' }],
    ['PREEMPTED', slurmstepd('DUE TO PREEMPTION '), { reason: expect.stringContaining('higher priority') }],
    ['OUT_OF_MEMORY', oom, { state: 'failed', outOfMemory: true }],
  ])('%s', (state, stderr, expected) => {
    test.each([
      ['the queue', { rows: rows(state) }],
      ['accounting', { rows: [], accounting: { states: [state], outOfMemory: false } }],
      ['the log alone', { rows: [], stderr }],
    ])('is told from %s, even when srun exits with 0', (_, evidence) => {
      for (const seen of [killed, status('started 1', 'exited 3 0')]) {
        expect(judge(onSlurm, { status: seen, ...evidence })).toMatchObject(expected);
      }
    });
  });

  test('once Slurm has forgotten it, the exit status decides, and with none it is lost', () => {
    const after = (...lines: string[]) => judge(onSlurm, { rows: [], status: status('started 1,5', ...lines) });
    expect(after('exited 2 0')).toMatchObject({ state: 'completed', startedAt: 1500, endedAt: 2000 });
    expect(after('exited 2 139')).toMatchObject({ state: 'failed', reason: 'It was killed by SIGSEGV.' });
    expect(after().state).toBe('lost');
    expect(after('exited 2 ').state).toBe('lost');
  });

  test('one that never started was cancelled in the queue, unless Slurm says that it failed', () => {
    expect(judge(onSlurm, { rows: [], status: status() }).state).toBe('cancelled');
    expect(judge(onSlurm, { rows: rows('FAILED'), status: status() })).toMatchObject({
      state: 'failed',
      reason: expect.stringContaining('compute nodes can write'),
    });
  });

  test('a workload that never returned has failed, whatever its launcher says', () => {
    const evidence = { rows: rows('COMPLETED'), status: status('started 1', 'exited 2 0') };
    expect(judge({ ...onSlurm, kind: 'solve' }, evidence).state).toBe('failed');
  });

  test('a requeued job is judged by its last start', () => {
    const twice = status('started 1', 'stopped 2 signal', 'exited 3 143', 'started 4', 'exited 5 0');
    expect(judge(onSlurm, { status: killed, rows: rows('PENDING') }).state).toBe('pending');
    expect(judge(onSlurm, { status: twice, rows: [], stderr: slurmstepd('DUE TO NODE FAILURE ') }).state).toBe(
      'completed',
    );
  });
});

test('a job has not ended while Slurm is silent or any component is in the queue', () => {
  expect(judge(onSlurm, { status: killed }).state).toBe('running');
  expect(judge(onSlurm, { status: killed, rows: rows('CANCELLED', 'COMPLETING') }).state).toBe('running');
});

test("an earlier attempt's lines are not this one's", () => {
  expect(
    parseStatus(
      [
        ['1', 'started 1'],
        ['11', 'started 2'],
        ['1.rank0', 'error 1 "x"'],
      ],
      11,
    ),
  ).toEqual({
    tasks: [{ startedAt: 2000, starts: 1 }],
  });
});
