// A `$NAME`, a `%s` or a concatenated value is to a string what an action is to a template. Written as one, it gets
// all that the template source does: it is kept byte for byte, and blocks the edit where its value would matter.

const ACTION = /(\{\{ inserted "(?:\\.|[^"\\])*"(?: \d+)? \}\})/;

/** `position` counts the `%s` and their like, which take their values in order, so that a new order reads back wrong. */
export function toAction(written: string, position?: number): string {
  return `{{ inserted ${JSON.stringify(written)}${position === undefined ? '' : ` ${position}`} }}`;
}

/** Puts each insertion back as it was written, and passes the text between them through `escape`. */
export function fromActions(text: string, escape: (plain: string) => string = (plain) => plain): string {
  const pieces = text.split(ACTION).map((piece, index) => {
    const isAction = index % 2 === 1;
    return isAction
      ? (JSON.parse(piece.slice(piece.indexOf('"'), piece.lastIndexOf('"') + 1)) as string)
      : escape(piece);
  });
  return pieces.join('');
}
