import { at, groupBy } from '../base/lists';
import { counted } from '../base/units';
import type { GresBinding } from '../model/binding';
import type { Cluster } from '../model/cluster';
import type { BindChoice, BindDecision } from '../model/decision/bind';
import type { Reason } from './account';
import { nodeNames, resourceName } from './phrases';

const ORDERS = {
  block: 'filling one socket before the next',
  cyclic: 'the sockets taking turns',
  fcyclic: 'each task spread over the sockets',
} as const;

function gresBinding(binding: GresBinding): string {
  const devices = resourceName(binding.name);
  switch (binding.form) {
    case 'none':
      return `every task sees all of the step’s ${devices}`;
    case 'closest':
      return `each task sees the ${devices} that gres.conf puts beside its cores`;
    case 'single':
      return `each task sees one of the ${devices}, ${counted(binding.count, 'task')} to each, a near one if it can`;
    case 'per_task':
      return `each task gets ${binding.count} of the ${devices} to itself, near ones first`;
    default:
      return `each task sees the ${devices} that the ${binding.form} lists`;
  }
}

function describe(choice: BindChoice, { settings }: Cluster): string {
  switch (choice.kind) {
    case 'no-binding-plugin':
      return `TaskPlugin has no task/affinity, so ${choice.requested ? '--cpu-bind does nothing and ' : ''}the tasks ${choice.confined ? 'roam over the step’s cores, to which ConstrainCores keeps them' : 'may run on any CPU of the node'}`;
    case 'bound-by-level': {
      const why = {
        asked: 'as asked',
        'site-default': 'the site’s default',
        autobind: 'by TaskPluginParam=autobind',
        'counts-match': `because the tasks’ ${counted(choice.cpus, 'CPU')} match the step’s ${choice.level}`,
      }[choice.why];
      return `tasks are bound to ${choice.level === 'ldoms' ? 'NUMA domains' : choice.level}, ${why}, ${ORDERS[choice.order]}`;
    }
    case 'bound-together': {
      const why = {
        'no-match': `their ${counted(choice.cpus, 'CPU')} match neither its sockets, cores nor threads`,
        'none-on-part': '--cpu-bind=none on part of a node means just that',
        interactive: 'an interactive step is bound to all that its job has on the node',
        overcommitted: 'they outnumber them',
      }[choice.why];
      return `all tasks share the step’s ${counted(choice.threads, 'thread')}: ${why}`;
    }
    case 'bound-as-listed':
      return choice.form === 'rank'
        ? 'each task is bound to the CPU that has its number on the node'
        : `tasks are bound as ${choice.form} lists`;
    case 'left-unbound':
      return 'tasks are left unbound';
    case 'gres-left-unbound':
      return `the task sees all of the step’s ${resourceName(choice.name)}: Slurm ${settings.release} does not bind those for a task that is alone on its node`;
    case 'gres-misnumbered':
      return `Slurm ${settings.release} gives the tasks the node’s numbers for their ${resourceName(choice.name)}, though ConstrainDevices numbers the step’s from 0`;
    case 'gres-bound':
      return (
        gresBinding(choice.binding) + (choice.renumbered ? '; ConstrainDevices numbers them from 0 in each task' : '')
      );
  }
}

export function describeBindDecisions(decisions: readonly BindDecision[], cluster: Cluster): Reason[] {
  return [...groupBy(decisions, (decision) => describe(decision, cluster))].map(([text, same]) => {
    const nodes = same.flatMap((decision) => decision.nodes);
    return {
      stage: at(same, 0).kind.startsWith('gres-') ? 'gres' : 'binding',
      nodes,
      text: `On ${nodeNames(cluster, nodes)} ${text}.`,
    };
  });
}
