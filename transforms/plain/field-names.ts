// How the user names fields in --quantity and --keep. A name with a leading dot is a whole path, and any other is the
// end of one. A map or a list stands for its values.

export function isNamedBy(names: readonly string[], field: string): boolean {
  const forms = [field, field.replace(/(\.\*|\[\*\])$/, '')].map(withoutIndexes);
  return names.map(withoutIndexes).some((name) => {
    if (name === '.') return field === '';
    return forms.some((form) => (name.startsWith('.') ? form === name : form.endsWith(`.${name}`)));
  });
}

function withoutIndexes(field: string): string {
  return field.replaceAll(/\[(\*|\d*)\]/g, '');
}
