import { CARRIER_ID, pageWithPlan, type OpenedFile } from '../../core/app';

// Taken while the modules load, before the app has drawn anything.
const blankPage = document.documentElement.cloneNode(true) as HTMLElement;

export function carriedPlan(): OpenedFile | null {
  const text = document.getElementById(CARRIER_ID)?.textContent;
  return text ? { name: 'plan.stepscope', handle: null, text } : null;
}

export function pageWith(planText: string): Promise<string> {
  const page = blankPage.cloneNode(true) as HTMLElement;
  page.querySelector(`#${CARRIER_ID}`)?.remove();
  return Promise.resolve(pageWithPlan(`<!doctype html>\n<html lang="en">${page.innerHTML}</html>\n`, planText));
}
