import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { stringify } from 'yaml';
import { fromYaml } from './crds.js';
import { scratch } from './files.js';

// Each form in which a file can hold a CRD: how a text is written into it, and how its own language reads it back.
// Where a text says INSERTED, forms with `insertion` put a value there that is example.com at run time.

const indented = (text, margin) => text.replaceAll(/^(?=.)/gm, margin);
const inShell = (text) => text.replaceAll(/[\\$`]/g, '\\$&');
const inGo = (text) => text.replaceAll('`', '` + "`" + `');
const inPython = (text) => text.replaceAll(/[\\"]/g, '\\$&');
const withBraces = (text) => inPython(text).replaceAll(/[{}]/g, '$&$&');
const inJavaScript = (text) => text.replaceAll(/[\\`$]/g, '\\$&');
const inTerraform = (text) => text.replaceAll(/([$%])\{/g, '$1$1{');
const goProgram = (call) =>
  `package main\n\nimport "fmt"\n\n// A backtick (\`) in a comment.\nvar group = "example.com"\n\nfunc main() {\n\t${call}\n}\n`;
const configMap = (text, options) => stringify({ apiVersion: 'v1', kind: 'ConfigMap', data: { crd: text } }, options);

const runWith =
  (program, ...args) =>
  (name, text) => {
    const cwd = scratch({ [name]: text });
    const { stdout, stderr, status } = spawnSync(program, [...args, join(cwd, name)], { cwd, encoding: 'utf8' });
    if (status !== 0) throw new Error(`${program} failed: ${stderr}\n${text}`);
    return stdout;
  };

function runTerraform(name, text) {
  const cwd = scratch({ [name]: text });
  const env = { ...process.env, CHECKPOINT_DISABLE: '1' };
  const { stdout } = spawnSync('terraform', ['console'], {
    cwd,
    env,
    input: 'base64encode(local.crd)',
    encoding: 'utf8',
  });
  return Buffer.from(JSON.parse(stdout), 'base64').toString();
}

const shell = { name: 'install.sh', program: 'sh', read: runWith('sh') };
const python = { name: 'crds.py', program: 'python3', read: runWith('python3') };
const javascript = { name: 'crds.mjs', read: runWith(process.execPath) };
const go = { name: 'crds.go', program: 'go', isSlow: true, read: runWith('go', 'run') };
const terraform = { name: 'main.tf', program: 'terraform', isSlow: true, read: runTerraform };
const yaml = { name: 'config.yaml', read: (_name, text) => fromYaml(text)[0].data.crd };

export const HOSTS = {
  'a quoted heredoc': { ...shell, write: (text) => `# it's a script\ncat <<'EOF'\n${text}EOF\n` },
  'a heredoc': {
    ...shell,
    insertion: '${GROUP}',
    write: (text) => `GROUP=example.com\ncat <<EOF | cat\n${inShell(text)}EOF\n`,
  },
  'a heredoc with tabs, in a substitution': {
    ...shell,
    insertion: '$(echo "example.com")',
    write: (text) => `crd="$(\n\tcat <<-EOF\n${indented(inShell(text), '\t')}\tEOF\n)"\nprintf '%s\\n' "$crd"\n`,
  },
  'a Terraform heredoc': {
    ...terraform,
    insertion: '${lower("EXAMPLE.com")}',
    write: (text) => `locals {\n  crd = <<-EOT\n${indented(inTerraform(text), '    ')}  EOT\n}\n`,
  },
  'a Go string': { ...go, insertion: '` + group + `', write: (text) => goProgram(`fmt.Print(\`${inGo(text)}\`)`) },
  'a Go format': {
    ...go,
    insertion: '%[1]s',
    write: (text) => goProgram(`fmt.Printf(\`\n${inGo(text).replaceAll('%', '%%')}\`, group)`),
  },
  'a Python string': {
    ...python,
    write: (text) => `import textwrap\nprint(textwrap.dedent("""\\\n${indented(inPython(text), '    ')}    """))\n`,
  },
  'a Python f-string': {
    ...python,
    insertion: '{group}',
    write: (text) => `group = 'example.com'\nprint(f"""\n${withBraces(text)}""")\n`,
  },
  'a Python format': {
    ...python,
    insertion: '{0}',
    write: (text) => `CRD = """\n${withBraces(text)}"""\nprint(CRD.format('example.com'))\n`,
  },
  'a JavaScript template': {
    ...javascript,
    insertion: '${`example.${"com"}`}',
    write: (text) => `console.log(\`\n${inJavaScript(text)}\`);\n`,
  },
  'a literal block': { ...yaml, write: (text) => configMap(text, { blockQuote: 'literal' }) },
  'a folded block': { ...yaml, write: (text) => configMap(text, { blockQuote: 'folded' }) },
  'a quoted YAML string': { ...yaml, write: (text) => configMap(text, { blockQuote: false }) },
  'a JSON string': { ...yaml, name: 'config.json', write: (text) => JSON.stringify({ data: { crd: text } }) },
  'a heredoc in a literal block': {
    name: 'job.yaml',
    program: 'sh',
    insertion: '$GROUP',
    write: (text) => configMap(`GROUP=example.com\ncat <<EOF\n${inShell(text)}EOF\n`, { blockQuote: 'literal' }),
    read: (name, text) => shell.read(shell.name, yaml.read(name, text)),
  },
};

export function isInstalled({ program }) {
  return !program || spawnSync('sh', ['-c', 'command -v "$0"', program]).status === 0;
}

export function embed({ write, insertion = 'example.com' }, text) {
  return write(text).replaceAll('INSERTED', () => insertion);
}
