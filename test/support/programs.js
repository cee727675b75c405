import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { findProgram } from '../../src/files/programs.ts';
import { scratch } from './files.js';

const GIT = findProgram('git');

/** A directory for the PATH that has git, and a stand-in for each program that is given as a shell script. */
export function binWith(scripts = {}) {
  const bin = scratch(
    Object.fromEntries(
      Object.entries(scripts).map(([name, body]) => [name, `#!/bin/sh\nPATH=/usr/bin:/bin\n${body}\n`]),
    ),
  );
  for (const name of Object.keys(scripts)) chmodSync(join(bin, name), 0o755);
  if (!scripts.git) symlinkSync(GIT, join(bin, 'git'));
  return bin;
}

/** Prints a chart's crds/ and templates/. It knows `{{ .Values.size }}`, and one `if` around a whole template. */
export const HELM = `cd "$3"
size=$(sed -n 's/^size: //p' values.yaml 2>/dev/null)
for file in crds/*.yaml templates/*.yaml; do
  [ -f "$file" ] || continue
  grep -q '{{- if' "$file" && ! grep -q '{{- end' "$file" && { echo "Error: parse error at (c/$file:1)" >&2; exit 1; }
  grep -q '{{ required' "$file" && { echo "Error: execution error at (c/$file:2:3): hunter2" >&2; exit 1; }
  grep -q 'if .Values.on' "$file" && ! grep -q '^"on": true' values.yaml && case "$*" in *--set=on=true*) ;; *) continue;; esac
  grep -q 'if .Capabilities' "$file" && case "$*" in *example.com/v1*) ;; *) continue;; esac
  grep -q 'if .Release.IsUpgrade' "$file" && case "$*" in *--is-upgrade*) ;; *) continue;; esac
  grep -q 'if semverCompare "<1.30' "$file" && case "$*" in *=v1.2[0-9].*) ;; *) continue;; esac
  case $file in crds/*) name=$file;; *) name=c/$file;; esac
  printf -- '---\\n# Source: %s\\n' "$name"
  sed -e '/^{{- /d' -e "s/{{ .Values.size }}/$size/" "$file"
done`;

/** Runs `action` in a directory, with nothing but `bin` on the PATH. */
export async function inDirectory(cwd, bin, action, env = {}) {
  const [home, before] = [process.cwd(), { ...process.env }];
  process.chdir(cwd);
  Object.assign(process.env, { PATH: bin }, env);
  try {
    return await action();
  } finally {
    for (const name of Object.keys(env)) delete process.env[name];
    Object.assign(process.env, before);
    process.chdir(home);
  }
}

/** As "file:line code". */
export function errorsIn({ files }, severity = 'error') {
  return files
    .flatMap(({ path, findings }) =>
      findings
        .filter((each) => each.severity === severity)
        .map(({ line, code }) => `${path}${line ? `:${line}` : ''} ${code}`),
    )
    .toSorted();
}
