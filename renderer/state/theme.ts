import { FONTS, THEMES, type ThemeName } from '../../core/app';
import { setApp } from './store';

export function applyTheme(theme: ThemeName): void {
  const { style, dataset } = document.documentElement;
  for (const [name, value] of Object.entries({ ...THEMES[theme], ...FONTS })) style.setProperty(`--${name}`, value);
  style.colorScheme = theme;
  dataset.theme = theme;
  setApp({ theme });
}

export function followSystemTheme(): void {
  const dark = matchMedia('(prefers-color-scheme: dark)');
  const apply = (): void => applyTheme(dark.matches ? 'dark' : 'light');
  dark.addEventListener('change', apply);
  apply();
}
