import { writeSync } from 'node:fs';
import { suite as uvuSuite } from 'uvu';
import * as uvuAssert from 'uvu/assert';

// uvu exits 0 after a forgotten run(), a hook that throws, or a thrown string. So tests are counted here,
// and the runner takes any that was registered and did not pass as failed.
const tally = { registered: 0, passed: 0, failedHooks: 0 };
process.on('exit', () => writeSync(1, `\ntally ${JSON.stringify(tally)}\n`));

function guarded(handler, onPass, onFail) {
  return async (context) => {
    try {
      await handler(context);
      onPass?.();
    } catch (error) {
      onFail?.(error);
      throw error instanceof Error ? error : new Error(`thrown: ${String(error)}`);
    }
  };
}

function hookFailed(error) {
  tally.failedHooks++;
  console.error(error);
}

/** A uvu suite with no `only` and no `skip`. */
export function suite(name) {
  const inner = uvuSuite(name);
  const test = (title, handler) => {
    tally.registered++;
    inner(
      title,
      guarded(handler, () => tally.passed++),
    );
  };
  return Object.assign(test, {
    before: (hook) => inner.before(guarded(hook, undefined, hookFailed)),
    after: (hook) => inner.after(guarded(hook, undefined, hookFailed)),
    run: () => inner.run(),
  });
}

export const assert = {
  ...uvuAssert,
  /** uvu takes a string as the failure message, and then checks nothing. */
  throws(action, pattern) {
    uvuAssert.instance(pattern, RegExp, 'assert.throws needs a RegExp');
    uvuAssert.throws(action, pattern);
  },
  async rejects(promise, pattern) {
    uvuAssert.match(await promise.then(() => 'it did not reject', String), pattern);
  },
};
