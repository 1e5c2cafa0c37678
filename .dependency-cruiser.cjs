/** What each layer of the core may import besides itself. */
const coreLayers = {
  base: [],
  releases: [],
  model: ['releases', 'base'],
  syntax: ['model', 'releases', 'base'],
  slurm: ['model', 'releases', 'base'],
  programs: ['slurm', 'syntax', 'model', 'releases', 'base'],
  plan: ['syntax', 'model', 'releases', 'base'],
  site: ['slurm', 'plan', 'syntax', 'model', 'releases', 'base'],
  simulate: ['site', 'programs', 'slurm', 'plan', 'syntax', 'model', 'releases', 'base'],
  explain: ['simulate', 'site', 'programs', 'slurm', 'plan', 'syntax', 'model', 'releases', 'base'],
  export: ['fit', 'simulate', 'site', 'programs', 'slurm', 'plan', 'syntax', 'model', 'releases', 'base'],
  fit: ['explain', 'simulate', 'site', 'programs', 'slurm', 'plan', 'syntax', 'model', 'releases', 'base'],
  verify: ['export', 'explain', 'simulate', 'site', 'programs', 'slurm', 'plan', 'syntax', 'model', 'releases', 'base'],
  whatif: ['fit', 'explain', 'simulate', 'site', 'programs', 'slurm', 'plan', 'syntax', 'model', 'releases', 'base'],
  picture: ['service', 'explain', 'simulate', 'model', 'releases', 'base'],
};

/** What each part of core/slurm may import besides itself. */
const slurmParts = {
  errors: [],
  features: [],
  gres: ['errors'],
  // As in Slurm, select asks topology which nodes to take, and topology asks select what each node can give.
  select: ['topology', 'gres', 'features', 'errors'],
  topology: ['select'],
  stepmgr: ['gres', 'features', 'errors'],
  client: ['stepmgr', 'gres', 'errors'],
  task: ['client', 'stepmgr', 'gres'],
  accounting: ['gres', 'errors'],
  controller: ['accounting', 'client', 'select', 'topology', 'gres', 'features', 'errors'],
  priority: ['controller', 'accounting', 'select', 'gres'],
  gang: ['controller'],
  sched: ['priority', 'accounting', 'controller', 'select', 'errors'],
};

/** A folder, or a single file. */
const inSlurm = (parts) => `^core/slurm/(${parts.join('|')})[/.]`;

const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true }),
    ...Object.entries(coreLayers).map(([layer, allowed]) =>
      forbid(
        `${layer}-imports-downwards`,
        { path: `^core/${layer}/` },
        { path: '^core/', pathNot: `^core/(${[layer, ...allowed].join('|')})/` },
      ),
    ),
    ...Object.entries(slurmParts).map(([part, allowed]) =>
      forbid(
        `slurm-${part}-imports-downwards`,
        { path: inSlurm([part]) },
        { path: '^core/slurm/', pathNot: inSlurm([part, ...allowed]) },
      ),
    ),
    forbid('slurm-parts-are-listed', { path: '^core/slurm/', pathNot: inSlurm(Object.keys(slurmParts)) }, {}),
    forbid(
      'topology-plugins-are-private',
      { pathNot: '^core/slurm/topology/' },
      { path: '^core/slurm/topology/[^/]+/' },
    ),
    forbid('service-imports-downwards', { path: '^core/service/' }, { path: '^core/(picture/|app.ts|index.ts)' }),
    forbid('core-stands-alone', { path: '^core/' }, { path: '^(cli|electron|renderer|e2e)/' }),
    forbid('core-needs-no-node', { path: '^core/' }, { dependencyTypes: ['core'] }),
    forbid('one-way-into-core', { path: '^(cli|electron|renderer)/' }, { path: '^core/', pathNot: '^core/app\\.ts$' }),
    forbid(
      'features-stay-apart',
      { path: '^renderer/features/([^/]+)/' },
      { path: '^renderer/(app|features)/', pathNot: '^renderer/features/$1/' },
    ),
    forbid(
      'renderer-imports-downwards',
      { path: '^renderer/(state|draw|ui|host)/' },
      { path: '^renderer/(app|features)/' },
    ),
    forbid('only-the-host-knows-electron', { path: '^renderer/', pathNot: '^renderer/host/' }, { path: '^electron/' }),
    forbid('electron-imports-core-alone', { path: '^electron/' }, { path: '^(renderer|cli|e2e|scripts)/' }),
    forbid('cli-imports-core-alone', { path: '^cli/' }, { path: '^(renderer|electron|e2e|scripts)/' }),
    forbid('renderer-needs-no-node', { path: '^renderer/' }, { dependencyTypes: ['core'] }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    exclude: { path: '\\.test\\.tsx?$|/testing/' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
  },
};
