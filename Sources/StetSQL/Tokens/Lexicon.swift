/// The ways in which engines differ in quoting, commenting and the outline of a statement.
package struct Lexicon: Sendable {
  /// Whether `` `name` `` is a quoted name.
  let quotesNamesInBackticks: Bool
  /// Whether `[name]` is a quoted name. If not, brackets are symbols around the items of an array.
  let quotesNamesInBrackets: Bool
  /// Whether `E'…'` is a string in which a backslash escapes.
  let hasEscapeStrings: Bool
  /// Whether `$tag$…$tag$` is a string.
  let hasDollarQuotes: Bool
  /// Whether `::` is one symbol, a cast.
  let hasDoubleColonCasts: Bool
  /// Whether `/* a /* b */ c */` is one comment.
  let nestsComments: Bool
  /// Whether a carriage return ends a `--` comment, as a line feed does.
  let endsCommentsAtCarriageReturn: Bool
  /// Whether each of `?`, `:`, `@` and `$` starts a parameter. If not, only `$` does, as in `$1`.
  let hasSeveralParameterMarks: Bool
  /// Whether there are `INSERT OR IGNORE`, and ORDER BY and LIMIT after an UPDATE or a DELETE.
  let hasWriteModifiers: Bool
  /// A name that can stand before any table, as `main` does in SQLite.
  let onlySchema: String?

  package static let sqlite: Lexicon = Lexicon(
    quotesNamesInBackticks: true, quotesNamesInBrackets: true, hasEscapeStrings: false,
    hasDollarQuotes: false, hasDoubleColonCasts: false, nestsComments: false,
    endsCommentsAtCarriageReturn: false, hasSeveralParameterMarks: true, hasWriteModifiers: true,
    onlySchema: "main")

  package static let postgres: Lexicon = Lexicon(
    quotesNamesInBackticks: false, quotesNamesInBrackets: false, hasEscapeStrings: true,
    hasDollarQuotes: true, hasDoubleColonCasts: true, nestsComments: true,
    endsCommentsAtCarriageReturn: true, hasSeveralParameterMarks: false, hasWriteModifiers: false,
    onlySchema: nil)
}
