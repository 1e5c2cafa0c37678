import { expect, it } from 'vitest';
import { commandsIn } from './database';

it('takes a script with or without the word sacctmgr, and leaves out comments', () => {
  const script = '# QOS\r\nsudo sacctmgr -i add qos low\r\n\r\n  modify qos low set Priority=1\r\n';
  expect(commandsIn(script)).toEqual({ commands: ['add qos low', 'modify qos low set Priority=1'], dump: [] });
});

it('loads a dump where it stands, once its QOS exist', () => {
  const dump = ["QOS - 'high':Preempt='low'", "QOS - 'low'", "Cluster - 'recorder'", "Parent - 'root'"];
  expect(commandsIn([...dump, 'add account a1'].join('\n'))).toEqual({
    commands: ['add qos high', 'add qos low', 'load /run/case/dump', 'add account a1'],
    dump,
  });
});
