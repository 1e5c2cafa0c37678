import {
  parse,
  type AndOr,
  type ArithmeticFor,
  type Assignment,
  type Case,
  type Command,
  type CompoundList,
  type For,
  type If,
  type Statement,
  type SyntaxNode,
  type While,
} from 'unbash';
import { sameData } from '../../base/data';
import { at, cached } from '../../base/lists';
import type { Word } from '../../syntax/command/flags';
import { sleepTime } from '../../syntax/shell/actions';
import { substitutedScripts } from '../../syntax/shell/builtins';
import { hasUnknowns } from '../../syntax/shell/scope';
import { isRead, UNKNOWN } from '../options';
import { asUser, literalWord, type Piece } from './layout';
import type { Observation } from './observe';
import { referencesIn, type Vocabulary } from './vocabulary';

export interface SliceRequest {
  readonly observation: Observation;
  readonly vocabulary: Vocabulary;
  /** The variables whose assignments go. */
  readonly wanted: ReadonlySet<string>;
  /** Writes values in place of the script's own variables, wherever they never vary. */
  readonly fillsIn: boolean;
  /** What goes of each Slurm command or program that stands at an offset. */
  sharedAt(
    offset: number,
  ): readonly { readonly before: readonly Word[]; readonly after: readonly Word[]; readonly user?: string }[];
}

/** Statements, each as its pieces. */
type Block = Piece[][];

