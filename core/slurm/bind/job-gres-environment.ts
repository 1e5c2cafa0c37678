import type { Allocation } from '../../model/allocation';
import type { Environment } from '../../model/request';
import type { Settings } from '../../model/settings';

export function jobGresEnvironment(job: Allocation, settings: Settings): Environment {
  void [job, settings];
  return {};
}
