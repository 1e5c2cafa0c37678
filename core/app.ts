export { createService, type Service } from './service/service';
export { LIMITS } from './base/limits';
export type { Result } from './base/result';
export { counted, formatMemory } from './base/units';
export { formatDuration, parseDuration } from './base/quantities';
export { decodeText, encodingOf } from './syntax/saved-text';
export type * from './model/diagnostic';
export type * from './plan/plan';
export type { CommandEdit } from './plan/command-edits';
export type { Preset } from './plan/catalogue';
export type { OpenedPlan, PlanProblem } from './plan/plan-file';
export type * from './service/views/cluster-view';
export type * from './service/views/simulation-view';
export type * from './service/views/inspection';
export type * from './service/views/task-view';
export type * from './service/views/bitmap-view';
export type * from './service/views/preview';
export type { Answer, WorkAt } from './service/simulation-service';
export type { WorkKey } from './simulate/records';
export type { Account, Reason } from './explain/account';
export type { Diagnosis } from './explain/diagnose';
export type { Hazard } from './explain/hazard';
export { shellWord } from './export/shell-text';
export type { Fix } from './explain/fixes/suggest';
export type { Completions, Toggle } from './syntax/command/assist';
export type { Gap } from './syntax/shell/actions';
export { editCommands, restoreCommands, withOtherCommands } from './plan/command-edits';
export { tieJobNumbers } from './plan/job-names';
export { asksForJob, isSameInAnyShell } from './syntax/shell/typed-line';
export { readPasted, type PastedLine } from './syntax/shell/pasted';
export { sameData } from './base/data';
export { lineIdOf } from './plan/command-text';
export { adoptVariant, applyVariant, carryVariants, variantOf } from './plan/variant';
export { formatRanges } from './base/ranges';
export { isMigInstance } from './model/gres';
export { cached, groupBy, maxBy, sumBy, unique, upTo } from './base/lists';
export type * from './service/views/work-view';
export { caseSchema, type CaseAnswer, type RecordedCase } from './service/replay/case-format';
export { replayCase } from './service/replay/replay-case';
export type * from './service/site-service';
export type * from './service/import-service';
export type * from './service/check-service';
export type { PlanReport, ReportedDiagnosis, WorkReport } from './service/report/plan-report';
export type { CheckableJob } from './verify/check-plan';
export type { CheckedStep, CheckedTask, CheckResult, Sighting } from './verify/check-output';
export type * from './service/whatif-service';
export {
  formatMetric,
  formatSpan,
  judgeMetric,
  METRICS,
  metricsWorthShowing,
  type MetricSpec,
} from './whatif/measure/metric-table';
export { sampleAt } from './whatif/compare/stops';
export { spreadOver } from './whatif/advise/spread';
export { SACCT_COMMAND } from './whatif/workload/sacct-rows';
export { parseRanges } from './base/ranges';
export type { Lesson } from './plan/lessons';
export { kindOf } from './site/import/file-kind';
export { describeTotals, type Totals } from './site/totals';
export { includesIn } from './site/import/sort-files';
export { baseName, folderOf, safeRelativePath } from './base/paths';
export { CARRIER_ID, pageWithPlan } from './plan/plan-page';
export { cleanText } from './syntax/saved-text';
export type * from './service/export-service';
export { passwordNotice } from './site/import/passwords';
export { assumptionsOf, type ListedAssumption } from './fit/assumptions';
export { endingsOf, FileGatherer, SCRIPT_FILE_LIMITS, withFile } from './service/script-files';
export { batchScriptsAmong, namesIn } from './site/import/batch-scripts';
export { hasDirectives, isShellScript, scriptInFile } from './syntax/shell/script-file';
export { homeForScript } from './fit/fresh-plan';
export type {
  Copy,
  CopyEntry,
  FilePlace,
  MenuEntry,
  MenuName,
  OpenedFile,
  Startup,
  UnsavedWork,
  Work,
} from './service/host/contract';
export { layOutCluster, type ClusterLayout } from './picture/cluster-layout';
export { detailAt, screenBoxes } from './picture/detail';
export type { Held, Shown } from './picture/held';
export { hitAt, type Hit } from './picture/hit';
export { heldTotalsOf, isActive, isSuspended, NOTHING_HELD, offlineWord, type HeldTotals } from './picture/node-use';
export { PaintMemory } from './picture/paint-memory';
export { paintScene } from './picture/paint-scene';
export {
  holdsResources,
  isLive,
  isWaiting,
  phaseAt,
  Pictures,
  pictureOf,
  timeAt,
  type Picture,
} from './picture/picture';
export type { Scene, Spotlight } from './picture/scene';
export { contains, fontOf, type Box, type Lettering, type Paint, type Surface } from './picture/surface';
export { drawingOf, pictureSvg, type Drawing } from './picture/svg';
export { colourOf, FILL_MILLISECONDS, FONTS, THEMES, type Theme, type ThemeName } from './picture/tokens';
export { touchupBetween, type Frame, type Touchup } from './picture/touchup';
export { createAutosave } from './service/host/autosave';
export {
  copiesIn,
  entryOf,
  keepSpare,
  readCopy,
  toStore,
  type CopyStore,
  type FoundCopy,
  type StoredCopy,
} from './service/host/copies';
export {
  isHidden,
  PLAN_EXTENSIONS,
  planFileName,
  readChosen,
  readFolder,
  type FoundFile,
} from './service/host/file-rules';
export {
  answering,
  messageOf,
  sendingPlansOnce,
  unwrap,
  type CoreWorker,
  type Reply,
  type ServiceCall,
} from './service/host/service-calls';
