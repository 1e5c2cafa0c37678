// All that the window and the command take from the core. It changes with them: the public library is index.ts.

export { sameData } from './base/data';
export { expandHostlist, formatHostlist } from './base/hostlist';
export { LIMITS } from './base/limits';
export { cached, groupBy, maxBy, sumBy, unique, upTo } from './base/lists';
export { baseName, folderOf, safeRelativePath } from './base/paths';
export { formatDuration, parseDuration } from './base/quantities';
export { formatRanges, parseRanges } from './base/ranges';
export type { Result } from './base/result';
export { asCellText } from './base/spelling';
export { counted, formatMemory } from './base/units';

export {
  CURRENT_RELEASE,
  isModelled,
  nearestRelease,
  notModelledNote,
  releaseName,
  RELEASES,
  type Release,
} from './releases/release';

export type { Diagnostic, Finding, Severity } from './model/diagnostic';
export { isMigInstance } from './model/gres';
export { unitsOf, type Topology } from './model/topology';
export { TopologyIndex } from './model/topology-span';

export { TOPOLOGY_CONF, TOPOLOGY_FILES, TOPOLOGY_YAML, UNIT_WORDS } from './syntax/config/topology-written';
export { decodeText, encodingOf } from './syntax/saved-text';
export type { Gap } from './syntax/shell/actions';
export { readPasted, type PastedLine } from './syntax/shell/pasted';
export { hasDirectives, isShellScript, scriptInFile } from './syntax/shell/script-file';
export { asksForJob, isSameInAnyShell } from './syntax/shell/typed-line';

export type { Preset } from './plan/catalogue';
export { editCommands, restoreCommands, withOtherCommands, type CommandEdit } from './plan/command-edits';
export { lineIdOf } from './plan/command-text';
export { inRelease } from './plan/in-release';
export { tieJobNumbers } from './plan/job-names';
export type { Lesson } from './plan/lessons';
export type {
  ClusterSource,
  CommandId,
  EndCommand,
  Files,
  JobKind,
  Plan,
  PlanCommand,
  Question,
  RunCommand,
  Variant,
  Workload,
} from './plan/plan';
export type { OpenedPlan } from './plan/plan-file';
export { CARRIER_ID, pageWithPlan } from './plan/plan-page';
export { adoptVariant, applyVariant, carryVariants, failuresOf, variantOf, withOtherFailures } from './plan/variant';

export { keyHistoryAt, keysAfter } from './site/key-help';
export type { ClusterDescription, NodeKind, PartitionSummary } from './site/describe';
export type { BusGpu } from './site/describe-gpus';
export type { TopologiesDescription, TopologySummary, UnitSummary } from './site/describe-topologies';
export type { DeviceEdit } from './site/edit/device-edits';
export type { GpuEdit } from './site/edit/gpu-facts';
export type { DeviceDraft, Locality, NodeChange, NodeDraft, SocketsAs } from './site/edit/draft';
export type { ClusterEdit } from './site/edit/edit-cluster';
export type { TopologyEdit } from './site/edit/topology/edit-topology';
export { rackSizes, readRacks } from './site/edit/topology/racks';
export type { ExportedCluster } from './site/export-files';
export { batchScriptsAmong, isBatchScript, namesIn } from './site/import/batch-scripts';
export { kindOf, type FileKind } from './site/import/file-kind';
export type { FileOutcome, Imported, ImportOptions } from './site/import/import-files';
export { passwordNotice } from './site/import/passwords';
export { includesIn, type GivenFile } from './site/import/sort-files';
export { describeTotals } from './site/totals';

export type { WorkKey } from './simulate/records';

export type { Account, Reason, Standing } from './explain/account';
export type { JobSpan } from './explain/topology/job-span';
export type { Diagnosis } from './explain/diagnose';
export type { Fix } from './explain/fixes/verify';

export { assumptionsOf, type ListedAssumption } from './fit/assumptions';
export { homeForScript } from './fit/fresh-plan';

export type { SharedPart } from './export/contents';
export type { ShareChoices } from './export/share-plan';
export { shellWord } from './export/shell-text';

export type { CheckedStep, CheckedTask, CheckResult, Sighting } from './verify/check-output';
export type { CheckableJob } from './verify/check-plan';

