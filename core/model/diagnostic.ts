/** UTF-16 offsets into a command or a file; `end` is one past the last character. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** `not-modelled` marks something that changes placement in real Slurm and that the picture leaves out. */
export type Severity = 'error' | 'warning' | 'not-modelled' | 'info';

/** Something to tell the user about a piece of their text. */
export interface Diagnostic {
  readonly severity: Severity;
  readonly code: string;
  readonly message: string;
  readonly span: Span;
}

export interface FileDiagnostic extends Diagnostic {
  readonly file: string;
  /** From 1. */
  readonly line: number;
}

export interface TextEdit {
  readonly file: string;
  readonly span: Span;
  readonly text: string;
}

/** A change to the configuration that settles a finding. */
export interface ConfigFix {
  readonly label: string;
  readonly edits: readonly TextEdit[];
  /** It says in today's terms what the files already meant, so Modernise applies it. */
  readonly modernises?: boolean;
  /** What the files do not tell and the fix takes for granted, in words that follow "assumes that". */
  readonly assumes?: string;
}

export interface Finding extends FileDiagnostic {
  readonly fix?: ConfigFix;
  /** The error is that Stepscope cannot read on, which says nothing of what Slurm would do. */
  readonly ownLimit?: boolean;
}

/** What is said beside the answer for a configuration that plays only as Modernise would leave it. */
export interface AsModernised {
  readonly note: string;
  /** The changes that settle errors, each after its file's name and with what it assumes. */
  readonly changes: readonly string[];
}
