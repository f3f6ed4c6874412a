// Chrome traces with every phase, container and repair.
const EVENTS = String.raw`{"ph":"M","name":"thread_name","pid":1,"tid":2,"args":{"name":"m\u00e4in"}}
{"ph":"M","name":"process_sort_index","pid":1,"args":{"sort_index":-3}}
{"ph":"X","name":"a\ud83d\ude00","cat":"c","pid":1,"tid":2,"ts":1.5,"dur":"9e1","args":{"x":[1,{"y":nan}],"p":"C:\dir",}}
{"ph":"B","name":"b","pid":1,"tid":2,"ts":2,"args":{"k":1},"bind_id":"0x1","flow_out":true}
{"ph":"s","name":"f","id":1,"pid":1,"tid":2,"ts":3}
{"ph":"E","pid":1,"tid":2,"ts":4,"args":{"k":-inf}}
{"ph":"f","name":"f","id":1,"bp":"e","pid":"gpu","tid":7,"ts":6}
{"ph":"X","name":"k","pid":"gpu","tid":7,"ts":6,"dur":2,"bind_id":"0x1","flow_in":true}
{"ph":"b","name":"load","cat":"io","id2":{"local":1},"pid":1,"ts":5}
{"ph":"e","name":"load","cat":"io","id2":{"local":1},"pid":1,"ts":8}
{"ph":"C","name":"heap","pid":1,"ts":5,"args":{"used":"4.5","free":7}}
{"ph":"i","name":"mark","pid":1,"tid":2,"ts":7,"s":"g"}`;

// Events that are not JSON.
const MENDED = String.raw`{"name":"{"mode": "fast", "n": 2}(7): run","ph":"X","ts":12,5,"dur":"300,25"}
{"ph":"X","name":"T("a", "b")
(1): 5" disk","pid":4,100,"ts":1,712,500.5,"dur":1,250,,"args":{"in":["",""a"",,1],"d":"C:\temp\"}}
{"ph":"C","name":"heap" "ts":1.712.500,25,"args":{"used":1,5e+03,"free":1'024,"a": ,"b":undefined,"c":${'x'.repeat(128)}}}
{"ph":"X","name":"C:\Users\tom\u00e4","ts":0.000,"dur":0.000}`;

export function chromeSeeds() {
    const list = EVENTS.replaceAll('\n', ',\r\n');
    const whole = `{"distributedInfo":{"rank":1},"traceEvents":[${list},{}],"beginningOfTime":17e14}`;
    return [
        Buffer.from(whole),
        Buffer.from(`\ufeff[${list},`),
        Buffer.from(EVENTS),
        Buffer.from(MENDED),
        Buffer.from(`[,${MENDED.replaceAll('}\n{', '}\n,{')}]`, 'utf16le'),
        Buffer.from(
            `{"baseTimeNanoseconds":7,000,000,"samples":[{"ts":1},{}],"traceEvents":[${MENDED}]}`,
        ),
        Buffer.from(`\ufeff[${list}]`, 'utf16le'),
    ];
}
