import type { Command, SyntaxNode } from 'unbash';
import { cached } from '../../base/lists';
import { baseName } from '../../base/paths';
import type { Frame } from './frame';
import { isHousekeeping } from './housekeeping';
import { unknownValue, type Scope } from './scope';

/** What a part of a script looks like it does, without following it. */
export interface Weight {
  /** 2 if it may start a step or a launcher, 1 if it may run a program, and else 0. */
  readonly work: number;
  /** The same, for what it does under no condition. */
  readonly sureWork: number;
  /** It ends the script, the function or the loop's turn, whatever happens. */
  readonly givesUp: boolean;
  readonly breaks: boolean;
}

const NOTHING: Weight = { work: 0, sureWork: 0, givesUp: false, breaks: false };

export const STARTS_RANKS = /\b(srun|mpirun|mpiexec|ibrun|aprun|torchrun|deepspeed)\b/;

const together = (weights: readonly Weight[]): Weight =>
  weights.reduce(
    (a, b) => ({
      work: Math.max(a.work, b.work),
      sureWork: Math.max(a.sureWork, b.sureWork),
      givesUp: a.givesUp || b.givesUp,
      breaks: a.breaks || b.breaks,
    }),
    NOTHING,
  );

const perhaps = ({ work }: Weight): Weight => ({ ...NOTHING, work });

class Scales {
  private readonly functions = new Map<SyntaxNode, Weight>();

  constructor(private readonly frame: Frame) {}

  private command({ name, args }: Command): Weight {
    if (!name) return NOTHING;
    const body = this.frame.state.functions.get(name.value)?.body;
    if (body)
      return cached(this.functions, body, () => {
        // A function that calls itself finds this.
        this.functions.set(body, NOTHING);
        return this.of(body, true);
      });
    const words = [name.value, ...args.map(({ text }) => text)];
    if (/^(exit|scancel|scontrol requeue)\b/.test(words.join(' '))) return { ...NOTHING, givesUp: true };
    if (name.value === 'break') return { ...NOTHING, breaks: true };
    if (/^(return|continue|wait|sbatch|scontrol|squeue|sinfo)$/.test(name.value) || isHousekeeping(words))
      return NOTHING;
    const held = words
      .join(' ')
      .replace(/\$\{?(\w+)/g, (_, variable: string) => this.frame.scope.own(variable)?.[0] ?? '');
    this.frame.scope.spend(held.length);
    const work = STARTS_RANKS.test(held) || STARTS_RANKS.test(baseName(name.value).toLowerCase()) ? 2 : 1;
    return { ...NOTHING, work, sureWork: work };
  }

  of(node: SyntaxNode | undefined, isCalled = false): Weight {
    const all = (nodes: readonly (SyntaxNode | undefined)[]): Weight =>
      together(nodes.map((inner) => this.of(inner, isCalled)));
    this.frame.scope.spend(0, 1);
    switch (node?.type) {
      case 'Script':
      case 'CompoundList':
      case 'Pipeline':
        return all(node.commands);
      case 'Statement':
      case 'Redirected':
        return all([node.command]);
      case 'BraceGroup':
        return all([node.body]);
      case 'Subshell':
      case 'For':
      case 'ArithmeticFor':
      case 'While':
        return { ...all([node.body]), givesUp: false, breaks: false };
      case 'AndOr':
        return together([all(node.commands.slice(0, 1)), perhaps(all(node.commands.slice(1)))]);
      case 'If':
        return together([
          all([node.clause]),
          perhaps(all([node.then, ...node.elif.map(({ then }) => then), node.else])),
        ]);
      case 'Case':
        return perhaps(all(node.items.map(({ body }) => body)));
      case 'Command':
        return !isCalled && /^(return|continue)$/.test(node.name?.value ?? '')
          ? { ...NOTHING, givesUp: true }
          : this.command(node);
      default:
        return NOTHING;
    }
  }
}

export function weigh(nodes: readonly (SyntaxNode | undefined)[], frame: Frame): Weight {
  const scales = new Scales(frame);
  return together(nodes.map((node) => scales.of(node)));
}

/** The variables that a text looks like it sets. */
export function assignedIn(text: string): string[] {
  const assignment = /(?<![\w$-])([a-z_]\w{0,99})(?:\[[^\]\n]{0,99}\])?(?:\+?=(?!=)|\+\+)/gi;
  return Array.from(text.matchAll(assignment), ([, name = '']) => name);
}

/** Whatever a part that was not followed might have set is no longer known. */
export function forgetAssigned(text: string, scope: Scope, cause: string): void {
  scope.spend(text.length);
  for (const name of assignedIn(text)) scope.set(name, [cause ? unknownValue(cause) : scope.guess(`$${name}`)]);
}
