/** `matlab:2,ansys`, as `Licenses=` and `-L` have it. A name that comes twice adds up; null if it is malformed. */
export function parseLicences(text: string): Map<string, number> | null {
  const licences = new Map<string, number>();
  for (const item of text.split(/[,;]/).filter(Boolean)) {
    const [, name, count = '1'] = /^([^\s:=]+)(?:[:=](\d{1,10}))?$/.exec(item) ?? [];
    if (name === undefined) return null;
    if (Number(count) > 0) licences.set(name, (licences.get(name) ?? 0) + Number(count));
  }
  return licences;
}
