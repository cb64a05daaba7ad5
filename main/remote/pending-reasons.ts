const REASONS: [RegExp, string][] = [
  [/^(None)?$/, 'It waits for the scheduler to look at it.'],
  [/^Priority/, 'Jobs with a higher priority are ahead of it.'],
  [/^Resources/, 'It is next in line, and waits for enough nodes to come free.'],
  [/^DependencyNeverSatisfied/, 'A job that it depends on failed, so it will never start. Cancel it.'],
  [/^Dependency/, 'It waits for a job that it depends on.'],
  [/^BeginTime/, 'Its earliest start time has not come; Slurm also waits a little after requeueing a job.'],
  [/^JobHeldUser/, 'You have put it on hold. Release it to let it start.'],
  [/^JobHeldAdmin/, 'It is on hold by an administrator.'],
  [/held|^JobHoldMaxRequeue/i, 'It failed to launch and was put on hold. Release it to try again.'],
  [/^ReqNodeNotAvail.*maintenance/i, 'It would run into a maintenance window. A shorter time limit may start sooner.'],
  [/^(ReqNodeNotAvail|NodeDown|Nodes required)/, 'Nodes that it needs are down, drained or reserved.'],
  [/^Reservation/, 'Its reservation has not begun.'],
  [/^PartitionTimeLimit/, "Its time limit is over the partition's, so it will never start. Ask for less time."],
  [/^PartitionNodeLimit/, "Its node count is outside the partition's limits, or too many nodes are down."],
  [/^Partition(Down|Inactive)/, 'Its partition is not starting jobs at present.'],
  [/^(PartitionConfig|BadConstraints)/, 'No nodes of its partition can give what it asks for. Change the job.'],
  [/^Invalid(Account|QOS)|NotAllowed/, 'Its account or quality of service is not valid here. Change the job.'],
  [/^Licenses/, 'It waits for a software licence.'],
  [/^JobArrayTaskLimit/, 'As many of its tasks are running as the array allows at once.'],
  [/^(Prolog|Cleaning)/, 'Its nodes are being prepared.'],
  [/Per(Job|Node)/, 'It asks for more than one job may have here, so it will never start. Ask for less.'],
  [/Grp.*(Minutes|Wall)(Limit)?$/, "The account's allocation of time is used up, or would be by this job."],
  [
    /^(QOS|Assoc|Max).*(Jobs?|User|Account|Limit)|Grp/,
    'You or your account have reached a limit on what runs at once.',
  ],
];

/** Slurm's reason for a pending job in plain words, followed by its own code for looking up. */
export function explainPending(reason: string): string {
  const words = REASONS.find(([pattern]) => pattern.test(reason))?.[1] ?? 'Slurm keeps it waiting.';
  return reason === '' || reason === 'None' ? words : `${words} (${reason})`;
}

export function isHeld(reason: string): boolean {
  return /held/i.test(reason);
}
