import { readFileSync } from 'node:fs';
import { migrate, verify } from 'crd-migrate';

const before = readFileSync('examples/crontab/crd.yaml', 'utf8');
const result = migrate(before, { exact: true });
console.log(result.status);

const byHand = readFileSync('examples/crontab/by-hand.yaml', 'utf8');
for (const { code, field } of verify(before, byHand).findings) console.log(code, field ?? '');
