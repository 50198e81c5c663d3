/**
 * A line that starts with `/project`, in any letter case or width. A comment without one needs no
 * further look, so hosts test this before they spend a request.
 */
export const COMMAND_LINE = /^[ \t\u00A0\u3000\uFEFF]{0,8}[/／](?:project|ｐｒｏｊｅｃｔ)(?![!-~])/im;
