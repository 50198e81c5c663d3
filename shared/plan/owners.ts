/** `@Ben` and `ben` are one owner. */
export const ownerKey = (name: string): string =>
  name.normalize("NFKC").trim().replace(/^@/, "").toLowerCase();

export const sameOwner = (a: string, b: string): boolean => ownerKey(a) === ownerKey(b);

/** The logins that someone with this full name is likely to have: `ana`, `anadiaz`, `ana-diaz`, `adiaz`. */
export function likelyLogins(fullName: string): string[] {
  const words = ownerKey(fullName)
    .normalize("NFKD")
    .replace(/\p{Mn}/gu, "")
    .split(/\s+/);
  const [first = "", last = ""] = [words[0], words.at(-1)];
  // "agent 2" is nobody's full name.
  if (words.length < 2 || !words.every((word) => /^[\p{L}'.-]{2,}$/u.test(word))) return [];
  const given = ownerKey(fullName).split(/\s/, 1);
  return [
    ...given,
    first,
    first.charAt(0) + last,
    ...["", "-", "_", "."].map((joint) => first + joint + last),
  ];
}

export const isNameOf = (fullName: string, login: string): boolean =>
  likelyLogins(fullName).includes(ownerKey(login));
