// A log whose import is still running whenever a test looks.
import fs from 'node:fs';
import zlib from 'node:zlib';

import { LegionLog } from './legion-log.js';
import { tempFolder } from './paths.js';

const MEMBER_BYTES = 1 << 23;
const MEMBERS = 1000;

/** Writes a thousand million records that take no memory, in 12 MB, and returns the file's path. */
export function writeEndlessLog() {
    const log = new LegionLog();
    log.task('first', log.processor(), { start: 1000, stop: 2000 });
    const file = log.write(tempFolder());
    const before = log.bytes().length;
    log.add('MaxDimDesc', { max_dim: 3 });
    const record = log.bytes().subarray(before);
    const records = Buffer.alloc(MEMBER_BYTES - (MEMBER_BYTES % record.length), record);
    fs.appendFileSync(file, Buffer.concat(Array(MEMBERS).fill(zlib.gzipSync(records))));
    return file;
}
