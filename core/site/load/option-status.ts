import { commaList, quoted } from '../../base/spelling';
import type { Pair } from '../../syntax/config/statements';
import {
  LEFT_OUT,
  modelled,
  named,
  namedInPlay,
  noEffect,
  statusTable,
  tunes,
  type StatusRule,
  type StatusTable,
} from './status-rules';

/** An option is on by being there, so it has no value to test. */
const ALWAYS = /^/;

const USER_SIGNAL = 'The signal of --signal is not modelled.';

const CONNECTIONS = `conmgr_connect_timeout conmgr_max_connections conmgr_quiesce_timeout conmgr_read_timeout conmgr_threads
  conmgr_use_poll conmgr_wait_write_delay conmgr_write_timeout`;

const SCHEDULER = statusTable(
  modelled(
    `defer defer_batch disable_job_shrink ignore_constraint_validation ignore_prefer_validation max_array_tasks
    max_switch_wait pack_serial_at_end permit_job_expansion spec_cores_first step_retry_count step_retry_time`,
  ),
  modelled(
    `allow_zero_lic assoc_limit_stop bf_busy_nodes bf_hetjob_immediate bf_hetjob_prio bf_interval bf_job_part_count_reserve bf_licenses
    bf_max_job_array_resv bf_max_job_assoc bf_max_job_part bf_max_job_start bf_max_job_test bf_max_job_user
    bf_max_job_user_part bf_min_age_reserve bf_min_prio_reserve bf_node_space_size bf_one_resv_per_job bf_resolution
    bf_running_job_reserve bf_topopt_enable bf_topopt_iterations bf_window bf_window_linear default_queue_depth preempt_reorder_count
    preempt_strict_order preempt_youngest_first sched_interval sched_max_job_start`,
  ),
  named(
    'time_min_as_soft_limit',
    'time_min_as_soft_limit is not modelled: --time-min is the least limit that backfill may give.',
    ALWAYS,
  ),
  named(
    'partition_job_depth',
    'Under partition_job_depth the reason of a job past that depth is not modelled: Slurm may say Resources.',
    /^0*[1-9]/,
    'it is above 0',
  ),
  named('bf_allow_magnetic_slot', 'bf_allow_magnetic_slot is not modelled.', ALWAYS),
  named('max_job_bf', 'max_job_bf stops Slurm’s backfill scheduler. Write bf_max_job_test.', ALWAYS),
  noEffect(
    `bf_continue bf_max_time bf_yield_interval bf_yield_rpc_cnt bf_yield_rpc_count bf_yield_sleep build_queue_timeout
    max_rpc_cnt max_rpc_count max_sched_time`,
    'It cuts short a pass that takes long. In a plan a pass takes no time.',
  ),
  noEffect(
    'batch_sched_delay sched_min_interval',
    'It sets how soon the scheduler follows a change. In a plan it does so at once.',
  ),
  named(
    'disable_hetero_steps disable_hetjob_steps',
    'disable_hetjob_steps is not modelled: an srun with several components runs, where Slurm refuses it.',
    ALWAYS,
  ),
  named(
    'whole_hetjob whole_pack',
    'whole_hetjob is not modelled: a component of a heterogeneous job can be cancelled or held by itself.',
    ALWAYS,
  ),
  named('requeue_delay', LEFT_OUT.requeueDelay, ALWAYS),
  namedInPlay('max_script_size', 'Slurm refuses a longer batch script.', 'a script is longer'),
  namedInPlay('max_submit_line_size', 'Slurm refuses a longer command line.', 'a command is longer'),
  tunes('bb_array_stage_cnt', LEFT_OUT.burstBuffers),
  tunes('delay_boot', LEFT_OUT.features),
  tunes('extra_constraints', 'Extra constraints are not modelled.'),
  tunes('jobs_per_user_per_hour', 'The throttle plugin is not modelled.'),
  tunes('reduce_completing_frag', LEFT_OUT.completing),
  tunes('requeue_on_resume_failure salloc_wait_nodes sbatch_wait_nodes', LEFT_OUT.power),
  noEffect(
    `correspond_after_task_cnt enable_hetjob_steps enable_user_top Ignore_NUMA no_backup_scheduling
    nohold_on_prolog_fail`,
  ),
);

const SLURMCTLD = statusTable(
  modelled('enable_stepmgr'),
  tunes('enable_expedited_requeue', 'Expedited requeues are not modelled.'),
  tunes('idle_on_node_suspend max_powered_nodes power_save_interval power_save_min_interval', LEFT_OUT.power),
  tunes('preempt_send_user_signal', USER_SIGNAL),
  noEffect(
    `allow_user_triggers cloud_dns cloud_reg_addrs ${CONNECTIONS} disable_triggers enable_async_reply enable_configless
    enable_rpc_queue health_check_report max_dbd_msg_action no_quick_restart node_reg_mem_percent reboot_from_controller
    reconfig_on_restart rl_bucket_size rl_enable rl_log_freq rl_refill_period rl_refill_rate rl_table_size
    user_resv_delete validate_nodeaddr_threads`,
  ),
);

