import type { Position } from '../../../syntax/accounting/statement';
import { Entry } from './entry';

export const ROOT = 'root';
export const DEEPEST = 100;

export interface Stored {
  readonly entry: Entry;
  /** Where it is first named; null for what every database starts with. */
  readonly position: Position | null;
  /** It is named, but nothing has said how it stands. */
  isAssumed: boolean;
}

export interface StoredAccount extends Stored {
  /** Null for the root. */
  parent: string | null;
}

export interface StoredUser extends Stored {
  readonly account: string;
  readonly partition: string | null;
}

/** One cluster's part of the database while it is read. It starts as slurmdbd makes it: the QOS normal, and root. */
export class Records {
  readonly qos = new Map<string, Stored>();
  readonly accounts = new Map<string, StoredAccount>();
  /** Each user's associations. */
  readonly users = new Map<string, StoredUser[]>();
  readonly defaultAccounts = new Map<string, string>();
  listsUsers = false;

  constructor() {
    this.qosNamed('normal', null);
    this.account(ROOT, null).entry.lists.set('QOS', { own: ['normal'], added: [], removed: [] });
    this.user(ROOT, ROOT, null, null);
  }

  /** These three make the record if there is none. */
  qosNamed(name: string, position: Position | null): Stored {
    const stored = this.qos.get(name) ?? { entry: new Entry(), position, isAssumed: position !== null };
    this.qos.set(name, stored);
    return stored;
  }

  account(name: string, position: Position | null): StoredAccount {
    const parent = name === ROOT ? null : ROOT;
    const stored = this.accounts.get(name) ?? { entry: new Entry(), position, isAssumed: position !== null, parent };
    this.accounts.set(name, stored);
    return stored;
  }

  /** A user's first account is the default, until another is named. */
  user(name: string, account: string, partition: string | null, position: Position | null): StoredUser {
    const own = this.users.get(name) ?? [];
    const known = own.find((stored) => stored.account === account && stored.partition === partition);
    if (known) return known;
    const stored = { entry: new Entry(), position, isAssumed: position !== null, account, partition };
    this.account(account, position);
    own.push(stored);
    this.users.set(name, own);
    if (!this.defaultAccounts.has(name)) this.defaultAccounts.set(name, account);
    return stored;
  }

  /** The account, and those above it. */
  lineage(account: string): string[] {
    const names = [account];
    for (const name of names) {
      const parent = this.accounts.get(name)?.parent;
      if (parent && names.length < DEEPEST) names.push(parent);
    }
    return names;
  }

  removeUsers(isMeant: (name: string, stored: StoredUser) => boolean): void {
    for (const [name, own] of this.users) {
      const left = own.filter((stored) => !isMeant(name, stored));
      if (left.length > 0) this.users.set(name, left);
      else {
        this.users.delete(name);
        this.defaultAccounts.delete(name);
      }
    }
  }

  removeAccount(top: string): void {
    const gone = new Set([...this.accounts.keys()].filter((name) => this.lineage(name).includes(top)));
    for (const name of gone) this.accounts.delete(name);
    this.removeUsers((_, { account }) => gone.has(account));
  }
}
