// What ./bootstrap asks of apt, and what it leaves alone. It runs in an empty project, with a
// stand-in for apt, and with Debian's list of defaults kept in a folder of the test's own.
import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { findProgram, root, tempFolder } from '../support/paths.js';

const needsDebian = { skip: !findProgram('dpkg-deb') && 'this is not a Debian system' };

function write(file, text) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.rmSync(file, { force: true });
    fs.writeFileSync(file, text, { mode: 0o755 });
}

/** Every program of this machine, but for MPI's, apt's and conda's. */
function linkPrograms(bin) {
    fs.mkdirSync(bin);
    const taken = new Set();
    for (const folder of process.env.PATH.split(':').filter((each) => fs.existsSync(each))) {
        for (const name of fs.readdirSync(folder)) {
            if (/^(mpi|apt|conda$|(micro)?mamba$)/.test(name) || taken.has(name)) continue;
            taken.add(name);
            fs.symlinkSync(path.join(folder, name), path.join(bin, name));
        }
    }
}

/** A machine whose apt-get runs `apt`, and that has no omp-tools.h. */
function machine(apt) {
    const folder = tempFolder();
    const at = (name) => path.join(folder, name);
    const script = (name, body) => write(at(name), `#!/bin/sh\nhere='${folder}'\n${body}\n`);
    linkPrograms(at('bin'));
    script('bin/sudo', '[ "$1" = -n ] || exec "$@"');
    script('bin/apt-get', `echo "$*" >>"$here/apt.log"\n${apt}`);
    script('bin/apt-cache', 'printf "%s\\n" libomp-22-dev libomp-19-dev libomp-9-dev libomp-dev');
    script(
        'bin/update-alternatives',
        `exec ${findProgram('update-alternatives')} --quiet --log "$here/defaults.log" ` +
            '--altdir "$here/links" --admindir "$here/defaults" "$@"',
    );
    script('build-aux/find-omp-tools.sh', `exec sh '${root}/build-aux/find-omp-tools.sh' ompt`);
    script(
        'configure',
        `echo "header: $(sh ../build-aux/find-omp-tools.sh)" >>"$here/configure.log"
         echo "$LDFLAGS" >"$here/ldflags"
         echo all: >Makefile
         printf '#!/bin/sh\\n[ $# -eq 0 ] || exec ../configure\\n' >config.status
         chmod +x config.status`,
    );
    for (const name of ['links', 'defaults']) fs.mkdirSync(at(name));
    const empty = ['Makefile.in', 'apt.log', 'tests/run.js', 'package-lock.json'];
    for (const name of [...empty, 'node_modules/.installed-lock']) write(at(name), '');
    for (const name of ['bootstrap', 'build-aux/unpack-debs.sh'])
        fs.copyFileSync(path.join(root, name), at(name));

    const options = {
        encoding: 'utf8',
        env: { ...process.env, PATH: at('bin'), MPICC: '', CONDA_EXE: '', MAMBA_EXE: '' },
    };
    return {
        at,
        script,
        lines: (name) => fs.readFileSync(at(name), 'utf8').split('\n').filter(Boolean),
        shell(command) {
            const { status, stderr } = spawnSync('/bin/sh', ['-ec', command], {
                ...options,
                cwd: folder,
            });
            assert.equal(status, 0, stderr);
            return stderr;
        },
    };
}

/** What `build` asked for that has to do with OpenMP or MPI. */
const recorderRequests = (lines) => lines.filter((line) => /libomp|mpi/.test(line));

test('build takes omp-tools.h out of its package, and installs no MPI', needsDebian, () => {
    const { at, lines, shell } = machine('[ "$1" != download ] || cp "$here/omp.deb" .');
    write(at('omp/usr/lib/llvm-19/omp-tools.h'), 'ompt_callback_target_emi\n');
    write(at('omp/DEBIAN/control'), 'Package: omp\nVersion: 1\nArchitecture: all\n');
    execFileSync('dpkg-deb', ['--nocheck', '--build', at('omp')], { stdio: 'ignore' });
    shell('./bootstrap build; ./bootstrap build');
    assert.deepEqual(recorderRequests(lines('apt.log')), ['download libomp-19-dev']);
    assert.deepEqual(lines('configure.log'), [`header: ${at('build/ompt')}`]);
});

test('build goes on without omp-tools.h, says so, and does not try each time', needsDebian, () => {
    const { lines, shell } = machine('exit 100');
    assert.match(shell('./bootstrap build'), /OpenMP will not be recorded/);
    const requests = lines('apt.log');
    shell('./bootstrap build');
    assert.deepEqual(lines('apt.log'), requests);
});

