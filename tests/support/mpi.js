// Starts jobs of the two MPIs, by the names that Debian gives their programs.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';

import { binary } from './paths.js';

/** Each launcher's options. They keep the job to shared memory and loopback. */
export const MPIS = {
    mpich: ['-iface', 'lo', '-genv', 'UCX_TLS', 'self,sm'],
    openmpi: [
        '--allow-run-as-root',
        '--oversubscribe',
        '--mca',
        'btl',
        'self,vader',
        '--mca',
        'oob_tcp_if_include',
        'lo',
    ],
};

/** The words of a command that come before the program. */
export const launcher = (mpi, ranks) => [`mpirun.${mpi}`, ...MPIS[mpi], '-n', String(ranks)];

/** Why this MPI's programs cannot be recorded here, or false. */
export function lacksMpi(mpi) {
    if (spawnSync(`mpicc.${mpi}`, ['-show']).status !== 0) return `there is no mpicc.${mpi}`;
    const wrappers = path.join(path.dirname(binary), `libcritline-${mpi}.so`);
    return !fs.existsSync(wrappers) && `critline was built without ${mpi}`;
}
