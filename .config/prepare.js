// In a global install from a git URL, which is how pre-commit installs the hook, npm leaves out what the build needs.
import { execSync } from 'node:child_process';
import { existsSync } from 'node:fs';

if (!existsSync('node_modules/typescript')) {
  const install = 'npm ci --global=false --location=project --include=dev --ignore-scripts --no-audit --no-fund';
  execSync(install, { stdio: ['ignore', 'ignore', 'inherit'] });
}
await import('./build.js');
