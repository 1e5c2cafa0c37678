import { describe, expect, it } from 'vitest';
import { dealInRounds, fillInOrder } from './dealing';

describe('fillInOrder', () => {
  it('fills each room before the next, and stops where they are full', () => {
    expect(fillInOrder([2, 0, 3, 4], 6)).toEqual([2, 0, 3, 1]);
    expect(fillInOrder([2, 3], 9)).toEqual([2, 3]);
    expect(fillInOrder([2, 3], -1)).toEqual([0, 0]);
  });
});

describe('dealInRounds', () => {
  it('passes over full rooms, and ends the last round early', () => {
    expect(dealInRounds([1, 9, 0, 9], 6)).toEqual([1, 3, 0, 2]);
    expect(dealInRounds([Infinity, 0, Infinity], 5)).toEqual([3, 0, 2]);
  });

  it('gives each room its own helping', () => {
    expect(dealInRounds([8, 8, 8], 20, (rounds) => 2 * rounds)).toEqual([8, 6, 6]);
    expect(dealInRounds([8, 8], 7, (rounds, place) => rounds * (place + 1))).toEqual([3, 4]);
  });
});
