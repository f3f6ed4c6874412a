// Simulated MPI programs, as OTF2 profiles. Sends are buffered, and times are in milliseconds.
import { madeUp } from './otf2.js';

const ALLREDUCE = 11;
const TRANSFER_NS = 5000;

export const work = (name, ms) => ({ name, ns: Math.round(ms * 1e6) });
export const send = (to) => ({ name: 'MPI_Send', to });
export const receive = (from) => ({ name: 'MPI_Recv', from });
export const allreduce = (name = 'MPI_Allreduce') => ({ name, meets: true });

/** Takes a rank's next step, unless that must wait for one that another has not yet taken. */
function advance(own, ranks) {
    const step = own.steps[own.done];
    const start = own.time;
    let stop = start + (step.ns ?? TRANSFER_NS);
    let inside = [];
    if ('to' in step) {
        ranks[step.to].inbox[own.rank].push(start);
        inside = [`${start} send ${step.to} 0 0`];
    } else if ('from' in step) {
        if (!own.inbox[step.from].length) return false;
        stop = Math.max(start, own.inbox[step.from].shift()) + TRANSFER_NS;
        inside = [`${stop} recv ${step.from} 0 0`];
    } else if (step.meets) {
        own.arrivals[own.met] = start;
        if (ranks.some(({ arrivals }) => arrivals.length <= own.met)) return false;
        stop = Math.max(...ranks.map(({ arrivals }) => arrivals[own.met])) + TRANSFER_NS;
        inside = [`${start} begin`, `${stop} end ${ALLREDUCE} 0 0`];
        own.met++;
    }
    if (step.name)
        own.events.push(`${start} enter ${step.name}`, ...inside, `${stop} leave ${step.name}`);
    own.time = stop;
    own.done++;
    return true;
}

/**
 * Runs `stepsOf(rank, turn)` for each turn of a loop in `main`. Work with no name is main's own.
 * Gives the run's length in nanoseconds, and a function that imports it.
 */
export function simulate(rankCount, turns, stepsOf) {
    const ranks = Array.from({ length: rankCount }, (_, rank) => ({
        rank,
        steps: Array.from({ length: turns }, (_, turn) => stepsOf(rank, turn)).flat(),
        done: 0,
        time: 0,
        inbox: Array.from({ length: rankCount }, () => []),
        arrivals: [],
        met: 0,
        events: ['0 enter main'],
    }));
    while (ranks.some((own) => own.done < own.steps.length && advance(own, ranks)));
    if (ranks.some((own) => own.done < own.steps.length)) throw new Error('deadlock');
    return {
        ns: Math.max(...ranks.map(({ time }) => time)),
        profile: () => madeUp(ranks.map(({ events, time }) => `${events},${time} leave main`)),
    };
}
