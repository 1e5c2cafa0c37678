import { Pictures, type Picture, type Simulation } from '../../core/app';
import { once } from './once';

const picturesOf = once((simulation: Simulation) => new Pictures(simulation));

/** All views of a simulation share its pictures, which go when it does. */
export const pictureAt = (simulation: Simulation, position: number): Picture => picturesOf(simulation).at(position);
