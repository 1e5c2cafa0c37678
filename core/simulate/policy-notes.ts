import type { Cluster } from '../model/cluster';
import { isAssumedFree } from '../slurm/accounting/licences';
import type { OwnedJob } from '../slurm/accounting/owner';

type Note = (job: OwnedJob, cluster: Cluster) => string | null;

const assumedUser: Note = ({ owner: { isAssumed, user } }) =>
  isAssumed
    ? `No user is named, so this is taken to be ${user}’s job. Put sudo -u NAME before the command for another user’s.`
    : null;

const assumedOperator: Note = ({ request: { nice, priority }, owner }) =>
  (nice < 0 || Boolean(priority)) && (owner.user === null || (owner.isAssumed && owner.user !== 'root'))
    ? 'Its user is taken to be an operator: for anyone else, Slurm refuses a --nice below 0 and ignores --priority.'
    : null;

const assumedQos: Note = ({ request, owner: { qos } }, { accounting: { database } }) =>
  database && !database.listsUsers && request.qos === null && qos
    ? `The sacctmgr listing has no users, so a job with no --qos is taken to get QOS ${qos.name}.`
    : null;

const listOfQos: Note = ({ owner: { qos, otherQos } }) =>
  qos && otherQos.length > 0
    ? `A list in --qos is modelled for limits only: the job’s priority, preemption and range of nodes are those of QOS ${qos.name}.`
    : null;

const assumedLicence: Note = ({ request }, cluster) => {
  const name = [...request.licences.keys()].find((licence) => isAssumedFree(licence, cluster));
  if (name === undefined) return null;
  return cluster.accounting.hasDaemon
    ? `Licences that slurmdbd serves are not modelled: ${name} is taken to be free.`
    : `Licence ${name} is taken to be free. Slurm refuses the job unless Licenses in slurm.conf lists it.`;
};

/** What a job's admission and limits rest on that the plan does not say. */
export const POLICY_NOTES: readonly Note[] = [assumedUser, assumedOperator, assumedQos, listOfQos, assumedLicence];
