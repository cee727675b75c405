/** Scalars with what kubectl makes of them. The cluster suite checks this table against kubectl. */
export const SCALARS = [
  ...['y', 'Y', 'yes', 'On', 'TRUE'].map((text) => [text, true]),
  ...['n', 'No', 'off', 'OFF', 'false'].map((text) => [text, false]),
  ...['~', 'null', 'NULL', ''].map((text) => [text, null]),
  ...['yES', 'nULL', '1:30', '2001-01-01', '=', '1e', '_1', '1e400', '._5', '1.2.3'].map((text) => [text, text]),
  ...Object.entries({
    '0777': 511,
    '0o17': 15,
    '089': 89,
    '1_000': 1000,
    '0x1F': 31,
    '-0b11': -3,
    '+1': 1,
    '1e3': 1000,
    '1.': 1,
    '.5': 0.5,
    '1_0.5': 10.5,
  }),
  ...Object.entries({ '!!str 1': '1', '!!int "1"': 1, '!other 1': '1', '!!binary YQ==': 'a', "'on'": 'on' }),
];
