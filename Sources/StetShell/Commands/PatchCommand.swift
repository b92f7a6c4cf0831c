import StetDrafts
import StetEngine
import StetExchange
import StetStore

extension Command {
  static let patch: Command = Command(
    name: "patch", group: .keep,
    syntaxes: [
      Syntax(
        "patch PATH",
        "Write the changes of all open sandboxes as a script that checks the old values and ends in done. "
          + "It holds only the values that it changes. The sandboxes stay open.")
    ],
    example: ["edit 3", "set timestamp now", "patch fix.stet"]
  ) { session, arguments in
    try session.writePatch(&arguments, replacesAny: false)
  }

  static let patchAnyway: Command = Command(
    name: "patch!", group: .keep,
    syntaxes: [
      Syntax(
        "patch! PATH",
        "Write a patch, and replace the file whatever it holds. It never replaces a database.")
    ],
    example: ["edit 3", "set timestamp now", "patch! fix.stet"]
  ) { session, arguments in
    try session.writePatch(&arguments, replacesAny: true)
  }
}

extension Session {
  fileprivate func writePatch(_ arguments: inout Arguments, replacesAny: Bool) throws {
    let isBare = !Word(typed: arguments.rest).isQuoted
    guard let path = arguments.restAsText() else { throw arguments.misfit("the path is missing") }
    guard !SQLFile.isNamed(by: path) else { throw Refusal(.patchNamedAsSQL) }
    guard store.stack.drafts.allSatisfy(\.conflicts.isEmpty) else {
      throw Refusal(.patchOfConflict)
    }
    let patch = try store.patch()
    guard patch.tally.total > 0 else { throw Refusal(.nothingToPatch) }
    let file = try openForWriting(path, for: "patch", ownKinds: [.patch], replacesAny: replacesAny)
    try write(patch, to: file)
    try say("wrote \(path): \(patch.tally)", [("path", JSON(path))] + patch.tally.members)
    if isBare && path.utf8.contains(32) {
      try warn(
        "patch takes no note, so it wrote the file \(Spelling.quoted(Array(path.utf8))), with spaces in its name"
      )
    }
    try store.reviewViolations()
    if store.stack.drafts.contains(where: { !$0.violations.isEmpty }) {
      try warn("the draft is invalid, so the patch cannot be saved either; status says why")
    }
  }

  private func write(_ patch: Patch, to file: FileReplacement) throws {
    let script = try PatchScript(patch, in: self)
    var bytes: [UInt8] = []
    func append(_ lines: [String]) throws {
      for line in lines {
        guard line.utf8.count <= Limits.lineBytes else { throw Refusal(.patchLineTooLong) }
        bytes += (line + "\n").utf8
      }
      try file.append(whenFull: &bytes)
    }
    try append(script.opening)
    for instruction in patch.instructions {
      try Interruption.check()
      try append(script.lines(for: instruction))
    }
    try append(["done"])
    store.rest()
    try file.append(bytes)
    try recollections()?.ledger.note(file, as: .patch)
    try file.finish()
    // Saving the draft is then the same as applying the patch.
    store.notePatch(script.salt)
  }
}
