/** A release of Slurm, such as `26.05`. A patch number may follow. */
export type Release = string;

/** What differs between releases, each named for what it does. `slurm/releases` says which release has which. */
export interface ReleaseRules {
  /**
   * A step starts looking for nodes after the one that the step before it came to last, going round the job.
   * Otherwise it starts after that step's highest node.
   */
  readonly stepsResumeInPickingOrder: boolean;
  /** `--gpu-bind` and `--gpus-per-task` bind a task that is alone on its node. Otherwise it sees all the step's GPUs. */
  readonly bindsGresOfLoneTask: boolean;
}
