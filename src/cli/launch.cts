#!/usr/bin/env node
// Starts the command or a worker from V8's code cache, which the build makes. Another version of Node compiles the bundle instead.
import fs = require('node:fs');
import path = require('node:path');
import vm = require('node:vm');

type Bundle = Record<'runCommand' | 'runWorker', () => void>;
type ModuleFunction = (module: { exports: Partial<Bundle> }, require: NodeJS.Require, filename: string) => void;

const filename = path.join(__dirname, 'bundle.js');
const cacheFile = path.join(__dirname, 'bundle.cache');
const writesCache = process.env.CRD_MIGRATE_WRITE_CODE_CACHE !== undefined;

// The bundle is one function, in ASCII.
const source = fs.readFileSync(filename).toString('latin1');
const script = new vm.Script(source, { filename, cachedData: writesCache ? undefined : fs.readFileSync(cacheFile) });
if (writesCache) process.on('exit', () => fs.writeFileSync(cacheFile, script.createCachedData()));

const bundle: { exports: Partial<Bundle> } = { exports: {} };
(script.runInThisContext() as ModuleFunction)(bundle, require, filename);
if (__filename.endsWith('-worker.js')) bundle.exports.runWorker?.();
else bundle.exports.runCommand?.();
