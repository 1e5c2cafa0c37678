import { host } from '../../host';
import { exportAs } from '../../state/plan-files';
import { service } from '../../state/service';
import { getApp } from '../../state/store';

/** One file that holds both the app and the plan. */
export async function exportPage(): Promise<boolean> {
  const data = await host.pageWith(await service.writePlan({ plan: getApp().plan }));
  return exportAs('html', data);
}
