// The starts of files in formats that critline names and cannot read, and what it should advise.

/** A field of a protocol buffer, with a small number or with content of under 128 bytes. */
function field(number, ...content) {
    if (typeof content[0] === 'number') return Buffer.of(number << 3, content[0]);
    const body = Buffer.concat(content.map((part) => Buffer.from(part)));
    return Buffer.concat([Buffer.of((number << 3) | 2, body.length), body]);
}

const packet = (time) => field(1, field(8, time), field(11, field(9, 1)), field(10, 1));
const file = (content, advice) => ({ bytes: Buffer.from(content, 'latin1'), advice });

export const FOREIGN_FILES = {
    perfetto: file(Buffer.concat([1, 2, 3].map(packet)), /Perfetto.*`traceconv json FILE/),
    xplane: file(field(1, field(1, 3), field(2, '/host:CPU')), /XPlane.*xspace_to_tool_data/),
    rocprofJson: file('{"rocprofiler-sdk-tool":[{"metadata":{}}]}', /rocprofv3.*format otf2/),
    rocprofv3Csv: file('"Kind","Correlation_Id","Start_Timestamp"\n', /rocprofv3.*format otf2/),
    rocprofCsv: file('Index,KernelName,gpu-id,queue-id\n', /rocprof.*results\.json/),
    hpctoolkitDatabase: file('HPCTOOLKITmeta\x04\x00', /HPCToolkit.*`hpcviewer`/),
    hpctoolkitTrace: file('HPCRUN-trace______01.01b', /HPCToolkit.*`critline record/),
    legionArchive: file('\xa5\x6aentry_info\xa1', /archive of legion_prof.*prof_\*\.gz/),
    sevenZip: file('7z\xbc\xaf\x27\x1c\x00\x04', /`7z x FILE`/),
    rar: file('Rar!\x1a\x07\x01\x00', /`unrar x FILE`/),
    lzma: file(`\x5d\0\0\x80\0${'\xff'.repeat(8)}\0`, /LZMA.*`xz -dc FILE/),
    splitZip: file('PK\x07\x08PK\x03\x04', /split zip.*`zip -s 0/),
    lz4: file('\x04\x22\x4d\x18\x64', /`lz4 -d FILE`/),
};
