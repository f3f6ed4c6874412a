// Where the tests keep their temporary files.
import fs from 'node:fs';

const MEMORY = '/dev/shm';
const ROOM_NEEDED = 4 * 2 ** 30;

/** Containers often have a small one, from which the programs that tests compile cannot run. */
function isUsable(folder) {
    if (!fs.existsSync(folder) || !fs.existsSync('/proc/mounts')) return false;
    const mounts = fs.readFileSync('/proc/mounts', 'utf8').split('\n');
    const forbidsPrograms = mounts.some(
        (line) => line.includes(` ${folder} `) && /noexec/.test(line),
    );
    const { bavail, bsize } = fs.statfsSync(folder);
    return !forbidsPrograms && bavail * bsize >= ROOM_NEEDED;
}

/** Variables that put them in memory, where that can be had: syncing a profile then costs nothing. */
export const scratchInMemory = !process.env.TMPDIR && isUsable(MEMORY) ? { TMPDIR: MEMORY } : {};
