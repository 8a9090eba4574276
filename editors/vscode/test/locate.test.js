const assert = require('node:assert/strict');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { afterEach, beforeEach, test } = require('node:test');
const { locate, PROGRAM, SCRIPTS } = require('../src/locate');

let home;
beforeEach(() => (home = fs.mkdtempSync(path.join(os.tmpdir(), 'pwlint-'))));
afterEach(() => fs.rmSync(home, { recursive: true }));

const at = (...parts) => path.join(home, ...parts);

function install(folder, mode = 0o755) {
  fs.mkdirSync(at(folder), { recursive: true });
  fs.writeFileSync(at(folder, PROGRAM), '', { mode });
  return at(folder, PROGRAM);
}

function find(changes) {
  return locate({ setting: '', folders: [at('shop')], isTrusted: true, searchPath: at('bin'), home, ...changes });
}

test('the setting wins over the environment, and that over the PATH', () => {
  assert.equal(find(), undefined);
  for (const folder of ['bin', `shop/venv/${SCRIPTS}`, `shop/.venv/${SCRIPTS}`]) {
    assert.equal(install(folder), find());
  }
  const setting = install('tools');
  assert.equal(find({ setting }), setting);
});

test('a setting can start at the home folder or at any workspace folder', () => {
  assert.equal(install('tools'), find({ setting: `~/tools/${PROGRAM}` }));
  assert.equal(install('admin/env'), find({ setting: `env/${PROGRAM}`, folders: [at('shop'), at('admin')] }));
});

test('a wrong setting does not fall back to the PATH', () => {
  install('bin');
  assert.equal(find({ setting: at('nowhere') }), undefined);
  assert.equal(find({ setting: at('bin') }), undefined);
});

test('a file that cannot be run is passed over', { skip: process.platform === 'win32' }, () => {
  install(`shop/.venv/${SCRIPTS}`, 0o644);
  assert.equal(install('bin'), find());
});

test('a relative entry of the PATH is passed over', () => {
  install('bin');
  assert.equal(find({ searchPath: path.relative('.', at('bin')) }), undefined);
});

test('nothing in an untrusted workspace is chosen', () => {
  const inside = install(`shop/.venv/${SCRIPTS}`);
  const beside = install('shop-tools');
  const searchPath = [inside, beside].map((file) => path.dirname(file)).join(path.delimiter);
  assert.equal(find({ isTrusted: false, searchPath }), beside);
  assert.equal(find({ isTrusted: false, setting: inside }), undefined);
  assert.equal(find({ isTrusted: false, setting: `../shop-tools/${PROGRAM}` }), undefined);
});

test('links into and out of an untrusted workspace are passed over', () => {
  install('shop/tools');
  install(`elsewhere/${SCRIPTS}`);
  fs.symlinkSync(at('shop/tools'), at('bin'), 'junction');
  fs.symlinkSync(at('elsewhere'), at('shop/.venv'), 'junction');
  assert.equal(find({ isTrusted: false }), undefined);
});
