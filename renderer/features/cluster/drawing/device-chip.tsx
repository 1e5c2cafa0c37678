import { Boxes, EthernetPort, Gpu, TriangleAlert } from 'lucide-react';
import type { ComponentProps, ReactElement } from 'react';
import type { NodeDraft } from '../../../../core/app';
import { deviceLabel, rankOf } from './localities';

const ICONS = new Map([
  ['gpu', <Gpu aria-hidden />],
  ['nic', <EthernetPort aria-hidden />],
]);

export function DeviceChip({
  draft,
  place,
  ...rest
}: ComponentProps<'button'> & { draft: NodeDraft; place: number }): ReactElement | null {
  const { devices, sharing, sockets } = draft;
  const device = devices[place];
  if (!device) return null;
  const icon = ICONS.get(device.name) ?? <Boxes aria-hidden />;
  const shares =
    device.name === 'gpu'
      ? sharing.map(({ name, shares: each }) => `${each[rankOf(devices, place)] ?? 0} ${name}`)
      : [];
  const detail = [device.files.length > 1 ? 'MIG' : null, device.type, ...shares].filter(Boolean).join(' · ');
  const untold = device.locality !== null && !device.tied && sockets > 1;
  const gap = device.misplaced
    ? `gres.conf puts it here, but it is wired to socket ${device.locality?.socket}`
    : untold
      ? 'gres.conf does not tell Slurm that it sits here'
      : undefined;
  return (
    <button
      type="button"
      className="cluster-device"
      data-device={place}
      data-gap={gap !== undefined}
      title={gap}
      {...rest}
    >
      <span className="row">
        {gap ? <TriangleAlert aria-hidden /> : icon}
        {deviceLabel(devices, place)}
      </span>
      {detail && (
        <small className="clip" title={detail}>
          {detail}
        </small>
      )}
    </button>
  );
}
