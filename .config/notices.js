import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const LEAD = 'The crd-migrate command holds code of these packages, under these licences.\n';

/** The licence of each package that has a file among `inputs`. One that has none stops the build. */
export function noticesFor(inputs) {
  const folders = new Set(inputs.flatMap((path) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? []));
  const notices = [...folders]
    .toSorted((a, b) => a.localeCompare(b))
    .map((folder) => {
      const { name, version } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
      const files = readdirSync(folder).filter((file) => /^(licen[cs]e|notice|copying)/i.test(file));
      if (files.length === 0) throw new Error(`${name} is bundled, and has no licence file`);
      const texts = files.map((file) => readFileSync(join(folder, file), 'utf8').trim());
      return `== ${name} ${version} ==\n\n${texts.join('\n\n')}\n`;
    });
  return [LEAD, ...notices].join('\n');
}
