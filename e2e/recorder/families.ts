import { Dice } from './dice';
import { generateSteps, STEP_FAMILIES } from './generate';
import { asWritten, type Question } from './question';
import { siteJobs, siteSteps } from './sites/commands';
import { generateSite } from './sites/site';

/** A family's place here is part of its seeds, so new ones go last. */
export const FAMILIES = [...STEP_FAMILIES, 'site-jobs', 'site-steps'] as const;
export type Family = (typeof FAMILIES)[number];

/** The same family and seed always give the same case, as long as Slurm gives the same answers. */
export function generateCase(family: Family, seed: number): Question {
  const id = `${family}/${seed}`;
  const stream = seed * 16 + FAMILIES.indexOf(family);
  const dice = new Dice(stream);
  if (family !== 'site-jobs' && family !== 'site-steps') return asWritten({ id, ...generateSteps(dice, family) });
  const site = generateSite(dice);
  const commands = family === 'site-jobs' ? siteJobs : siteSteps;
  return { id, files: site.files, hardware: site.hardware, commands: () => commands(new Dice(-stream), site) };
}
