const LIGHT = {
  ground: '#f2f3f5',
  panel: '#ffffff',
  sunken: '#f6f7f9',
  hover: '#eceef2',
  line: '#e0e3e8',
  edge: '#bcc2cc',
  text: '#191d24',
  muted: '#59616f',
  accent: '#0b5fbd',
  danger: '#b42318',
  warning: '#8a5300',
  good: '#067053',
};

/** One set of colours for CSS, where each is `--name`, and for the canvas. */
export type Theme = Readonly<typeof LIGHT>;
export type ThemeName = 'light' | 'dark';

export const THEMES: Readonly<Record<ThemeName, Theme>> = {
  light: LIGHT,
  dark: {
    ground: '#101216',
    panel: '#191c22',
    sunken: '#14171c',
    hover: '#252a32',
    line: '#2b3039',
    edge: '#4b5361',
    text: '#e8eaee',
    muted: '#9ca5b4',
    accent: '#74b4ff',
    danger: '#ff9085',
    warning: '#f0b655',
    good: '#58d0a6',
  },
};

/** Okabe and Ito's palette, which colour-blind readers can tell apart, each with an ink that reads on it. */
const WORK_COLOURS = [
  { fill: '#0072B2', ink: '#ffffff' },
  { fill: '#E69F00', ink: '#14110a' },
  { fill: '#009E73', ink: '#00130d' },
  { fill: '#CC79A7', ink: '#1a0812' },
  { fill: '#56B4E9', ink: '#06141d' },
  { fill: '#D55E00', ink: '#120700' },
  { fill: '#F0E442', ink: '#1a1804' },
] as const;

export interface WorkColour {
  readonly fill: string;
  readonly ink: string;
}

export const colourOf = (order: number): WorkColour => WORK_COLOURS[order % WORK_COLOURS.length] ?? WORK_COLOURS[0];

export const FONTS = {
  sans: "'Inter Variable', Inter, system-ui, sans-serif",
  mono: "'JetBrains Mono Variable', 'JetBrains Mono', ui-monospace, monospace",
} as const;

/** How long all of a placement's cores take to fill. */
export const FILL_MILLISECONDS = 300;
