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

/** Every program of this machine, but for MPI's and apt's. */
function linkPrograms(bin) {
    fs.mkdirSync(bin);
    const taken = new Set();
    for (const folder of process.env.PATH.split(':').filter((each) => fs.existsSync(each))) {
        for (const name of fs.readdirSync(folder)) {
            if (/^(mpi|apt)/.test(name) || taken.has(name)) continue;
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
    script('bin/sudo', 'exec "$@"');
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
         echo all: >Makefile
         printf '#!/bin/sh\\n[ $# -eq 0 ] || exec ../configure\\n' >config.status
         chmod +x config.status`,
    );
    for (const name of ['links', 'defaults']) fs.mkdirSync(at(name));
    const empty = ['Makefile.in', 'apt.log', 'tests/run.js', 'package-lock.json'];
    for (const name of [...empty, 'node_modules/.installed-lock']) write(at(name), '');
    fs.copyFileSync(path.join(root, 'bootstrap'), at('bootstrap'));

    const options = { encoding: 'utf8', env: { ...process.env, PATH: at('bin'), MPICC: '' } };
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
