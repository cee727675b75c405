import { Command, Option, InvalidArgumentError } from 'commander';
import manifest from '../../package.json' with { type: 'json' };
import { oneLine } from '../report/formats/escape.js';
import { explain } from './explain-command.js';
import { migrateCommand, type MigrateFlags } from './migrate-command.js';
import { impactCommand, validateCommand, type ImpactFlags, type ValidateFlags } from './object-commands.js';
import { FORMATS } from './output.js';
import { print } from './terminal.js';
import { verifyCommand, type VerifyFlags } from './verify-command.js';

const EXAMPLES = `
Migrate from v1beta1 to v1:
  crd-migrate crd.yaml | kubectl apply -f -     one file, to standard output
  crd-migrate --diff .                          see what would change in a repository
  crd-migrate --write .                         change it
  crd-migrate verify old.yaml new.yaml          check a migration made by hand
Check for breaking changes:
  crd-migrate verify --breaking --against "$(git merge-base origin/main HEAD)"
Validate custom resources offline:
  crd-migrate validate --crds crds/ .
See what an upgrade does to the custom resources in a cluster:
  crd-migrate impact --cluster crds/

Exit status: 0 done; 1 something needs a person, or --check found work; 2 usage, I/O or unreadable input.`;

const MERGE_BASE = `
To check a branch, compare with the merge base, or what main has gained since would look like your changes:
  crd-migrate verify --against "$(git merge-base origin/main HEAD)"`;

const AS_WRITTEN = 'judge files as they are written, and skip patches and templates';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

function withSharedOptions(command: Command): Command {
  return withReportOptions(command)
    .option('--exact', 'permit no deliberate change')
    .option('--prune', 'let undeclared fields be dropped, as in a CRD written for v1')
    .option('--samples <path>', 'custom resources that must keep working (repeatable)', collect);
}

function withReportOptions(command: Command): Command {
  return command
    .option('--allow <code>', 'accept an error of this code as a warning (repeatable)', collect)
    .option('--exclude <glob>', 'leave out paths, written as in .gitignore (repeatable)', collect)
    .option('--config <file>', 'exceptions and excluded paths, in place of .crd-migrate.yaml')
    .addOption(new Option('--format <format>', 'the form of the report').choices(FORMATS).default('text'))
    .option('--verbose', 'list every finding and file, and each edit with its reason');
}

function kubeVersionOption(): Option {
  return new Option(
    '--kube-version <release>',
    'judge by this Kubernetes release or range, such as 1.29 or 1.25..1.34',
  );
}

/** Flags may stand before the name of a command too. */
function flagsOf<Flags>(command: Command): Flags {
  const given = Object.entries(command.opts()).filter(([key]) => command.getOptionValueSource(key) !== 'default');
  return { ...command.parent?.opts(), ...Object.fromEntries(given) } as Flags;
}

export function createProgram(): Command {
  const program = migrationProgram();
  addVerify(program);
  addObjectCommands(program);
  program
    .command('explain')
    .description('explain what a finding means and what to do, or list all codes')
    .argument('[code]')
    .action((code: string | undefined) => print(explain(code)));
  return program;
}

