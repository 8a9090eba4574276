const fs = require('node:fs');
const path = require('node:path');

const [SCRIPTS, PROGRAM] = process.platform === 'win32' ? ['Scripts', 'pwlint.exe'] : ['bin', 'pwlint'];
const ENVIRONMENTS = ['.venv', 'venv'];

/** The absolute path of the pwlint to run, or undefined. */
function locate({ setting, folders, isTrusted, searchPath, home }) {
  const bases = isTrusted ? folders : [];
  // A setting that leads nowhere is reported, not replaced by some other pwlint.
  const candidates = setting ? namedBy(setting, bases, home) : usualPlaces(bases, searchPath);
  return candidates.find(
    (file) => isProgram(file) && (isTrusted || !folders.some((folder) => comesFrom(folder, file))),
  );
}

function namedBy(setting, folders, home) {
  const file = setting.replace(/^~(?=[\\/])/, () => home);
  return path.isAbsolute(file) ? [file] : folders.map((folder) => path.join(folder, file));
}

function usualPlaces(folders, searchPath) {
  const environments = folders.flatMap((folder) => ENVIRONMENTS.map((name) => path.join(folder, name, SCRIPTS)));
  // A relative entry would depend on the folder that the editor was started in.
  const onPath = searchPath.split(path.delimiter).filter((entry) => path.isAbsolute(entry));
  return [...environments, ...onPath].map((folder) => path.join(folder, PROGRAM));
}

function isProgram(file) {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

// A link in the folder counts as much as a link into it: either way the folder chooses what runs.
function comesFrom(folder, file) {
  return spellings(folder).some((outer) => spellings(file).some((inner) => contains(outer, inner)));
}

function spellings(place) {
  return fs.existsSync(place) ? [place, fs.realpathSync.native(place)] : [place];
}

function contains(folder, file) {
  const way = path.relative(folder, file);
  return way.split(path.sep)[0] !== '..' && !path.isAbsolute(way);
}

module.exports = { locate, PROGRAM, SCRIPTS };
