// Mirrors apimachinery: pkg/version/helpers.go.
import orderBy from 'lodash/orderBy.js';
import type { Crd, Version } from './definition.js';

const KUBE_VERSION = /^v(\d+)(?:(alpha|beta)(\d+))?$/;
const STAGES = ['alpha', 'beta', 'stable'];

/** The served version that kubectl uses: stable before beta before alpha, then the highest, then any other name. */
export function preferredVersion({ versions }: Crd): Version | undefined {
  const ranked = versions
    .filter(({ served }) => served)
    .map((version) => {
      const [isKubeVersion, major = 0, stage = 'stable', minor = 0] = KUBE_VERSION.exec(version.name) ?? [];
      return { version, stage: isKubeVersion ? STAGES.indexOf(stage) : -1, major: Number(major), minor: Number(minor) };
    });
  return orderBy(ranked, ['stage', 'major', 'minor', 'version.name'], ['desc', 'desc', 'desc', 'asc'])[0]?.version;
}
