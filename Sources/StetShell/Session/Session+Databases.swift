import StetDrafts
import StetEngine
import StetExchange
import StetStore

/// Which database this is, and the way to a second one.
extension Session {
  /// Such as "@prod is shop at db.example.org:5432, as the role clerk".
  func whereabouts() throws -> (text: String, members: JSON.Members) {
    let provenance = try store.provenance()
    let role = provenance.role.map { ", as the role \($0)" } ?? ""
    return (
      "\(named.map { "@" + $0.name } ?? "this") is \(provenance.place)\(role)",
      [
        ("name", JSON(named?.name)), ("database", JSON(provenance.place)),
        ("role", JSON(provenance.role)),
      ]
    )
  }

  /// Where its entry says `confirm`, a person must type the database's name before a save.
  func confirmSave(isDraftKept: Bool) throws {
    guard let named, named.confirms, let terminal, !store.options.isDryRun,
      !store.options.isReadOnly,
      !store.hasUnansweredSave
    else { return }
    try store.reviewViolations()
    guard !store.stack.top.isBlocked(asOutermost: true) else { return }
    try printTallies(of: store.stack.top.changes)
    try settle()
    let answer = terminal.answer(to: "To save this to @\(named.name), type \(named.name): ")
    guard answer?.filter({ !$0.isWhitespace }).drop(while: { $0 == "@" }) == named.name[...] else {
      throw Refusal(.unconfirmed(name: named.name, isDraftKept: isDraftKept))
    }
  }

  /// A session of its own on a second database, which it only reads.
  func source(named word: Word) throws -> Session {
    // Opening it can wait.
    try settle()
    let name = try Word(typed: resolving(word.typed)).text
    let source = try openSource(name)
    guard try !store.isSameDatabase(as: source.store) else { throw Refusal(.sameDatabase) }
    source.parameters = parameters
    try inSource { try source.store.adoptForms(declaredIn: store) }
    source.store.rest()
    return source
  }
}

extension Arguments {
  mutating func source() throws -> Word {
    let word = try require("the source")
    let goesOn = !word.isQuoted && word.text.contains("=") && next?.text.contains("=") == true
    guard !goesOn else { throw Refusal(.unquotedConnection) }
    return word
  }
}
