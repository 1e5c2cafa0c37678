import { formatRanges } from '../base/ranges';
import { counted } from '../base/units';
import { capitalised } from '../explain/phrases';
import type { SharedGroup, SharedScript, SharedUpgrade } from '../service/share-upgrade';
import { escaped, pictureSvg } from './svg';
import { FONTS, THEMES } from './tokens';

/** A longer list of scripts starts folded. */
const MOST_UNFOLDED = 6;

const STYLE = `
:root { ${Object.entries(THEMES.light)
  .map(([name, colour]) => `--${name}: ${colour};`)
  .join(' ')} }
* { box-sizing: border-box; }
body { margin: 0; background: var(--ground); color: var(--text); font: 15px/1.5 ${FONTS.sans}; }
main { max-width: 1240px; margin: 0 auto; padding: 32px 20px 64px; }
h1 { font-size: 26px; margin: 0; } h2 { font-size: 19px; margin: 0 0 12px; } h3 { font-size: 15px; margin: 20px 0 6px; }
p { margin: 6px 0; } a { color: var(--accent); }
code { font: 0.9em ${FONTS.mono}; overflow-wrap: anywhere; }
section { background: var(--panel); border: 1px solid var(--line); border-radius: 10px; padding: 20px 24px; margin-top: 20px; }
.lead { font-size: 19px; } .quiet, th { color: var(--muted); font-weight: 400; }
.sides { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); gap: 16px; }
.release { font-weight: 600; font-size: 13px; color: var(--muted); }
figure { margin: 10px 0 0; min-width: 0; } svg { display: block; max-width: 100%; height: auto; border-radius: 6px; }
table { border-collapse: collapse; margin: 6px 0; } th, td { text-align: left; vertical-align: top; padding: 3px 24px 3px 0; }
tr + tr > * { border-top: 1px solid var(--line); } .count { text-align: right; font-weight: 600; padding-right: 12px; }
.fix { border-left: 3px solid var(--good); background: var(--sunken); padding: 8px 12px; margin-top: 12px; }
details { margin: 6px 0; } summary { cursor: pointer; } details > :not(summary) { margin-left: 18px; }
ul { columns: 280px; list-style: none; padding: 0; margin: 6px 0; }
`;

const code = (text: string): string => `<code>${escaped(text)}</code>`;

/** Our own words, with `backticks` round what is typed. */
const prose = (text: string): string => escaped(text).replace(/`([^`]*)`/g, '<code>$1</code>');

/** Advice has its flags bare. */
const withFlags = (text: string): string =>
  prose(text.replace(/(?<= )--?[a-zA-Z](?:\$\(.*?\)|\S)*?(?=[.,]?(?: |$))/g, '`$&`'));

const row = (cells: readonly string[], tag = 'td'): string =>
  `<tr>${cells.map((cell) => `<${tag}>${cell}</${tag}>`).join('')}</tr>`;

const table = (heads: readonly string[], rows: readonly (readonly string[])[]): string =>
  `<table>${row(heads, 'th')}${rows.map((cells) => row(cells)).join('\n')}</table>`;

const folded = (summary: string, body: string, isOpen = false): string =>
  `<details${isOpen ? ' open' : ''}><summary>${summary}</summary>${body}</details>`;

const scriptRow = ({ name, lines, fixLines, summary, restsOnAssumptions }: SharedScript): string[] => [
  code(name),
  formatRanges(lines) || 'the job',
  escaped(capitalised(summary)) + (restsOnAssumptions ? ' <span class="quiet">(rests on assumptions)</span>' : ''),
  formatRanges(fixLines) || '–',
];

function exampleOf(
  { from, to }: SharedUpgrade,
  { name, line, text, summary, facts, fix, scenes }: SharedGroup['example'],
): string {
  const figure = (release: string, { simulation, ...scene }: typeof scenes.before): string => {
    const svg = pictureSvg(simulation, {
      ...scene,
      nodes: scenes.nodes,
      topology: null,
      title: `${name} under Slurm ${release}`,
    });
    return `<figure><figcaption class="release">Slurm ${escaped(release)}</figcaption>${svg}</figure>`;
  };
  const figures = scenes.nodes.length > 0 ? figure(from, scenes.before) + figure(to, scenes.after) : '';
  return `<h3>For example, ${code(name)}${line === null ? '' : `, line ${line}`}: ${escaped(summary)}</h3>
<p>${code(text)}</p>
${table(
  ['', escaped(from), escaped(to)],
  facts.map(({ what, before, after }) => [what, before, after].map(escaped)),
)}
<div class="sides">${figures}</div>
<p class="fix">${withFlags(fix)}</p>`;
}

function groupOf(shared: SharedUpgrade, { cause, count, example, fixes }: SharedGroup): string {
  const side = (release: string, words: string): string =>
    `<div><div class="release">Slurm ${escaped(release)}</div>${prose(words)}</div>`;
  const lists = fixes.map(({ advice, scripts }) =>
    folded(
      `${withFlags(advice)} <span class="quiet">${counted(scripts.length, 'script')}</span>`,
      table(['Script', 'Line', `Under ${escaped(shared.to)}`, 'Lines to edit'], scripts.map(scriptRow)),
      count <= MOST_UNFOLDED,
    ),
  );
  return `<section id="${cause.id}"><h2>${prose(cause.title)}</h2>
<div class="sides">${side(shared.from, cause.before)}${side(shared.to, cause.after)}</div>
${exampleOf(shared, example)}
<h3>${count === 1 ? 'The script' : `The ${counted(count, 'script')}`}, by what keeps today’s behaviour</h3>
${lists.join('\n')}</section>`;
}

function overviewOf({ groups, statuses }: SharedUpgrade): string {
  const causes = groups.map(
    ({ cause, count }) =>
      `<tr><td class="count">${count}</td><td><a href="#${cause.id}">${prose(cause.title)}</a></td></tr>`,
  );
  const lists = statuses.map(({ words, names }) =>
    folded(
      `${escaped(words)}: <b>${names.length}</b>`,
      `<ul>${names.map((name) => `<li>${code(name)}</li>`).join('')}</ul>`,
    ),
  );
  const byCause = causes.length > 0 ? `<div><h2>By cause</h2><table>${causes.join('\n')}</table></div>` : '';
  return lists.length > 0
    ? `<section class="sides">${byCause}<div><h2>All scripts</h2>${lists.join('\n')}</div></section>`
    : '';
}

function restOf({ from, to, otherCauses }: SharedUpgrade): string {
  if (otherCauses.length === 0) return '';
  const rows = otherCauses.map(({ title, before, after }) => [title, before, after].map(prose));
  const summary = `${counted(otherCauses.length, 'other difference')} between the releases, seen in none of these scripts`;
  return `<section>${folded(summary, table(['', escaped(from), escaped(to)], rows))}</section>`;
}

/** One page for a site's users, with no script in it and nothing to fetch. */
export function upgradePage(shared: SharedUpgrade): string {
  const title = escaped(`What changes from Slurm ${shared.from} to ${shared.to}`);
  return `<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title><style>${STYLE}</style></head>
<body><main><h1>${title}</h1>
<p class="lead">${escaped(shared.headline)}</p>
<p class="quiet">${escaped(shared.howPlayed)} Each fix was simulated under the new release. Made with Stepscope.</p>
${overviewOf(shared)}
${shared.groups.map((group) => groupOf(shared, group)).join('\n')}
${restOf(shared)}
</main></body></html>
`;
}
