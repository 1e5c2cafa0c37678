import type { Differences } from '../difference';

/** Priority, backfill, preemption, reservations, and the limits of a QOS or an association. */
export const QUEUE = {
  plansRoundEndsUp: {
    since: '24.11',
    title: 'How long backfill keeps nodes for a job',
    with: 'Backfill keeps a job’s nodes up to the first step of `bf_resolution` at or after its end.',
    without:
      'Backfill keeps a job’s nodes only up to the last step of `bf_resolution` at or before its end, so the next job may be expected a little too early.',
    recording: '24.05/plan-ends-mid-step',
  },
  backfillLooksAtEachTime: {
    since: '24.11',
    title: 'The nodes that backfill plans a job on',
    with: 'For each time that it tries, backfill chooses among all the nodes that will be free by then.',
    without: 'Whatever time it tries, backfill chooses the nodes that running jobs leave first.',
    recording: '24.05/nodes-of-a-later-try',
  },
  backfillRetriesPastPlans: {
    since: '24.11',
    title: 'When backfill tries a job again',
    with: 'If no plan gives up a node during a job or just after it, backfill tries the job again a little further on in its table.',
    without:
      'Backfill tries a job at a later time only if a plan gives up a node during the job or just after it. Otherwise the job may get no expected start.',
    recording: '24.05/no-plan-ends-soon',
  },
  backfillFreesJobsEndingThen: {
    since: '25.05',
    title: 'A job that ends just when backfill tries another',
    with: 'A running job that ends at the very time that backfill tries counts as gone by then.',
    without:
      'A running job that ends at the very time that backfill tries is still waited for, together with others that end soon after it.',
    recording: '24.11/ends-at-the-try',
  },
  expectedStartGoesByOwnNodes: {
    since: '25.05',
    title: 'The expected start of a waiting job',
    with: 'A job is expected to start when the last running job on the nodes chosen for it ends.',
    without:
      'Running jobs that end close together count as one, and a job is expected to start when the last of them ends, even if that one is on other nodes.',
    recording: '24.11/ends-close-together',
  },
  timeMinGrowsInBackfill: {
    since: '25.05',
    title: 'The time limit of a job with `--time-min`',
    with: 'A job that backfill starts gets as much of its `--time` as delays no other job, and at least its `--time-min`.',
    without: 'A job that backfill starts gets only its `--time-min`.',
    recording: '24.11/time-min',
  },
  testOnlyQueuesInEachPartition: {
    since: '26.05',
    title: '`--test-only` with several partitions',
    with: '`--test-only` counts the waiting jobs, and those that could be preempted, in the partition that it answers with.',
    without:
      '`--test-only` counts the waiting jobs, and those that could be preempted, in the job’s first partition, even if it answers with another.',
    recording: '25.11/test-only-partitions-as-typed',
  },
  newJobYieldsToItsEquals: {
    since: '24.11',
    title: 'Whether salloc and srun may pass the queue',
    with: 'A new salloc or srun waits behind pending jobs on the same nodes that have a higher `PriorityTier`, or the same tier and no lower priority.',
    without:
      'A new salloc or srun starts at once if it fits, unless a pending job in any partition has a higher priority.',
    recording: '24.05/salloc-passes-equals',
  },
  preferenceStallsNoPartition: {
    since: '25.11',
    title: '`--prefer` while the preferred nodes are busy',
    with: 'The main scheduler goes on to try the job on other nodes.',
    without:
      'The job waits for the preferred nodes and keeps later jobs waiting too, until backfill starts it on others.',
    recording: '25.05/prefer-busy',
  },
  flexibleReservationStallsPartition: {
    since: '24.11',
    title: 'A waiting job in a `FLEX` or `ANY_NODES` reservation',
    with: 'While such a job waits for nodes, the main scheduler starts no later job on the partition’s unreserved nodes.',
    without: 'While such a job waits for nodes, the main scheduler goes on starting jobs that have no reservation.',
    recording: '24.05/flex-job-stalls',
  },
  magnetNeedsWholeTimeLimit: {
    since: '25.11',
    title: 'A job that would outlast a `MAGNETIC` reservation',
    with: 'A `MAGNETIC` reservation draws in no job that would run past its end.',
    without: 'A `MAGNETIC` reservation also draws in jobs that would run past its end.',
    recording: '25.05/magnet-and-long-job',
  },
  flexibleMagnetTakesLongJobs: {
    since: '26.05',
    title: 'A reservation that is both `MAGNETIC` and `FLEX`',
    with: 'A reservation that is `MAGNETIC` and `FLEX` draws in jobs that would run past its end.',
    without: '`FLEX` makes no difference to which jobs a `MAGNETIC` reservation draws in.',
    recording: '25.11/flex-magnet-and-long-job',
  },
  exemptTimeHoldsUnderGang: {
    since: '26.05',
    title: '`PreemptExemptTime` with `PreemptMode=SUSPEND,GANG`',
    with: '`PreemptExemptTime` also protects a job from being suspended for one in a higher `PriorityTier`.',
    without:
      'A job can be suspended for one in a higher `PriorityTier` although its `PreemptExemptTime` has not passed.',
    recording: '25.11/exempt-under-gang',
  },
  jobTooLargeForReservationWaits: {
    since: '24.11',
    title: 'A job that its reservation could never hold',
    with: 'A pending job that its reservation cannot hold goes on waiting.',
    without:
      'Once its reservation has started, a pending job that it cannot hold is held with the reason `BadConstraints`.',
    recording: '24.05/too-large-for-reservation',
  },
  reservationPicksAsAtItsStart: {
    since: '25.11',
    title: 'The nodes of a reservation with `NodeCnt`',
    with: 'A reservation chooses among the nodes that will be free when it starts.',
    without: 'A reservation takes the nodes that are free soonest, even if others will be free too when it starts.',
    recording: '25.05/counted-reservation',
  },
  shortPlansKeepApart: {
    since: '24.05',
    title: 'Jobs shorter than `bf_resolution`',
    with: 'Backfill never plans two jobs on one node for the same time.',
    without:
      'Backfill may plan several jobs on one node for the same time if they end within one step of `bf_resolution`.',
    recording: '23.11/plan-shorter-than-step',
  },
  requeuedJobLosesItsPlace: {
    since: '24.05',
    title: 'A requeued job under `priority/basic`',
    with: 'Under `priority/basic` a requeued job goes to the end of the queue.',
    without: 'Under `priority/basic` a requeued job keeps the place in the queue that it had.',
    recording: '23.11/requeued-job-keeps-place',
  },
  flexibleJobMayExceedReservation: {
    since: '24.11',
    title: 'A job with more nodes than its `FLEX` reservation',
    with: 'The main scheduler starts a job that asks for more nodes than its `FLEX` reservation has.',
    without: 'Only backfill starts a job that asks for more nodes than its `FLEX` reservation has.',
    recording: '24.05/flex-before-its-start',
  },
  backfillNamesLicences: {
    since: '24.05',
    title: 'The pending reason under `bf_licenses`',
    with: 'Backfill gives the reason `Licenses` to a job whose licences are in use or planned for others.',
    without:
      'A job that waits behind others keeps the reason `Priority`, even if backfill finds too few licences for it.',
    recording: '23.11/licences-behind-others',
  },
  everyLimitReasonIsRenewed: {
    since: '24.05',
    title: 'The pending reason of a job that is no longer at a limit',
    with: 'A job that is no longer at a limit of its QOS or association gets the reason of any other waiting job.',
    without:
      'A job that waits behind others may go on showing a limit that it is no longer at, such as `QOSMaxGRESPerUser`.',
    recording: '23.11/limit-reason-lingers',
  },
  limitsCountGpusAskedFor: {
    since: '24.05',
    title: 'Limits on GPUs for a waiting job with `--gpus` or `--gpus-per-task`',
    with: 'A job whose nodes are busy is held to limits by the GPUs that it asks for.',
    without:
      'A job whose nodes are busy is held to limits by all the GPUs that it could use on them. It may then show a limit that it would keep to as its reason, and let later jobs pass.',
    recording: '23.11/gpus-of-busy-nodes',
  },
  qosSuspendsOnlyItsVictims: {
    since: '24.11',
    title: '`preempt/qos` with `PreemptMode=SUSPEND`',
    with: 'A job that has to suspend others is given the cores of jobs that its QOS may preempt.',
    without:
      'A job that has to suspend others may be given the cores of any running job, even one that its QOS may not preempt.',
    recording: '24.05/qos-suspends-any',
  },
  preemptorSharesCountedNodes: {
    since: '24.11',
    title: 'Limits on nodes for a job that has to preempt',
    with: 'A node that already counts against a limit on nodes is not counted again for a job that would preempt others there.',
    without:
      'Every node of a job that has to preempt counts as a further one, so the job may wait at a limit on nodes that it would keep to.',
    recording: '24.05/preemptor-on-own-node',
  },
  jobsListSeveralQos: {
    since: '24.11',
    title: 'A list in `--qos`',
    with: '`--qos` takes a list, and the job runs under the QOS of the highest priority that lets it start.',
    without: '`--qos` takes one name, so a list is an unknown QOS.',
    recording: '24.05/list-of-qos',
  },
  submissionTestsBothQos: {
    since: '25.11',
    title: '`DenyOnLimit` with a QOS on both the job and its partition',
    with: 'A job is refused if it is over `GrpTRES` in one QOS, or over `MaxTRESPerUser` in the other.',
    without:
      'If the first QOS sets `GrpTRES` or `MaxTRESPerUser` for a TRES, a job that is over the other of these in the second QOS is accepted, and waits.',
    recording: '25.05/two-qos-deny',
  },
  partitionQosGetsMinutesBack: {
    since: '26.05',
    title: '`GrpTRESRunMins` in a partition’s QOS under `priority/basic`',
    with: 'A job that has ended counts no more against the running minutes of its partition’s QOS.',
    without:
      'Under `priority/basic` a job that has ended still counts against the running minutes of its partition’s QOS, so in time no job starts there.',
    recording: '25.11/partition-qos-keeps-minutes',
  },
  componentsAddUpAtSubmission: {
    since: '26.05',
    title: 'Limits on a heterogeneous job',
    with: 'A heterogeneous job is refused if its components together pass a limit. When it starts, each is added to the running jobs by itself, so the whole job may pass the limit.',
    without:
      'A heterogeneous job is accepted even if its components together pass a limit. It waits until all of them fit under the limit beside the running jobs.',
    recording: '25.11/components-wait-together',
  },
  qosLiftsDefaultMinNodes: {
    since: '26.05',
    title: 'The QOS flag `PartitionMinNodes`',
    with: 'Under a QOS with `PartitionMinNodes`, no job is raised to its partition’s `MinNodes`.',
    without:
      'Under a QOS with `PartitionMinNodes`, a job is still raised to its partition’s `MinNodes`, unless its `--nodes` allows only fewer.',
    recording: '25.11/qos-and-min-nodes',
  },
} as const satisfies Differences;
