import { appendFileSync } from 'node:fs';
import { join } from 'node:path';

const FIRST_ID = 2001;

/** The Unix users of one case. Each has a group of the same name. */
export class Users {
  private readonly names = new Set<string>();

  constructor(private readonly folder: string) {}

  add(names: readonly string[]): void {
    for (const name of names) {
      if (name === 'root' || this.names.has(name) || !/^[a-z_][\w.-]*$/i.test(name)) continue;
      const id = FIRST_ID + this.names.size;
      this.names.add(name);
      appendFileSync(join(this.folder, 'passwd'), `${name}:x:${id}:${id}::/tmp:/bin/sh\n`);
      appendFileSync(join(this.folder, 'group'), `${name}:x:${id}:${name}\n`);
    }
  }

  /** Those that a command or a configuration names. */
  addNamedIn(text: string): void {
    const lists = text.matchAll(/(?:^sudo -u |--uid[= ]|\b(?:Users?|Groups|AllowGroups)=)(\S+)/gi);
    this.add([...lists].flatMap(([, list = '']) => list.split(',').map((name) => name.replace(/^-/, ''))));
  }
}
