// Mirrors apimachinery: pkg/util/validation/validation.go.

export function isDns1123Label(text: string): boolean {
  return /^[a-z\d]([-a-z\d]{0,61}[a-z\d])?$/.test(text);
}

export function isDns1035Label(text: string): boolean {
  return isDns1123Label(text) && !/^\d/.test(text);
}

export function isDns1123Subdomain(text: string): boolean {
  return text.length <= 253 && text.split('.').every((label) => /^[a-z\d]([-a-z\d]*[a-z\d])?$/.test(label));
}

export function isLabelValue(text: string): boolean {
  return /^([a-z\d]([-\w.]{0,61}[a-z\d])?)?$/i.test(text);
}

/** The key of a label or an annotation. */
export function isQualifiedName(text: string): boolean {
  const [name = '', prefix, ...more] = text.split('/').toReversed();
  return more.length === 0 && name !== '' && isLabelValue(name) && (prefix === undefined || isDns1123Subdomain(prefix));
}