export type { Advice, Proposal, Ranked, Study, Trial } from './whatif/advise/advisor';
export type { Candidate } from './whatif/advise/choices';
export type { Goal } from './whatif/advise/scores';
export { spreadOver } from './whatif/advise/spread';
export type { Comparison, VariantOutcome } from './whatif/compare/compare';
export type { Difference } from './whatif/compare/differences';
export { describeFailure, type WantedFailure } from './whatif/compare/failures';
export type { StartChance } from './whatif/compare/first-start';
export type { RacksSummary } from './whatif/compare/racks-summary';
export { sampleAt } from './whatif/compare/stops';
export type { TopologyFork } from './whatif/compare/topology-variant';
export type { Verdict } from './whatif/compare/verdict';
export type { FlagAnswer } from './whatif/find/find-flags';
export type { Grouping } from './whatif/find/grouping';
export type { DescribedLayout, RankBinding, WantedLayout } from './whatif/find/wanted-layout';
export {
  formatMetric,
  formatSpan,
  judgeMetric,
  METRICS,
  metricsWorthShowing,
  type MetricSpec,
} from './whatif/measure/metric-table';
export { comparisonCsv, rankingCsv } from './whatif/figures-csv';
export type { Metrics } from './whatif/measure/metrics';
export type { Sample, Stop } from './whatif/measure/samples';
export type { ClusterPick } from './whatif/compare/pick-cluster';
export type { QueueFork } from './whatif/compare/queue-variant';
export type { WaitTable } from './whatif/measure/waits';
export type { ReleaseNote } from './whatif/upgrade/elsewhere';
export { unreadScript } from './whatif/upgrade/judge-script';
export type {
  Cause,
  CauseGroup,
  ChangedFact,
  ConfigurationUpgrade,
  KeepingFix,
  ScriptStatus,
  ScriptUpgrade,
  Upgrade,
  UpgradeReport,
  WorkChange,
} from './whatif/upgrade/report';
export {
  byAdvice,
  changesFor,
  countLines,
  fixWords,
  headlineOf,
  HOW_PLAYED,
  noteWords,
  STATUS_WORDS,
} from './whatif/upgrade/words';
export { kindLine, readKind } from './whatif/workload/kinds';
export { SACCT_COMMAND } from './whatif/workload/sacct-rows';

export type { CheckedFile, CheckReport } from './service/check-service';
export { createAutosave } from './service/host/autosave';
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
export { caseSchema, type RecordedCase } from './service/replay/case-format';
export { readCase } from './service/replay/read-case';
export { replayCase } from './service/replay/replay-case';
export type { PlanReport, ReportedDiagnosis, WorkReport } from './service/report/plan-report';
export { endingsOf, FileGatherer, SCRIPT_FILE_LIMITS, withFile } from './service/script-files';
export { createService, type Service } from './service/service';
export type { SharedUpgrade } from './service/share-upgrade';
export type { UpgradeScene, UpgradeScenes } from './service/views/upgrade-scenes';
export type { BitmapColumn, BitmapRow, JobBitmaps } from './service/views/bitmap-view';
export type { ClusterView, NodeTypeView } from './service/views/cluster-view';
export type { Inspection } from './service/views/inspection';
export type { Preview } from './service/views/preview';
export type { QueueBlock, QueueView, WaitingJob } from './service/views/queue-view';
export type { CommandReport, EventView, Simulation } from './service/views/simulation-view';
export type { TaskBinding, TaskView } from './service/views/task-view';
export type { Holding, WorkPhase, WorkView } from './service/views/work-view';
export type { SimulationPart } from './service/whatif-service';

export { rackAt, racksIn, type ClusterLayout, type Rack } from './picture/cluster-layout';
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
  pictureOf,
  Pictures,
  timeAt,
  type Picture,
} from './picture/picture';
export { blockWords } from './picture/queue/block-words';
export { paintQueue } from './picture/queue/paint-queue';
export { queueDrawingOf } from './picture/queue/queue-drawing';
export {
  queueHitAt,
  QueuePicture,
  TALLEST_ROW,
  UNSTRETCHED,
  type QueueHit,
  type QueueLayout,
  type Stretch,
} from './picture/queue/queue-layout';
export type { QueueScene } from './picture/queue/queue-scene';
export { rowOrderOf, type RowOrder } from './picture/queue/row-order';
export { fitTime, type TimeFit } from './picture/queue/time-scale';
export { paintRacks } from './picture/racks/paint-racks';
export { hasRacks, racksFor } from './picture/racks/rack-choice';
export { layOutMap } from './picture/racks/rack-layout';
export { racksAt, racksOver } from './picture/racks/rack-marks';
export { nodePlaceWords, rackWords, spanWords, topologySummary } from './picture/racks/rack-words';
export { subjectOf, type Scene } from './picture/scene';
export type { Spotlight } from './picture/spotlight';
export {
  contains,
  dashesOf,
  fontOf,
  type Box,
  type Lettering,
  type Paint,
  type Point,
  type Surface,
} from './picture/surface';
export { drawingOf, pictureSvg, svgOf, type Drawing } from './picture/svg';
export { colourOf, FILL_MILLISECONDS, FONTS, THEMES, type Theme, type ThemeName } from './picture/tokens';
export { touchupBetween, type Frame, type Touchup } from './picture/touchup';
export { upgradePage } from './picture/upgrade-page';
