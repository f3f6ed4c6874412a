// Reads what Legion's viewer is sent: CBOR that is packed with zstd. Needs the program `zstd`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';

const utf8 = new TextDecoder('utf-8', { fatal: true });

/** A float, which the viewer does not take an integer for. */
export class Float {
    constructor(value) {
        this.value = value;
    }
}

function halfFloat(bits) {
    const [sign, exponent, fraction] = [bits >> 15 ? -1 : 1, (bits >> 10) & 31, bits & 1023];
    return sign * (exponent ? 1024 + fraction : 2 * fraction) * 2 ** (exponent - 25);
}

/** The values that stand one after another. An integer is a BigInt only if it has to be. */
function decodeAll(bytes) {
    let at = 0;
    function readArgument(size) {
        at += size;
        if (size < 8) return bytes.readUIntBE(at - size, size);
        const large = bytes.readBigUInt64BE(at - size);
        return large > Number.MAX_SAFE_INTEGER ? large : Number(large);
    }
    function readValue() {
        const [major, extra] = [bytes[at] >> 5, bytes[at++] & 31];
        assert.ok(extra < 28, 'a value of indefinite length');
        const argument = extra < 24 ? extra : readArgument(1 << (extra - 24));
        if (major === 0) return argument;
        if (major === 1) return typeof argument === 'bigint' ? -1n - argument : -1 - argument;
        if (major === 3) return utf8.decode(bytes.subarray(at, (at += argument)));
        if (major === 4) return Array.from({ length: argument }, readValue);
        if (major === 5) {
            const members = {};
            for (let left = argument; left > 0; left--) members[readValue()] = readValue();
            return members;
        }
        assert.equal(major, 7);
        if (extra === 25) return new Float(halfFloat(argument));
        if (extra === 26) return new Float(bytes.readFloatBE(at - 4));
        if (extra === 27) return new Float(bytes.readDoubleBE(at - 8));
        return { 20: false, 21: true, 22: null }[extra];
    }
    const values = [];
    while (at < bytes.length) values.push(readValue());
    return values;
}

/** The value in each of a list of bodies. */
export function decodeBodies(bodies) {
    const input = Buffer.concat(bodies);
    const values = decodeAll(execFileSync('zstd', ['-dc'], { input, maxBuffer: 2 ** 30 }));
    assert.equal(values.length, bodies.length);
    return values;
}
