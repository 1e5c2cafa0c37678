import type { Differences } from '../difference';

/** Placement under switches and blocks. */
export const TOPOLOGY = {
  backfillKeepsWholeTopoOffPlans: {
    since: '25.05',
    title: '`--exclusive=topo` in backfill',
    with: 'Backfill keeps a job with `--exclusive=topo` out of blocks in which another job is planned to start before it would end.',
    without:
      'Backfill may start a job with `--exclusive=topo` in a block in which another job is planned, and so delay that job.',
    recording: '24.11/whole-block-over-plan',
  },
  treeWeighsWhatIsLeft: {
    since: '24.05',
    title: 'The further leaf switches of a job',
    with: 'A job that needs more leaf switches takes a nearer one only if it can be finished there or under a switch above, by the nodes that are still left.',
    without:
      'A job that needs more leaf switches takes a nearer one unless it is worse, and the nodes that it has already still count as free.',
    recording: '23.11/last-leaf-of-a-job',
  },
  topologyErrorsArePendingReasons: {
    since: '26.05',
    title: 'The reason of a job that its topology keeps waiting',
    with: '`squeue` says what the topology lacks for a waiting job, such as `No suitable topology unit found`.',
    without: '`squeue` gives the reason `Resources` for a job that its topology keeps waiting.',
    recording: '25.11/block-keeps-it-waiting',
  },
  topologyHasOwnRefusal: {
    since: '24.11',
    title: 'The refusal of a job that the topology cannot hold',
    with: 'A job whose segments or named nodes go against the topology is refused with `Requested topology configuration is not available`.',
    without:
      'A job whose segments or named nodes go against the topology is refused with `Requested node configuration is not available`.',
    recording: '24.05/named-in-two-fabrics',
  },
  tellsShortageFromBadTopology: {
    since: '26.05',
    title: 'The refusal of a job that no switch can hold',
    with: 'A job that no switch has enough nodes for, or that names nodes outside all blocks, is refused with `Requested node configuration is not available`.',
    without:
      'A job that no switch has enough nodes for, or that names nodes outside all blocks, is refused like any other that goes against the topology.',
    recording: '25.11/no-switch-holds-it',
  },
  segmentsMaySpanBaseBlocks: {
    since: '25.11',
    title: 'A segment larger than a base block',
    with: '`--segment` may be larger than a base block.',
    without: 'A job whose `--segment` is larger than a base block is refused.',
    recording: '25.05/segment-over-base-block',
  },
  segmentsChooseAmongNamedNodes: {
    since: '25.11',
    title: '`--nodelist` with `--segment`',
    with: 'A job of several segments chooses them among the nodes of its `--nodelist`.',
    without: 'A job of several segments is refused if it has a `--nodelist`.',
    recording: '25.05/segments-among-named',
  },
  ignoresSegmentLargerThanJob: {
    since: '26.05',
    title: 'A segment larger than the job',
    with: 'A `--segment` that is larger than the job is ignored.',
    without: 'A job with fewer nodes than its `--segment` is refused.',
    recording: '25.11/segment-over-job',
  },
  segmentsShareJobGres: {
    since: '26.05',
    title: '`--gpus` with `--segment`',
    with: 'Each segment gets an equal share of the GPUs that `--gpus` or `--gpus-per-task` asks for.',
    without:
      'The first segment must hold all the GPUs that `--gpus` or `--gpus-per-task` asks for, or the job is refused.',
    recording: '25.11/segments-and-gpus',
  },
  arbitraryBypassesTopology: {
    since: '26.05',
    title: '`--distribution=arbitrary` under a topology',
    with: 'A job with `--distribution=arbitrary` is refused under blocks, and takes no notice of switches.',
    without:
      'A job with `--distribution=arbitrary` is placed under blocks and switches like any that names its nodes, and its CPUs need not follow its list.',
    recording: '25.11/arbitrary-in-blocks',
  },
  blocksCompareAllFreeNodes: {
    since: '24.05',
    title: 'The larger block that a job takes',
    with: 'Of the larger blocks that hold a job, it takes the one with the fewest free nodes.',
    without:
      'Of the larger blocks that hold a job, it takes the one with the fewest free nodes in as many of its roomiest parts as the job may use.',
    recording: '23.11/fuller-of-two-blocks',
  },
  segmentsShareNodeRange: {
    since: '25.11',
    title: '`--segment` with a range of nodes',
    with: 'Each segment of a job with a range of nodes goes to a block that has enough free nodes for it.',
    without:
      'A segment of a job with a range of nodes may go to a block with too few free nodes, and the job then waits or is refused.',
    recording: '25.05/segments-of-a-range',
  },
  wholeTopoCoversLeaves: {
    since: '24.11',
    title: '`--exclusive=topo` under `topology/tree`',
    with: 'A job with `--exclusive=topo` keeps off leaf switches that have reserved nodes, and backfill plans whole leaf switches for it.',
    without: '`--exclusive=topo` has no effect under `topology/tree`.',
    recording: '24.05/whole-leaf-beside-reservation',
  },
  blocksKeepNodesInNameOrder: {
    since: '25.05',
    title: 'The order of nodes under `topology/block`',
    with: 'Nodes are taken in the order of their names.',
    without: 'Under `topology/block`, nodes are taken in the order of their lines in slurm.conf.',
    recording: '24.11/nodes-out-of-order',
  },
  treeStopsAtMostNodes: {
    since: '25.05',
    title: 'A job that needs more nodes than its `--nodes` allows',
    with: 'A job whose CPUs or GPUs need more nodes than its `--nodes` allows is refused.',
    without:
      'Under `topology/tree`, a job with a `--nodelist` whose CPUs or GPUs need more nodes than its `--nodes` allows may be taken, and then waits for ever.',
    recording: '24.11/leaf-past-most-nodes-gpus',
  },
  startsOnMoreNodesThanAsked: {
    since: '26.05',
    title: 'A search that finds more nodes than `--nodes` allows',
    with: 'Where `--spread-job` or a topology picks more nodes than `--nodes` allows, the job starts on them all.',
    without: 'Where `--spread-job` or a topology picks more nodes than `--nodes` allows, the job waits.',
    recording: '25.11/spread-past-most-nodes',
  },
  blocksFillTightestPart: {
    since: '24.05',
    title: 'Where the last nodes of a job go in a larger block',
    with: 'In a block that is larger than the job needs, its last nodes go to the fullest part that has room for them.',
    without: 'In a block that is larger than the job needs, its last nodes go to the emptiest part.',
    recording: '23.11/last-part-of-a-job',
  },
} as const satisfies Differences;
