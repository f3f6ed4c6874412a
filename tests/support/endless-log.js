// A log whose import is still running whenever a test looks.
import fs from 'node:fs';
import zlib from 'node:zlib';

import { LegionLog } from './legion-log.js';
import { tempFolder } from './paths.js';

const MEMBER_BYTES = 1 << 23;
const MEMBERS = 400;
const RECORDS_PER_ODD_ONE = 32;

/** Writes 400 million records that take no memory, and returns the file's path. */
export function writeEndlessLog() {
    const log = new LegionLog();
    log.task('first', log.processor(), { start: 1000, stop: 2000 });
    const file = log.write(tempFolder());
    const before = log.bytes().length;
    log.add('MaxDimDesc', { max_dim: 3 });
    const record = log.bytes().subarray(before);
    const records = Buffer.alloc(MEMBER_BYTES - (MEMBER_BYTES % record.length), record);
    // Without some variety it would be refused at once, as a gzip bomb.
    const stride = RECORDS_PER_ODD_ONE * record.length;
    for (let at = record.length - 4, seed = 1; at < records.length; at += stride) {
        seed = (seed * 48271) % 2147483647;
        records[at] = seed % 251;
    }
    fs.appendFileSync(
        file,
        Buffer.concat(Array(MEMBERS).fill(zlib.gzipSync(records, { level: 1 }))),
    );
    return file;
}
