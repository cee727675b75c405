/** `import()`, in a file that stays outside the bundle: code that V8 takes from its cache cannot import. */
export function importModule<Module>(specifier: string): Promise<Module> {
  return import(specifier) as Promise<Module>;
}
