import type { OpenedFile } from './host';

const PLAN_ID = 'stepscope-plan';

// Taken while the modules load, before the app has drawn anything.
const blankPage = document.documentElement.cloneNode(true) as HTMLElement;

export function carriedPlan(): OpenedFile | null {
  const text = document.getElementById(PLAN_ID)?.textContent;
  return text ? { name: 'plan.stepscope', handle: null, text } : null;
}

export function pageWith(planText: string): Promise<string> {
  const page = blankPage.cloneNode(true) as HTMLElement;
  page.querySelector(`#${PLAN_ID}`)?.remove();
  // In JSON a "<" stands only inside a string, where its escape means the same and cannot end the element.
  const json = planText.replaceAll('<', '\\u003c');
  const carrier = Object.assign(document.createElement('script'), { type: 'application/json', id: PLAN_ID });
  carrier.textContent = json;
  page.querySelector('body')?.append(carrier);
  return Promise.resolve(`<!doctype html>\n<html lang="en">${page.innerHTML}</html>\n`);
}
