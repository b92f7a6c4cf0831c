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
        "Write the whole stack's changes as a script that checks the old values and ends in done. "
          + "The sandboxes stay open.")
    ],
    example: ["edit 3", "set timestamp now", "patch fix.stet"]
  ) { session, arguments in
    let isBare = !Word(typed: arguments.rest).isQuoted
    guard let path = arguments.restAsText() else { throw arguments.misfit("the path is missing") }
    guard !SQLFile.isNamed(by: path) else { throw Refusal(.patchNamedAsSQL) }
    let store = session.store
    guard store.stack.drafts.allSatisfy(\.conflicts.isEmpty) else {
      throw Refusal(.patchOfConflict)
    }
    let patch = try store.patch()
    guard patch.tally.total > 0 else {
      throw Refusal(.nothingToPatch)
    }
    try session.write(patch, to: path)
    try session.say(
      "wrote \(path): \(patch.tally)", [("path", JSON(path))] + patch.tally.members)
    if isBare && path.utf8.contains(32) {
      try session.warn(
        "patch takes no note, so it wrote the file \(Spelling.quoted(Array(path.utf8))), with spaces in its name"
      )
    }
    try store.reviewViolations()
    if store.stack.drafts.contains(where: { !$0.violations.isEmpty }) {
      try session.warn("the draft is invalid, so the patch cannot be saved either; status says why")
    }
  }
}

extension Session {
  fileprivate func write(_ patch: Patch, to path: String) throws {
    let file = try openForWriting(path)
    let script = PatchScript(session: self)
    var bytes: [UInt8] = []
    func append(_ lines: [String]) throws {
      for line in lines {
        guard line.utf8.count <= Limits.lineBytes else {
          throw Refusal(.patchLineTooLong)
        }
        bytes += (line + "\n").utf8
      }
      try file.append(whenFull: &bytes)
    }
    try append(script.opening(for: patch))
    for instruction in patch.instructions {
      try Interruption.check()
      try append(script.lines(for: instruction))
    }
    try append(["done"])
    store.rest()
    try file.append(bytes)
    try file.finish()
  }
}
