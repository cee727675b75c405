import { Command, Option } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { oneLine } from './reports/escape.js';
import { explain } from './explain-command.js';
import { migrateCommand, type MigrateFlags } from './migrate-command.js';
import { FORMATS } from './output.js';
import { verifyCommand, type VerifyFlags } from './verify-command.js';

const EXAMPLES = `
Examples:
  crd-migrate crd.yaml | kubectl apply -f -     one file, to standard output
  crd-migrate --diff .                          see what would change in a repository
  crd-migrate --write .                         change it
  crd-migrate --prune --include-v1 --samples objects.yaml --write .
                                                later, turn pruning on
  crd-migrate verify old.yaml new.yaml          check a migration made by hand
  crd-migrate verify --against HEAD             check the changes since the last commit
  crd-migrate verify --breaking --against "$(git merge-base origin/main HEAD)"
                                                fail a branch that breaks the API, even one that is behind main

Exit status: 0 done; 1 something needs a person, or --check found work; 2 usage, I/O or unreadable input.`;

const MERGE_BASE = `
To check a branch, compare with the merge base, or what main has gained since would look like your changes:
  crd-migrate verify --against "$(git merge-base origin/main HEAD)"`;

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function withSharedOptions(command: Command): Command {
  return command
    .option('--exact', 'permit no deliberate change')
    .option('--prune', 'let undeclared fields be dropped, as in a CRD written for v1')
    .option('--samples <path>', 'custom resources that must keep working (repeatable)', collect)
    .option('--allow <code>', 'accept an error of this code as a warning (repeatable)', collect)
    .option('--exclude <glob>', 'leave out paths, written as in .gitignore (repeatable)', collect)
    .option('--config <file>', 'exceptions and excluded paths, in place of .crd-migrate.yaml')
    .addOption(new Option('--format <format>', 'the form of the report').choices(FORMATS).default('text'))
    .option('--verbose', 'list every finding and file, and each edit with its reason');
}

export function createProgram(): Command {
  const program = new Command('crd-migrate')
    .description(
      'Rewrites CustomResourceDefinitions from apiextensions.k8s.io/v1beta1 to v1, and checks that no semantics were lost.',
    )
    .usage('[options] <file | - | path...>')
    .version(manifest.version)
    .enablePositionalOptions()
    .exitOverride()
    .configureOutput({
      outputError: (text, write) =>
        write(
          `crd-migrate: ${oneLine(
            text
              .replace(/^error: /, '')
              .trim()
              .replace('\n(', ' ('),
          )}\n`,
        ),
    })
    .addHelpText('after', EXAMPLES)
    .argument('[path...]', 'one file or - is printed; folders and several paths are only reported on')
    .option('--write', 'rewrite files in place')
    .option('--out-dir <dir>', 'write the results to this folder, and leave the originals')
    .option('--check', 'write nothing, and exit 1 if anything would change')
    .option('--diff', 'print a patch that git apply takes')
    .option('--no-build', 'do not check with helm or kustomize, even if they are installed');
  withSharedOptions(program)
    .option('--quantity <field>', 'make this field int-or-string, such as .spec.size (repeatable)', collect)
    .option('--keep <field>', 'with --prune, leave the undeclared fields under this field (repeatable)', collect)
    .option('--include-v1', 'apply --prune, --quantity, --pin-pruning and --transform to valid v1 CRDs too')
    .option('--pin-pruning', 'always write spec.preserveUnknownFields: false')
    .option('--skip <transform>', 'leave out a transform (repeatable)', collect)
    .option('--transform <module>', 'also run the transforms that this module exports (repeatable)', collect)
    .action(async (paths: string[], flags: MigrateFlags) => {
      if (paths.length === 0) program.help({ error: true });
      process.exitCode = await migrateCommand(paths, flags);
    });

  const verify = program
    .command('verify')
    .description('say how two sets of CRDs behave differently')
    .usage('[options] <before> <after>\n       crd-migrate verify [options] --against <rev> [path...]')
    .argument('[path...]', 'files or folders; CRDs are paired by name')
    .option('--against <rev>', 'compare the working tree with a git revision')
    .option('--breaking', 'pass the changes that are proven harmless to users')
    .option('--released <rev>', 'with --breaking, pass a change to what this git revision did not have yet')
    .option('--accept <reason>', 'with --breaking, add an exception for each failure to .crd-migrate.yaml')
    .option('--no-build', 'do not build with helm or kustomize, even if they are installed')
    .addHelpText('after', MERGE_BASE);
  withSharedOptions(verify).action(async (paths: string[], own: VerifyFlags) => {
    const flags = {
      ...program.opts<VerifyFlags>(),
      ...own,
      build: own.build && program.opts<VerifyFlags>().build,
      format: verify.getOptionValueSource('format') === 'default' ? program.opts<VerifyFlags>().format : own.format,
    };
    process.exitCode = await verifyCommand(paths, flags);
  });

  program
    .command('explain')
    .description('say what a finding means and what to do, or list all codes')
    .argument('[code]')
    .action((code: string | undefined) => void process.stdout.write(explain(code)));
  return program;
}
