export function formatValue(value: number): string {
  const size = Math.abs(value);
  if (size !== 0 && (size < 1e-3 || size >= 1e7)) return value.toExponential(2).replace(/\.?0*e\+?/, 'e');
  return value.toLocaleString('en-US', Number.isInteger(value) ? {} : { maximumSignificantDigits: 5 });
}

export function formatRounded(value: number, digits = 3): string {
  return formatValue(Number(value.toPrecision(digits)));
}

export function formatInteger(value: number): string {
  return value.toLocaleString('en-US');
}
