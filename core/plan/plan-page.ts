/** The id of the element that carries a plan in a web page. */
export const CARRIER_ID = 'stepscope-plan';

/** The self-contained page with a plan in it. `page` carries none yet. */
export function pageWithPlan(page: string, planText: string): string {
  // In JSON a "<" stands only inside a string, where its escape means the same and cannot end the element.
  const carrier = `<script type="application/json" id="${CARRIER_ID}">${planText.replaceAll('<', '\\u003c')}</script>`;
  const end = page.lastIndexOf('</body>');
  return page.slice(0, end) + carrier + page.slice(end);
}
