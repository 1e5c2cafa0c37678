/*
 * Slurm numbers devices for ConstrainDevices if any task plugin has "cgroup" in its name. This one has the name and
 * leaves the host's cgroups alone.
 */
const char plugin_name[] = "stand-in for task/cgroup", plugin_type[] = "task/pretend_cgroup";
const unsigned plugin_version = SLURM_VERSION;

static int succeed(void) { return 0; }

#define HOOK __attribute__((alias("succeed")))
HOOK int init(void), fini(void), task_p_slurmd_batch_request(void), task_p_slurmd_launch_request(void),
    task_p_pre_setuid(void), task_p_pre_launch_priv(void), task_p_pre_launch(void), task_p_post_term(void),
    task_p_post_step(void), task_p_add_pid(void), task_p_update_mem_limit(void),
    task_p_slurmd_suspend_job(void), task_p_slurmd_resume_job(void);
