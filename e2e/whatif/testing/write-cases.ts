// Prints the advisor's or the flag finder's predictions as cases, to be recorded with real Slurm.
import { findFlags } from '../../../core/whatif/find/find-flags';
import { adviseNow, caseOfAnswer, caseOfRun, runStudy, sure, type Case } from '../../../core/whatif/testing/cases';
import { flagQuestions, STUDIES } from '../../../core/whatif/testing/studies';

const advisorCases = (): Case[] =>
  Object.entries(STUDIES).flatMap(([name, study]) => [
    caseOfRun(`whatif-advisor/${name}-today`, runStudy(study, study.cluster)),
    caseOfRun(`whatif-advisor/${name}-winner`, runStudy(study, adviseNow(study).winner.cluster)),
  ]);

const finderCases = (): Case[] =>
  flagQuestions().map((question, place) =>
    caseOfAnswer(`whatif-finder/${place + 1}`, question, sure(findFlags(question))),
  );

for (const one of process.argv[2] === 'advisor' ? advisorCases() : finderCases()) console.log(JSON.stringify(one));