function migrationProgram(): Command {
  const program = new Command('crd-migrate')
    .description(
      'Rewrites CustomResourceDefinitions from apiextensions.k8s.io/v1beta1 to v1, and checks that no semantics were lost. Also finds breaking changes, validates custom resources offline, and predicts what an upgrade does to them.',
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
    .argument('[path...]', 'one file or - is printed; directories and several paths are only reported on')
    .option('--write', 'rewrite files in place')
    .option('--out-dir <dir>', 'write the results to this directory, and leave the originals')
    .option('--check', 'write nothing, and exit 1 if anything would change')
    .option('--diff', 'print a patch for git apply')
    .option('--no-build', 'do not check with helm or kustomize, even if they are installed');
  withSharedOptions(program)
    .option('--infer', 'declare the types of the fields that the samples hold and the schema lacks')
    .option('--quantity <field>', 'make this field int-or-string, such as .spec.size (repeatable)', collect)
    .option('--keep <field>', 'with --prune, leave the undeclared fields under this field (repeatable)', collect)
    .option('--include-v1', 'apply --prune, --infer, --quantity, --pin-pruning and --transform to valid v1 CRDs too')
    .option('--pin-pruning', 'always write spec.preserveUnknownFields: false')
    .option('--skip <transform>', 'leave out a transform (repeatable)', collect)
    .option('--transform <module>', 'also run the transforms that this module exports (repeatable)', collect)
    .action(async (paths: string[], flags: MigrateFlags) => {
      if (paths.length === 0) program.help({ error: true });
      process.exitCode = await migrateCommand(paths, flags);
    });
  return program;
}

function addVerify(program: Command): void {
  const verify = program
    .command('verify')
    .description('compare two sets of CRDs, or with --breaking check for breaking changes')
    .usage('[options] <before> <after>\n       crd-migrate verify [options] --against <rev> [path...]')
    .argument('[path...]', 'files or directories; CRDs are paired by name')
    .option('--against <rev>', 'compare the working tree with a git revision', revision)
    .option('--breaking', 'fail only a breaking change, and pass those that are proven harmless')
    .option(
      '--released <rev>',
      'with --breaking, pass a change to what this revision, or the last tag like v*, did not have',
    )
    .option('--accept <reason>', 'with --breaking, add an exception for each failure to .crd-migrate.yaml')
    .option('--summary <file>', 'also append the Markdown report to this file')
    .option('--no-build', 'do not build with helm or kustomize, even if they are installed')
    .option('--infer', 'let the types pass that a migration with --infer adds')
    .addOption(kubeVersionOption())
    .addHelpText('after', MERGE_BASE);
  withSharedOptions(verify).action(async (paths: string[]) => {
    process.exitCode = await verifyCommand(paths, flagsOf<VerifyFlags>(verify));
  });
}

function addObjectCommands(program: Command): void {
  const validate = program
    .command('validate')
    .description('validate CRDs and custom resources offline, like a server-side dry run')
    .argument('<path...>', 'files, directories, or - for standard input')
    .option('--crds <path>', 'CRDs to validate against, which win over copies among the paths (repeatable)', collect)
    .option('--require-crds', 'fail on a custom resource whose CRD is not known')
    .option('--no-build', AS_WRITTEN)
    .option('--against <rev>', 'validate as an update whatever this git revision had too', revision)
    .addOption(kubeVersionOption());
  withReportOptions(validate).action(async (paths: string[]) => {
    process.exitCode = await validateCommand(paths, flagsOf<ValidateFlags>(validate));
  });

  const impact = program
    .command('impact')
    .description('predict what applying new CRDs does to the stored custom resources')
    .usage('[options] <live> <new> --objects <path>\n       crd-migrate impact [options] --cluster <new>')
    .argument('[path...]', 'the CRDs that the cluster has, and those to apply')
    .option(
      '--objects <path>',
      'the stored custom resources, as `kubectl get -o yaml` exports them (repeatable)',
      collect,
    )
    .option('--no-build', AS_WRITTEN)
    .option('--cluster', 'read the live CRDs and their custom resources with `kubectl get`')
    .option('--context <name>', 'with --cluster, the kubectl context in place of the current one')
    .addOption(kubeVersionOption());
  withReportOptions(impact).action(async (paths: string[]) => {
    process.exitCode = await impactCommand(paths, flagsOf<ImpactFlags>(impact));
  });
}

/** The shell gives an empty one where `$(git merge-base …)` has failed. */
function revision(text: string): string {
  if (text === '') throw new InvalidArgumentError('It is empty. Did `git merge-base` fail, as in a shallow clone?');
  return text;
}
