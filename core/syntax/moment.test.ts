import fc from 'fast-check';
import { expect, it } from 'vitest';
import { formatMoment, parseMoment } from './moment';

it.each([
  ['now', 'now', 0],
  ['now+90', 'now', 90],
  ['NOW + 2 Hours', 'now', 7200],
  ['now-1week', 'now', -604_800],
  ['16:00', 'clock', 57_600],
  ['teatime', 'clock', 57_600],
  ['12:30:05AM', 'clock', 1805],
  ['tomorrow', 'today', 86_400],
  ['tomorrowT1:00pm', 'today', 133_200],
  ['2050-01-02', 'start', 86_400],
  ['2050-01-02T08:00', 'start', 115_200],
  ['01/02/50-08:00', 'start', 115_200],
  ['0102', 'start', 86_400],
  ['2049-12-31T23:00:00', 'start', -3600],
])('reads %s', (text, from, seconds) => {
  expect(parseMoment(text)).toEqual({ from, seconds });
});

it.each(['', 'now+', 'now+1h', '24:00', '16:60', '2050-13-01', 'soon', 'YYYY-MM-DD'])('refuses "%s"', (text) => {
  expect(parseMoment(text)).toBeNull();
});

it('writes and reads the dates of the calendar', () => {
  const agrees = fc.property(fc.integer({ min: 0, max: 2 ** 31 - 1 }), (seconds) => {
    const date = new Date(Date.UTC(2050, 0, 1, 0, 0, seconds)).toISOString().slice(0, -5);
    expect([formatMoment(seconds), parseMoment(date)]).toEqual([date, { from: 'start', seconds }]);
  });
  fc.assert(agrees, { seed: 1 });
});
