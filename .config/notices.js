import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const LEAD = 'The crd-migrate command holds code of these packages, under these licences.\n';

/** The licence of each package that has a file among `inputs`. One that has none stops the build. */
export function noticesFor(inputs) {
  const directories = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...directories]
    .toSorted((a, b) => a.localeCompare(b))
    .map((directory) => {
      const { name, version } = JSON.parse(readFileSync(join(directory, 'package.json'), 'utf8'));
      const files = readdirSync(directory).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
      if (files.length === 0) throw new Error(`${name} is bundled, and has no licence file`);
      const texts = files.map((file) => readFileSync(join(directory, file), 'utf8').trim());
      return `== ${name} ${version} ==\n\n${texts.join('\n\n')}\n`;
    });
  return [LEAD, ...notices].join('\n');
}