const JUMP = /^(break|continue|return|exit)\b/;
const KEYWORD = /^(if|then|elif|else|fi|esac|&&|\|\||;;|[{}()]|true|false|:|\[.*|test .*)$/;
const DECLARATIONS = ['export', 'declare', 'local', 'readonly', 'typeset', 'unset'];

const doesNothing = (block: Block): boolean => block.flat().every(({ text }) => JUMP.test(text) || KEYWORD.test(text));

const bodyOf = (block: Block): Piece[] => (block.length > 0 ? block.flat() : [{ text: ':' }]);

function asOne(block: Block): Piece[] {
  return block.length === 1
    ? at(block, 0)
    : [{ text: '{', line: block[0]?.[0]?.line }, ...bodyOf(block), { text: '}' }];
}

const textsAt = (words: readonly Word[], offset: number): string[] =>
  words.filter(({ span }) => span.start === offset).map(({ text }) => text);

/**
 * Writes the part of a script that leads to its Slurm commands, programs, sleeps and waits, with its loops and variables. A branch
 * that was never taken is not written. The result may not do what the script did, so it has to be tried.
 */
class Slicer {
  private readonly functions = new Map<string, SyntaxNode>();
  private readonly bodies = new Map<SyntaxNode, Block>();

  constructor(private readonly request: SliceRequest) {}

  private piece(text: string, offset: number): Piece {
    return { text, line: this.request.observation.source.lineOf(offset) };
  }

  private visits(node: SyntaxNode): number {
    return this.request.observation.visits(node);
  }

  /** Whether each of `parts` ran every time that `whole` did, or never. */
  private isSettled(whole: SyntaxNode, parts: readonly SyntaxNode[]): boolean {
    return parts.every((part) => [0, this.visits(whole)].includes(this.visits(part)));
  }

  private copy(node: SyntaxNode): string | null {
    const text = this.request.observation.source.textOf(node);
    return this.request.vocabulary.covers(text) ? text : null;
  }

  private wants(name: string): boolean {
    return isRead(name) || this.request.wanted.has(name);
  }

  block(node: SyntaxNode | undefined): Block {
    return node && this.visits(node) > 0 ? this.reached(node) : [];
  }

  private reached(node: SyntaxNode): Block {
    switch (node.type) {
      case 'Script':
      case 'CompoundList':
      case 'Pipeline':
        return node.commands.flatMap((inner) => this.block(inner));
      case 'Statement':
        return this.statement(node);
      case 'Redirected':
        return this.block(node.command);
      case 'BraceGroup':
      case 'Subshell': {
        const body = this.block(node.body);
        const [open, close] = node.type === 'Subshell' ? ['(', ')'] : ['{', '}'];
        if (body.length === 0) return [];
        return [[this.piece(open, node.pos), ...body.flat(), this.piece(close, node.end - 1)]];
      }
      case 'Function': {
        this.functions.set(node.name.value, node.body);
        const body = this.functionBody(node.body);
        return doesNothing(body) ? [] : [[this.piece(`${node.name.value}()`, node.pos), ...asOne(body)]];
      }
      case 'AndOr':
        return this.andOr(node);
      case 'If':
        return this.branch(node);
      case 'Case':
        return this.choice(node);
      case 'For':
      case 'ArithmeticFor':
      case 'While':
        return this.loop(node);
      case 'Command':
        return [...substitutedScripts(node).flatMap((script) => this.block(script)), ...this.command(node)];
      case 'ArithmeticCommand':
        return this.sum(`((${node.body}))`, node.pos);
      default:
        return [];
    }
  }

  private functionBody(body: SyntaxNode): Block {
    return cached(this.bodies, body, () => {
      // A function that calls itself finds this.
      this.bodies.set(body, [[{ text: 'wait' }]]);
      return this.block(body);
    });
  }

  private statement(node: Statement): Block {
    const inner = this.block(node.command);
    if (!node.background) return inner;
    // `$!` is the newest background process, whatever it runs.
    if (inner.length === 0) return this.wants('!') ? [[this.piece(':', node.pos), { text: '&' }]] : [];
    return [[...asOne(inner), { text: '&' }]];
  }

  /** A part whose result decides what runs next. */
  private condition(node: SyntaxNode, otherwise: string): Piece[] {
    const own = this.block(node);
    const isTest = /^(! +)?(\[|\(\(|test |true$|false$|:$)/.test(this.copy(node) ?? '');
    if (own.length > 0 && !isTest) return asOne(own);
    return [this.piece(isTest ? (this.copy(node) ?? otherwise) : otherwise, node.pos)];
  }

  private andOr(node: AndOr): Block {
    const blocks = node.commands.map((inner) => this.block(inner));
    if (this.isSettled(node, node.commands)) return blocks.flat();
    const used = node.commands.slice(0, blocks.findLastIndex((block) => block.length > 0) + 1);
    const pieces = used.flatMap((inner, place) => [
      ...(place > 0 ? [{ text: at(node.operators, place - 1) }] : []),
      ...this.condition(inner, 'true'),
    ]);
    return pieces.length > 0 ? [pieces] : [];
  }

  /** The interpreter goes straight to a clause's commands. */
  private clause({ commands }: CompoundList): Block {
    return commands.flatMap(({ command }) => this.block(command));
  }

  private test(clause: CompoundList): Piece[] {
    const own = this.clause(clause);
    return own.length > 0 && this.copy(clause) === null ? own.flat() : this.condition(clause, 'false');
  }

  private branch(node: If): Block {
    const arms = [node, ...node.elif];
    const ends = [...arms.map(({ then }) => then), ...(node.else ? [node.else] : [])];
    const blocks = ends.map((end) => this.block(end));
    if (this.isSettled(node, ends) || blocks.flat().length === 0)
      return [...arms.flatMap(({ clause }) => this.clause(clause)), ...blocks.flat()];
    const tested = arms.flatMap((arm, place) => [
      this.piece(place === 0 ? 'if' : 'elif', arm.pos),
      ...this.test(arm.clause),
      { text: 'then' },
      ...bodyOf(at(blocks, place)),
    ]);
    const otherwise = blocks[arms.length]?.flat() ?? [];
    const line = Math.max(0, (otherwise[0]?.line ?? 0) - 1);
    return [
      [
        ...tested,
        ...(otherwise.length > 0 ? [{ text: 'else', line }] : []),
        ...otherwise,
        this.piece('fi', node.end - 1),
      ],
    ];
  }

  private choice(node: Case): Block {
    const taken = node.items.filter(({ body }) => this.visits(body) > 0);
    const blocks = taken.map(({ body }) => this.block(body));
    const bodies = taken.map(({ body }) => body);
    if (this.isSettled(node, bodies) || blocks.flat().length === 0) return blocks.flat();
    const items = taken.flatMap(({ pattern, pos }, place) => [
      this.piece(`(${pattern.map((word) => this.copy(word) ?? '_').join('|')})`, pos),
      ...bodyOf(at(blocks, place)),
      { text: ';;' },
    ]);
    return [
      [this.piece(`case ${this.copy(node.word) ?? '_'} in`, node.pos), ...items, this.piece('esac', node.end - 1)],
    ];
  }

  /** Null where only the number of turns is to go. */
  private heading(node: For | ArithmeticFor | While): Piece[] | null {
    const { observation, vocabulary, fillsIn } = this.request;
    if (node.type === 'While') {
      const test = this.copy(node.clause);
      return test === null ? null : [this.piece(node.kind, node.pos), { text: test }];
    }
    if (node.type === 'ArithmeticFor') {
      const [sums] = /\(\(.*\)\)/s.exec(observation.source.text.slice(node.pos, node.body.pos)) ?? [];
      return sums && vocabulary.covers(sums) ? [this.piece(`for ${sums}`, node.pos)] : null;
    }
    const list = node.wordlist?.map(({ text }) => text).join(' ') ?? '"$@"';
    const onlyCounts = !fillsIn && /^(\$\(seq |`seq |\{[01]\.\.)/.test(list);
    if (!vocabulary.covers(list) || !(this.wants(node.name.value) || onlyCounts)) return null;
    return [this.piece(`for ${node.name.value} in ${list}`, node.pos)];
  }

  private loop(node: For | ArithmeticFor | While): Block {
    const body = this.block(node.body);
    if (doesNothing(body)) return [];
    const turns = Math.round(this.visits(node.body) / this.visits(node));
    const heading = this.heading(node) ?? [this.piece(`for _ in {1..${turns}}`, node.pos)];
    return [[...heading, { text: 'do' }, ...body.flat(), this.piece('done', node.end - 1)]];
  }

  private sum(text: string, offset: number): Block {
    const changes = /\+\+|--|[^<>=!]=[^=]/.test(text) && [...referencesIn(text)].some((name) => this.wants(name));
    return changes && this.request.vocabulary.covers(text) ? [[this.piece(text, offset)]] : [];
  }

  /** Of assignments, and of the bare names that `export` and `unset` take. */
  private assignments(items: readonly (Assignment | { readonly text: string })[]): string[] {
    return items.flatMap(({ text }) => {
      const [, name = '', rest = ''] = /^["']?(\w+)(.*)$/s.exec(text) ?? [];
      return this.wants(name) && this.request.vocabulary.covers(rest) ? [text] : [];
    });
  }

  /** The words of a command that did `runs`: as written where they go whole, and else as they came out. */
  private words(node: Command, runs: ReturnType<SliceRequest['sharedAt']>): string[] {
    const { vocabulary, fillsIn } = this.request;
    return [...(node.name ? [node.name] : []), ...node.args].flatMap(({ text, pos }) => {
      const results = runs.map(({ after }) => textsAt(after, pos));
      const first = at(results, 0);
      const varies = results.some((result) => !sameData(result, first));
      if (!varies && first.length === 0) return [];
      const goesWhole = runs.every(({ before }, place) => {
        const [written, result] = [textsAt(before, pos), at(results, place)];
        return sameData(written, result) || (written.length === 1 && result.join().includes(UNKNOWN));
      });
      const isOwn = [...referencesIn(text)].some((name) => !name.startsWith('SLURM_'));
      const isCopied = goesWhole && vocabulary.covers(text) && (varies || !fillsIn || !isOwn);
      return isCopied ? [text] : first.map(literalWord);
    });
  }

  private command(node: Command): Block {
    const { observation, vocabulary } = this.request;
    const line = (words: readonly string[]): Block =>
      words.length > 0 ? [[this.piece(words.join(' '), node.pos)]] : [];
    const prefixes = this.assignments(node.prefix.filter((item) => item.type === 'Assignment'));
    if (!node.name) return line(prefixes);
    if (DECLARATIONS.includes(node.name.value)) {
      const options = node.args.filter(({ text }) => /^-[a-z]{1,2}$/i.test(text)).map(({ text }) => text);
      const declared = this.assignments(node.args);
      return declared.length > 0 ? line([node.name.value, ...options, ...declared]) : [];
    }
    const all = observation.wordsOf(node);
    const [program] = all[0] ?? [];
    if (!program) return [];
    const args = node.args.filter(({ pos }) => pos > program.span.start).map(({ text }) => text);
    const body = this.functions.get(program.text);
    if (body) {
      const kept = args.map((text, place) => {
        const isWanted = [String(place + 1), '@', '*'].some((name) => this.wants(name));
        return isWanted && vocabulary.covers(text) ? text : '_';
      });
      const given = kept.slice(0, kept.findLastIndex((text) => text !== '_') + 1);
      return doesNothing(this.functionBody(body)) ? [] : line([program.text, ...given]);
    }
    const runs = this.request.sharedAt(node.pos);
    if (runs.length > 0) {
      const ofEnv = this.assignments(
        node.args.filter(({ pos, text }) => pos < program.span.start && text.includes('=')),
      );
      return line([...prefixes, ...ofEnv, ...asUser(runs[0]?.user), ...this.words(node, runs)]);
    }
    if (program.text === 'sleep') return line(this.sleep(node, all));
    return this.builtin(program.text, args, node);
  }

  private sleep(node: Command, all: readonly (readonly Word[])[]): string[] {
    const runs = all
      .filter((words) => words.every(({ text }) => !hasUnknowns(text)))
      .map((before) => {
        const isTimed = sleepTime(before.map(({ text }) => text)) !== null;
        return { before, after: isTimed ? before : ['sleep', '0'].map((text) => ({ ...at(before, 0), text })) };
      });
    return runs.length > 0 ? this.words(node, runs) : [];
  }

  private builtin(name: string, args: readonly string[], node: Command): Block {
    const { vocabulary } = this.request;
    const line = (...words: string[]): Block => [[this.piece(words.join(' '), node.pos)]];
    if (name === 'wait' || name === 'kill') return line(name, ...args.filter((text) => vocabulary.covers(text)));
    if (name === 'exit' || name === 'return') return line(name);
    if (name === 'break' || name === 'continue') return line(name, ...args.filter((text) => /^\d$/.test(text)));
    if (name === 'let') return this.sum(`((${args.join().replace(/["']/g, '')}))`, node.pos);
    if (name === 'set' && /^[-+]\w*a/.test(args[0] ?? '')) return line(name, `${args[0]?.charAt(0)}a`);
    if (name === 'shift' && ['1', '@'].some((wanted) => this.wants(wanted)))
      return line(name, ...args.filter((text) => /^\d$/.test(text)));
    const lines = node.redirects.map((redirect) => this.copy(redirect) ?? '').join(' ');
    const readsLines = /^(mapfile|readarray)$/.test(name) && this.wants(args.at(-1) ?? '') && lines !== '';
    return readsLines ? line(name, '-t', args.at(-1) ?? '', lines) : [];
  }
}

export const slice = (request: SliceRequest): Piece[] =>
  new Slicer(request).block(parse(request.observation.source.text)).flat();
