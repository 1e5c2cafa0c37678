import { expect, it } from 'vitest';
import { newPlan } from '../../plan/catalogue';
import { exportCluster } from '../export-files';
import { bring, bringInto, IMPOSTORS } from '../testing/importing';
import * as Sample from '../testing/samples';

const SITE = { 'slurm.conf': Sample.SLURM_CONF, 'gres.conf': Sample.GRES_CONF, 'cgroup.conf': Sample.CGROUP_CONF };

it.each(IMPOSTORS)('%s that holds %j changes nothing, and says why', (name, text, reason) => {
  for (const start of [bring(SITE), { cluster: newPlan().cluster, siteFiles: null }]) {
    const { cluster, siteFiles, files } = bringInto(start, { [name]: text });
    expect({ cluster, siteFiles }).toEqual({ cluster: start.cluster, siteFiles: start.siteFiles });
    expect(files).toMatchObject([{ used: false, notes: [expect.stringContaining(reason)] }]);
  }
});

it('takes nothing from a folder whose slurm.conf is not one', () => {
  const files = { 'slurm.conf': '', 'slurm.conf.bak': Sample.SLURM_CONF, 'gres.conf': 'AutoDetect=nvml\n' };
  expect(bringInto(bring(SITE), files)).toMatchObject({ diff: '', replaced: false });
});

it('takes a slurm.conf with mistakes, and one whose nodes are the lines of slurmd -C', () => {
  expect(bring({ 'slurm.conf': `Nonsense here\nSocktes=2\n${Sample.SLURM_CONF}` }).totals.nodes).toBe(3);
  const pasted = `${Sample.SLURMD_C.replace('UpTime', '#UpTime')}PartitionName=p Nodes=ALL\n`;
  expect(bring({ pasted }).siteFiles).toEqual({ 'slurm.conf': pasted });
});

it('leaves out a gres.conf that Slurm would not read', () => {
  const files = {
    'slurm.conf': Sample.SLURM_CONF,
    'old/gres.conf': Sample.GRES_CONF,
    'gres.conf.bak': Sample.GRES_CONF,
  };
  expect(bring(files).cluster.files['gres.conf']).toBe('');
});

it('puts an included file that comes later where its Include line says, with no diff', () => {
  const main = bring({ 'slurm.conf': 'ClusterName=a\nInclude /etc/slurm/conf.d/nodes.conf\n' });
  const { cluster, siteFiles, totals } = bringInto(main, { 'downloads/nodes.conf': 'NodeName=n[1-4]\n' });
  expect(totals.nodes).toBe(4);
  expect(exportCluster(cluster, siteFiles ?? {})).toMatchObject({
    diff: '',
    files: [{ name: 'slurm.conf' }, { name: 'conf.d/nodes.conf' }],
  });
});

it('keeps a site whose nodes a lone gres.conf does not name', () => {
  const files = { 'gres.conf': 'NodeName=elsewhere Name=gpu File=/dev/nvidia0\n' };
  expect(bringInto(bring(SITE), files)).toMatchObject({ diff: '', files: [{ used: false }] });
});

it('keeps what was known of the hardware when the same site is imported again', () => {
  const listed = bringInto(bring(SITE), { lscpu: Sample.LSCPU_P });
  expect(bringInto(listed, SITE).cluster).toEqual(listed.cluster);
  const another = { 'slurm.conf': Sample.SLURM_CONF.replace('=small', '=other') };
  expect(bringInto(listed, another).cluster.hardware).toEqual([]);
});
