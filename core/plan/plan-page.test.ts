import { expect, it } from 'vitest';
import { newPlan } from './catalogue';
import { readPlan, writePlan } from './plan-file';
import { pageWithPlan } from './plan-page';

it('carries a plan at the end of the page, whatever text it holds', () => {
  const plan = { ...newPlan(), title: '</script><!-- $& <b>' };
  const page = pageWithPlan('<head><script>"</body>"</script></head><body></body>', writePlan(plan));
  const [, carried = ''] =
    /<body><script type="application\/json" id="[\w-]+">([^<]*)<\/script><\/body>$/.exec(page) ?? [];
  expect(readPlan(carried)).toMatchObject({ value: { plan } });
});