const PREEMPT = statusTable(
  modelled('min_exempt_priority reclaim_licenses reorder_count strict_order youngest_first'),
  noEffect('suspend_grace_time'),
  tunes('send_user_signal', USER_SIGNAL),
);

const SLURMD = statusTable(
  modelled('l3cache_as_socket numa_node_as_socket'),
  noEffect('allow_ecores config_overrides', 'A plan takes each node to be as its NodeName line says.'),
  noEffect(`${CONNECTIONS} contain_spank shutdown_on_reboot`),
);

const LAUNCH = statusTable(
  modelled('srun_exclusive_allocation test_exec use_interactive_step'),
  noEffect(
    `batch_step_set_cpu_freq cray_net_exclusive disable_send_gids enable_nss_slurm interactive_step_set_cpu_freq
    lustre_no_flush mpir_use_nodeaddr slurmstepd_memlock slurmstepd_memlock_all ulimit_pam_adopt`,
  ),
);

const DEPENDENCY = statusTable(modelled('kill_invalid_depend'), noEffect('disable_remote_singleton max_depend_depth'));

const MPI = statusTable(
  modelled('ports'),
  named(
    'disable_slurm_hydra_bootstrap',
    'disable_slurm_hydra_bootstrap is not modelled: the mpirun of MPICH and Intel MPI is taken to start through srun.',
    ALWAYS,
  ),
);

const PROLOG = statusTable(
  modelled('Contain RunInJob X11'),
  noEffect('Alloc DeferBatch ForceRequeueOnFail NoHold Serial', 'In a plan, prologs pass at once.'),
);

const SELECT = statusTable(
  modelled(
    `CR_Core CR_CORE_DEFAULT_DIST_BLOCK CR_Core_Memory CR_CPU CR_CPU_Memory CR_LLN CR_Memory CR_ONE_TASK_PER_CORE
    CR_NO_DIST_TOPO_BLOCK CR_Pack_Nodes CR_Socket CR_Socket_Memory ENFORCE_BINDING_GRES LL_SHARED_GRES MULTIPLE_SHARING_GRES_PJ
    ONE_TASK_PER_SHARING_GRES`,
  ),
);

const TASK = statusTable(
  modelled('Autobind Cores None SlurmdOffSpec Sockets Threads'),
  named(
    'SlurmdSpecOverride',
    'SlurmdSpecOverride is not modelled: the cores and memory kept for the system are those of the NodeName line.',
    ALWAYS,
  ),
  noEffect('OOMKillStep Verbose'),
);

const TOPOLOGY = statusTable(
  modelled('BlockAsNodeRank Dragonfly SwitchAsNodeRank TopoMaxSizeUnroll TopoOptional'),
  noEffect('NoCtldInAddrAny NoInAddrAny RoutePart RouteTree', 'It only routes Slurm’s own messages.'),
);

/** The keys that hold a list of options, some of which bear on placement. */
export const OPTION_LISTS: ReadonlyMap<string, StatusTable> = new Map([
  ['authinfo', statusTable(named('cred_expire', LEFT_OUT.requeueDelay, /^(?!120$)/, 'it is not 120'))],
  ['dependencyparameters', DEPENDENCY],
  ['launchparameters', LAUNCH],
  ['mpiparams', MPI],
  ['parameters', SLURMD],
  ['preemptparameters', PREEMPT],
  ['prologflags', PROLOG],
  ['schedulerparameters', SCHEDULER],
  ['selecttypeparameters', SELECT],
  ['slurmctldparameters', SLURMCTLD],
  ['slurmdparameters', SLURMD],
  ['taskpluginparam', TASK],
  ['topologyparam', TOPOLOGY],
]);

type ListKey = Pick<Pair, 'key' | 'name' | 'value'>;

export interface ListedOption {
  /** As it was written, with its value. */
  readonly text: string;
  /** In lower case. */
  readonly name: string;
  readonly value: string;
  /** The first gives its status. */
  readonly rules: readonly StatusRule[];
}

/** Slurm passes over an option that it does not know, but another release may act on it. */
function unlisted({ key, name }: ListKey, option: string): StatusRule {
  // The rest of AuthInfo is about authentication, and may be secret.
  if (name === 'authinfo') return noEffect('');
  return named('', `${quoted(option)} in ${key} is not an option that Stepscope knows, and is not modelled.`, ALWAYS);
}

/** Null for a key that holds no such list. */
export function optionsIn(pair: ListKey): ListedOption[] | null {
  const table = OPTION_LISTS.get(pair.name);
  if (!table) return null;
  return commaList(pair.value).map((text) => {
    const [option = '', value = ''] = text.trim().split('=');
    const name = option.toLowerCase();
    return { text, name, value, rules: table.get(name) ?? [unlisted(pair, option)] };
  });
}