test('build configures again for an MPI that is new on PATH, and only then', needsDebian, () => {
    const { lines, script, shell } = machine('exit 100');
    script('module/mpicc', '');
    shell('./bootstrap build; PATH=$PWD/module:$PATH ./bootstrap build');
    assert.equal(lines('configure.log').length, 2);
    shell('PATH=$PWD/module:$PATH ./bootstrap build; ./bootstrap build');
    assert.equal(lines('configure.log').length, 2);
});

test("test installs the other MPI, and keeps the user's as the default", needsDebian, () => {
    const offer = (name, rank) =>
        `cp /bin/true "$here/bin/mpirun.${name}"
         update-alternatives --install "$here/bin/mpirun" mpirun "$here/bin/mpirun.${name}" ${rank}`;
    const { at, lines, shell } = machine(
        `case $* in *openmpi-bin*) ${offer('openmpi', 50)} ;; esac`,
    );
    shell(`here=$PWD; ${offer('mpich', 40)}; ./bootstrap test`);
    assert.match(lines('apt.log').join('\n'), /install .* openmpi-bin/);
    assert.equal(path.basename(fs.realpathSync(at('bin/mpirun'))), 'mpirun.mpich');
});

const pcFile = (version) => `libdir=/usr/lib\nName: it\nDescription: it\nVersion: ${version}\n`;

/** As `machine`, for a user who may not use sudo. Its SQLite has that version, or is not there. */
function cluster(apt, sqliteVersion) {
    const made = machine(apt);
    const { at, script } = made;
    script('bin/id', 'echo 1000');
    script('bin/sudo', '[ "$1" = -n ] || echo "$*" >>"$here/apt.log"; exit 1');
    script('bin/pkg-config', `PKG_CONFIG_LIBDIR=$here/pc exec ${findProgram('pkg-config')} "$@"`);
    const table = fs.readFileSync(at('bootstrap'), 'utf8');
    for (const [, name] of table.matchAll(/^library ([^: ]+)/gm))
        write(at(`pc/${name}.pc`), pcFile(99));
    if (sqliteVersion) write(at('pc/sqlite3.pc'), pcFile(sqliteVersion));
    else fs.rmSync(at('pc/sqlite3.pc'));
    write(at('build/ompt/tried'), '');
    return made;
}

test('without root, build unpacks what is missing, and only once', needsDebian, () => {
    const { at, lines, shell } = cluster(
        'case $1 in --simulate) echo Inst libsqlite3-dev ;; download) cp "$here/sql.deb" . ;; esac',
    );
    const lib = `usr/lib/${execFileSync('cc', ['-print-multiarch'], { encoding: 'utf8' }).trim()}`;
    write(at(`sql/${lib}/pkgconfig/sqlite3.pc`), pcFile('3.37.2'));
    fs.symlinkSync('libc.so.6', at(`sql/${lib}/libsqlite3.so`));
    write(at('sql/DEBIAN/control'), 'Package: sql\nVersion: 1\nArchitecture: all\n');
    execFileSync('dpkg-deb', ['--nocheck', '--build', at('sql')], { stdio: 'ignore' });
    shell('./bootstrap build; ./bootstrap build');

    assert.deepEqual(lines('apt.log').slice(1), ['download libsqlite3-dev']);
    const local = at(`build/local/debs/${lib}`);
    assert.ok(lines('ldflags')[0].includes(`-rpath,${local}`));
    assert.equal(
        lines(`build/local/debs/${lib}/pkgconfig/sqlite3.pc`)[0],
        `libdir=${at('build/local/debs/usr/lib')}`,
    );
    assert.ok(fs.existsSync(`${local}/libsqlite3.so`), "the link leads to the system's file");
});

test('where a library is too old, build turns to conda, or says what to run', needsDebian, () => {
    const { at, lines, script, shell } = cluster('', '3.26.0');
    const told = shell('! ./bootstrap build');
    assert.match(told, /sqlite3 \(library\), 3\.34 or later/);
    assert.match(told, /put conda or micromamba on PATH[^]*\.\/bootstrap static && scp /);

    write(at('new.pc'), pcFile('3.50.0'));
    script(
        'bin/conda',
        `echo "$*" >>"$here/conda.log"
         mkdir -p "$4/bin" "$4/lib/pkgconfig" && cp "$here/new.pc" "$4/lib/pkgconfig/sqlite3.pc"`,
    );
    shell('./bootstrap build; ./bootstrap build');
    assert.match(lines('conda.log').join('\n'), /^create .* -c conda-forge .*libsqlite .*$/);
    assert.ok(lines('ldflags')[0].includes(`-rpath,${at('build/local/conda/lib')}`));
});
