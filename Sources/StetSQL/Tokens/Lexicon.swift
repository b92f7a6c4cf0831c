/// The ways in which engines differ in quoting and commenting.
package enum Lexicon: Sendable {
  case sqlite, postgres
}
